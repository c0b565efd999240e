import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.c.tests.c_session import Session
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

# TensorFlow wrote these, and their results.
OLDER = Path(__file__).parents[2] / "python/older_models/testdata"
EXPECTED = json.loads((OLDER / "expected.json").read_text())


def copy_of(name, folder):
    """The test's files are links, which a model may not follow out of its folder."""
    return shutil.copytree(OLDER / name, folder / "model", copy_function=shutil.copyfile)


def save(folder, function, dtype=tf.string, **parts):
    model = tf.Module()
    for name, part in parts.items():
        setattr(model, name, part)
    serve = tf.function(lambda x: {"y": function(x)}, [tf.TensorSpec([], dtype, "x")])
    tf.saved_model.save(model, folder, serve)
    return folder


def test_a_frozen_graph_with_older_control_flow_runs():
    session = Session((OLDER / "frozen.pb").read_bytes())
    for name, results in EXPECTED["frozen"].items():
        for row, expected in zip(np.float32(EXPECTED["inputs"]), results):
            np.testing.assert_allclose(session.run([name], {"x": row})[0], expected, 1e-4, 1e-5)


@pytest.mark.parametrize("name", ["references", "resources"])
def test_an_older_model_serves_what_python_does(name, tmp_path):
    folder = copy_of(name, tmp_path)
    features = {
        "x": {"float_list": {"value": [1, 2, 3]}},
        "word": {"bytes_list": {"value": [b"b"]}},
    }
    examples = np.array(
        [tf.train.Example(features={"feature": features}).SerializeToString()], object
    )
    signature = tf.saved_model.load(folder, ["serve"]).signatures["serving_default"]
    session = Session(folder)
    inputs = dict.fromkeys(session.signatures["serving_default"].inputs, examples)
    found = session.serve(**inputs)
    for key, expected in signature(**inputs).items():
        np.testing.assert_array_equal(found[key], expected)


def test_each_session_has_its_own_variables_and_tables(tmp_path):
    (tmp_path / "words").write_text("zero\none\ntwo\n")
    words = tf.lookup.TextFileInitializer(str(tmp_path / "words"), tf.string, -2, tf.int64, -1)
    table, total = tf.lookup.StaticHashTable(words, -1), tf.Variable(10, dtype=tf.int64)
    folder = save(
        tmp_path / "model", lambda x: total.assign_add(table[x]), table=table, total=total
    )
    (tmp_path / "words").unlink()
    first, second = Session(folder), Session(folder)
    assert [first.serve(x=b"two")["y"] for _ in range(2)] == [12, 14]
    del first
    assert second.serve(x=b"one")["y"] == 11


def test_a_loaded_model_can_be_differentiated(tmp_path):
    weight = tf.Variable(3.0)
    session = Session(save(tmp_path, lambda x: weight * x * x, tf.float32, weight=weight))
    signature = session.signatures["serving_default"]
    x = signature.inputs["x"].name
    gradient = session.gradient([signature.outputs["y"].name], x)
    assert session.run([gradient], {x: np.float32(2)}) == [12]


def test_a_model_reads_only_its_folder_unless_it_is_trusted(tmp_path, monkeypatch):
    folder, secret = save(tmp_path / "model", tf.io.read_file), tmp_path / "secret"
    secret.write_text("secret")
    (folder / "own").write_text("own")
    assert Session(folder).serve(x=bytes(folder / "own"))["y"] == b"own"
    with pytest.raises(tf.errors.PermissionDeniedError, match="secret"):
        Session(folder).serve(x=bytes(secret))
    assert Session(folder, allow_io=True).serve(x=bytes(secret))["y"] == b"secret"
    monkeypatch.setenv("RILLFLOW_ALLOW_MODEL_IO", "1")
    assert Session(folder).serve(x=bytes(secret))["y"] == b"secret"


def test_a_model_stays_confined_after_it_is_differentiated(tmp_path):
    def write(x):
        tf.io.write_file(str(tmp_path / "written"), "text")
        return tf.sin(tf.exp(x))

    session = Session(save(tmp_path / "model", write, tf.float32))
    signature = session.signatures["serving_default"]
    session.gradient([signature.outputs["y"].name], signature.inputs["x"].name)
    with pytest.raises(tf.errors.PermissionDeniedError):
        session.serve(x=np.float32(0))
    assert not (tmp_path / "written").exists()


def test_bad_models_are_refused(tmp_path):
    folder = copy_of("resources", tmp_path)
    with pytest.raises(tf.errors.NotFoundError, match=r"tags: \{ other \}"):
        Session(folder, [b"other"])
    shutil.rmtree(folder / "variables")
    with pytest.raises(tf.errors.NotFoundError, match="variables"):
        Session(folder)
    model = SavedModel.FromString((folder / "saved_model.pb").read_bytes())
    for meta_graph in model.meta_graphs:
        meta_graph.ClearField("asset_file_def")
        meta_graph.asset_file_def.add(filename="../../secret")
    (folder / "saved_model.pb").write_bytes(model.SerializeToString())
    with pytest.raises(tf.errors.PermissionDeniedError, match="outside"):
        Session(folder)
    (folder / "saved_model.pb").write_bytes(b"\xff")
    with pytest.raises(tf.errors.InvalidArgumentError, match="SavedModel"):
        Session(folder)
