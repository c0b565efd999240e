import inspect
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import tensorflow as tf

EXAMPLES = Path(__file__).parents[2] / "examples/plugins"
SCALE_OP, BOX = EXAMPLES / "libscale_op.so", EXAMPLES / "libbox_file_system.so"


@pytest.fixture(scope="module")
def ops():
    return tf.load_op_library(str(SCALE_OP))


@pytest.fixture(scope="module")
def registered():
    tf.experimental.register_filesystem_plugin(str(BOX))


@pytest.fixture
def box(registered, tmp_path):
    settings = {"root": str(tmp_path), "max_file_bytes": 1 << 40, "delay_seconds": 0.0}
    for name, value in settings.items():
        tf.experimental.set_filesystem_option("box", name, value)
    return tmp_path


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_an_op_runs_eagerly_and_compiled(ops, dtype):
    x = np.array([[1, -2, 3]], dtype)
    y, positives = ops.scale_and_count(x)
    assert (y.numpy().tolist(), y.dtype, int(positives)) == ([[2, -4, 6]], dtype, 2)
    compiled = tf.function(lambda x: ops.scale_and_count(x + 1, -3.0).y + 1)
    assert compiled(x).numpy().tolist() == [[-5, 4, -11]]
    traced = compiled.get_concrete_function(tf.TensorSpec([None, 3], dtype))
    assert traced.structured_outputs.shape == [None, 3]


def test_an_op_has_a_signature_and_a_raw_form(ops):
    assert str(inspect.signature(ops.scale_and_count)) == "(x, factor=2.0, name=None)"
    assert tf.raw_ops.ScaleAndCount(x=[1.0], factor=5).y.numpy() == 5
    assert tf.load_op_library(str(SCALE_OP)) is ops


def test_an_op_reports_errors(ops):
    with pytest.raises(tf.errors.InvalidArgumentError, match="ScaleAndCount: the factor must be"):
        ops.scale_and_count([1.0], float("inf"))
    with pytest.raises(tf.errors.InvalidArgumentError, match="must be one of"):
        ops.scale_and_count(tf.constant([1]))


def test_an_op_takes_a_gradient_and_is_saved(ops, tmp_path):
    tf.RegisterGradient("ScaleAndCount")(lambda op, grad, _: grad * op.get_attr("factor"))
    x = tf.constant([1.0, 2.0])
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = ops.scale_and_count(x, 4.0).y
    assert tape.gradient(y, x).numpy().tolist() == [4, 4]
    module = tf.Module()
    module.f = tf.function(lambda x: ops.scale_and_count(x).y, [tf.TensorSpec([2])])
    tf.saved_model.save(module, tmp_path)
    assert tf.saved_model.load(tmp_path).f(x).numpy().tolist() == [2, 4]


def test_load_library_takes_a_file_or_a_folder(ops, tmp_path):
    (tmp_path / "notes.txt").write_text("not a library")
    (tmp_path / "libscale_op.so.1").symlink_to(SCALE_OP)
    assert tf.load_library(str(tmp_path)) is None and tf.load_library(str(SCALE_OP)) is None
    shutil.copy(tmp_path / "notes.txt", tmp_path / "broken.so")
    with pytest.raises(tf.errors.NotFoundError, match=r"broken\.so"):
        tf.load_library(str(tmp_path))


def test_loading_fails_as_in_tensorflow(registered, tmp_path):
    missing = str(tmp_path / "missing.so")
    with pytest.raises(tf.errors.NotFoundError, match="cannot open shared object file"):
        tf.load_op_library(missing)
    for load in (tf.load_library, tf.experimental.register_filesystem_plugin):
        with pytest.raises(FileNotFoundError):
            load(missing)
    with pytest.raises(tf.errors.NotFoundError, match="TF_InitPlugin"):
        tf.experimental.register_filesystem_plugin(
            os.path.join(tf.sysconfig.get_lib(), "libtensorflow.so")
        )
    with pytest.raises(tf.errors.AlreadyExistsError, match="box"):
        tf.experimental.register_filesystem_plugin(str(BOX))


def test_gfile_sees_the_file_system(box):
    gfile = tf.io.gfile
    gfile.makedirs("box://host/a/b")
    for mode, text in (("w", "one\n"), ("a", "two\n")):
        with gfile.GFile("box://host/a/b/text", mode) as file:
            file.write(text)
    assert (box / "a/b/text").read_text() == "one\ntwo\n"
    gfile.copy("box://host/a/b/text", "box://host/a/copy")
    gfile.rename("box://host/a/b", "box://host/a/c")
    assert gfile.listdir("box://host/a") == ["c", "copy"]
    assert gfile.glob("box://host/a/*/te?t") == ["box://host/a/c/text"]
    assert gfile.stat("box://host/../a/./copy").length == 8
    assert "box" in gfile.get_registered_schemes()
    gfile.rmtree("box://host/a")
    assert list(box.iterdir()) == []
    with pytest.raises(tf.errors.NotFoundError, match="box://host/a/copy"):
        tf.io.read_file("box://host/a/copy")


def test_datasets_checkpoints_and_models_see_it(box):
    with tf.io.TFRecordWriter("box://host/data.tfrecord") as writer:
        writer.write(b"first")
        writer.write(b"second")
    records = tf.data.Dataset.list_files("box://host/*.tfrecord").flat_map(tf.data.TFRecordDataset)
    assert list(records.as_numpy_iterator()) == [b"first", b"second"]
    state = tf.train.Checkpoint(v=tf.Variable([1.0, 2.0]))
    path = tf.train.CheckpointManager(state, "box://host/run", 1).save()
    assert (box / "run/ckpt-1.index").exists()
    state.v.assign([0.0, 0.0])
    state.restore(path)
    assert state.v.numpy().tolist() == [1, 2]
    for _ in range(2):
        tf.saved_model.save(state, "box://host/model")
    assert tf.saved_model.load("box://host/model").v.numpy().tolist() == [1, 2]


def test_options_have_types(box):
    set_option = tf.experimental.set_filesystem_option
    set_option("box", "max_file_bytes", [4])
    set_option("box", "delay_seconds", 0.02)
    expected = {"root": [bytes(box)], "max_file_bytes": [4], "delay_seconds": [0.02]}
    assert tf.experimental.get_filesystem_options("box") == expected
    with pytest.raises(tf.errors.ResourceExhaustedError, match="max_file_bytes"):
        tf.io.write_file("box://host/long", "12345")
    with pytest.raises(tf.errors.InvalidArgumentError, match="another type"):
        set_option("box", "max_file_bytes", "many")
    with pytest.raises(tf.errors.NotFoundError, match="no such option"):
        set_option("box", "colour", 1)
    with pytest.raises(tf.errors.NotFoundError, match="no plugin"):
        set_option("ram", "root", 1)
    with pytest.raises(TypeError, match="one type"):
        set_option("box", "root", [1, "a"])


def test_sysconfig_finds_the_library_and_its_headers():
    include, folder = tf.sysconfig.get_include(), tf.sysconfig.get_lib()
    assert Path(include, "tensorflow/c/eager/c_api.h").exists()
    assert Path(folder, "libtensorflow.so").exists()
    assert tf.sysconfig.get_compile_flags() == [f"-I{include}"]
    assert tf.sysconfig.get_link_flags()[:2] == [f"-L{folder}", "-l:libtensorflow.so"]
    assert tf.sysconfig.get_build_info()["is_cuda_build"] == tf.test.is_built_with_cuda()
