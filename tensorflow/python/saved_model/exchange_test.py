"""Models that TensorFlow 2.22 and Rillflow's first release wrote, and models written just now."""

import runpy
import zipfile
from pathlib import Path

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.saved_model.folder import read_saved_model

_DATA = Path(__file__).parent / "testdata"
_EXAMPLE = runpy.run_path(str(_DATA / "example.py"))


@pytest.fixture(scope="module", params=["upstream", "first_release", "new"])
def folder(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("model")
    if request.param == "new":
        _EXAMPLE["write"](path)
    else:
        zipfile.ZipFile(_DATA / f"{request.param}.zip").extractall(path)
    return path


@pytest.fixture(scope="module", params=["loaded", "saved_again"])
def model(request, folder, tmp_path_factory):
    loaded = tf.saved_model.load(folder)
    if request.param == "loaded":
        return loaded
    again = tmp_path_factory.mktemp("again")
    tf.saved_model.save(loaded, again, loaded.signatures)
    return tf.saved_model.load(again)


@pytest.mark.parametrize("check", _EXAMPLE["CHECKS"], ids=lambda check: check.__name__)
def test_example(model, check):
    check(model)


def test_gradients_inside_a_function(model):
    @tf.function
    def slope(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = model.steep(x)
        return tape.gradient(y, x)

    np.testing.assert_allclose(slope(tf.ones([1, 2])), [[6 * np.exp(2)] * 2], rtol=1e-5)


def test_a_server_needs_only_the_graph(folder):
    meta_graph = read_saved_model(folder).meta_graphs[0]
    assets = {
        a.tensor_info.name: str(folder / "assets" / a.filename) for a in meta_graph.asset_file_def
    }
    saver, signatures = meta_graph.saver_def, meta_graph.signature_def
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(meta_graph.graph_def, name="")
        prefix = str(folder / "variables" / "variables")
        session.run(saver.restore_op_name, {saver.filename_tensor_name: prefix})
        session.run(
            signatures["__saved_model_init_op"].outputs["__saved_model_init_op"].name, assets
        )
        words = signatures["words"]
        found = session.run(
            [words.outputs[name].name for name in ("ids", "stock")],
            {words.inputs["words"].name: ["pear", "kiwi"]},
        )
    np.testing.assert_array_equal(found, [[2, -1], [12, 0]])
