import json
import pathlib
import shutil

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

v1 = tf.compat.v1
# The real folder, since a model may not follow links out of its own.
DATA = (pathlib.Path(__file__).parent / "testdata/expected.json").resolve().parent
EXPECTED = json.loads((DATA / "expected.json").read_text())
INPUTS, WORDS = tf.constant(EXPECTED["inputs"]), tf.constant(["c", "a", "unknown"])
TRIES = 150
both_kinds = pytest.mark.parametrize("kind", ["references", "resources"])


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-5)


def frozen(name):
    graph_def = v1.GraphDef.FromString((DATA / "frozen.pb").read_bytes())
    wrapped = v1.wrap_function(lambda: tf.import_graph_def(graph_def, name=""), [])
    return wrapped.prune("x:0", f"{name}:0")


def altered(kind, folder, change):
    shutil.copytree(DATA / kind, folder / "model")
    model = SavedModel.FromString((DATA / kind / "saved_model.pb").read_bytes())
    change(model.meta_graphs[0])
    (folder / "model/saved_model.pb").write_bytes(model.SerializeToString())
    return folder / "model"


@pytest.mark.parametrize("name", EXPECTED["frozen"])
def test_a_frozen_graph_gives_upstreams_results(name):
    function = frozen(name)
    for x, expected in zip(INPUTS, EXPECTED["frozen"][name], strict=True):
        assert_close(function(x), expected)


def test_an_assertion_in_a_branch_fires():
    with pytest.raises(tf.errors.InvalidArgumentError, match="too large"):
        frozen("guarded")(tf.constant([1.0, 11.0, 1.0]))


@pytest.mark.parametrize("name", ["nested_conditionals", "nested_loops", "recurrent"])
def test_old_control_flow_can_be_differentiated(name):
    exact, estimated = tf.test.compute_gradient(frozen(name), [INPUTS[0]])
    np.testing.assert_allclose(exact, estimated, atol=5e-3)


def test_old_control_flow_within_the_functions_of_a_newer_model():
    loaded = tf.saved_model.load(DATA / "wrapped")
    for x, expected in zip(INPUTS, EXPECTED["wrapped"], strict=True):
        assert_close(loaded.call(x), expected)


@both_kinds
def test_signatures(kind):
    signatures = tf.saved_model.load(DATA / kind, tags="serve").signatures
    assert_close(signatures["predict"](x=INPUTS, word=WORDS)["y"], EXPECTED[kind])
    example = tf.train.Example()
    example.features.feature["x"].float_list.value.extend(EXPECTED["inputs"][0])
    example.features.feature["word"].bytes_list.value.append(b"c")
    served = signatures["serving_default"](tf.constant([example.SerializeToString()]))
    assert served["classes"].numpy().tolist() == [b"c"]
    assert_close(served["scores"], EXPECTED[kind][:1])
    doubled = signatures["sparse"](s_indices=[[0, 1]], s_values=[4.0], s_dense_shape=[1, 3])
    assert_close(tf.sparse.to_dense(doubled["doubled"]), [[0, 8, 0]])


@both_kinds
def test_each_load_has_state_of_its_own(kind):
    first, second = (tf.saved_model.load(DATA / kind).signatures["count"] for _ in range(2))
    assert_close(first(times=3)["calls"], [2, 5])
    assert_close(first(times=2)["calls"], [3, 10])
    assert_close(second(times=0)["calls"], [0, 0])


@both_kinds
def test_a_model_can_be_pruned_tuned_and_saved_again(kind, tmp_path):
    loaded = tf.saved_model.load(DATA / kind)
    predict = loaded.signatures["predict"]
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(predict(x=INPUTS, word=WORDS)["y"] ** 2)
    (kernel,) = [variable for variable in loaded.variables if variable.name == "kernel:0"]
    kernel.assign_sub(0.01 * tape.gradient(loss, kernel))
    tuned = predict(x=INPUTS, word=WORDS)["y"]
    assert tf.reduce_sum(tuned**2) < loss
    last_step = loaded.prune(loaded.graph.get_operation_by_name("y").inputs[0], {"y": "y:0"})
    assert_close(last_step(INPUTS)["y"], 2 * INPUTS)
    tf.saved_model.save(loaded, tmp_path, signatures=loaded.signatures)
    del loaded, predict, last_step
    again = tf.saved_model.load(tmp_path).signatures["predict"]
    assert_close(again(x=INPUTS, word=WORDS)["y"], tuned)


@both_kinds
@pytest.mark.parametrize("scope", [None, "inner"])
def test_a_session_runs_the_graph(kind, scope):
    with v1.Session(graph=tf.Graph()) as session:
        tags = [v1.saved_model.tag_constants.SERVING]
        predict = v1.saved_model.load(session, tags, DATA / kind, scope).signature_def["predict"]
        x, word, y = (
            v1.saved_model.get_tensor_from_tensor_info(info, import_scope=scope)
            for info in (predict.inputs["x"], predict.inputs["word"], predict.outputs["y"])
        )
        assert_close(session.run(y, {x: INPUTS.numpy(), word: WORDS.numpy()}), EXPECTED[kind])
        stored = tf.train.load_variable(DATA / kind / "variables/variables", "kernel")
        assert_close(session.run(v1.trainable_variables()[-1]), stored)
        with pytest.raises(RuntimeError, match="train"):
            v1.saved_model.loader.load(session, ["train"], DATA / kind)


def test_a_meta_graph_has_a_saver(tmp_path):
    model = SavedModel.FromString((DATA / "references/saved_model.pb").read_bytes())
    (tmp_path / "c.meta").write_bytes(model.meta_graphs[0].SerializeToString())
    with v1.Session(graph=tf.Graph()) as session:
        saver = v1.train.import_meta_graph(tmp_path / "c.meta")
        saver.restore(session, DATA / "references/variables/variables")
        kernel = session.run("kernel:0")
        prefix = saver.save(session, tmp_path / "c", global_step=7)
    assert v1.train.checkpoint_exists(prefix) and v1.train.latest_checkpoint(tmp_path) == prefix
    assert_close(v1.train.NewCheckpointReader(f"{tmp_path}/c-7").get_tensor("kernel"), kernel)


def test_a_checkpoint_of_names_restores_objects():
    prefix = DATA / "references/variables/variables"
    rows = tf.Variable(tf.zeros([4, 3]), name="rows")
    tf.train.Checkpoint(embedding=rows).restore(prefix).assert_existing_objects_matched()
    parts = [v for v in tf.saved_model.load(DATA / "references").variables if "rows" in v.name]
    assert_close(rows, tf.concat(parts, 0))


def test_only_the_signature_that_needs_a_missing_op_fails(tmp_path):
    def change(meta_graph):
        next(node for node in meta_graph.graph_def.node if node.name == "y").op = "Unheard"

    signatures = tf.saved_model.load(altered("references", tmp_path, change)).signatures
    assert_close(signatures["count"](times=1)["calls"], [0, 5])
    with pytest.raises(tf.errors.NotFoundError, match="Unheard"):
        signatures["predict"](x=INPUTS, word=WORDS)


def test_the_initializer_may_not_write_files(tmp_path):
    def change(meta_graph):
        add = meta_graph.graph_def.node.add
        path = add(name="path", op="Const")
        path.attr["dtype"].type = tf.string.as_datatype_enum
        path.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(str(tmp_path / "written")))
        add(name="write", op="WriteFile", input=["path", "path"])
        key = "__saved_model_init_op"
        meta_graph.signature_def[key].outputs[key].name = "write"

    folder = altered("references", tmp_path, change)
    with pytest.raises(tf.errors.PermissionDeniedError, match="WriteFile"):
        tf.saved_model.load(folder)
    with pytest.raises(tf.errors.PermissionDeniedError), v1.Session(graph=tf.Graph()) as session:
        v1.saved_model.load(session, ["serve"], folder)
    assert not (tmp_path / "written").exists()
    tf.saved_model.load(folder, options=tf.saved_model.LoadOptions(allow_io=True))
    assert (tmp_path / "written").exists()


def test_a_graph_that_is_wired_wrongly_is_refused_or_read():
    whole = v1.GraphDef.FromString((DATA / "frozen.pb").read_bytes())
    steering = ("Enter", "Exit", "LoopCond", "Merge", "NextIteration", "Switch")
    places = [number for number, node in enumerate(whole.node) if node.op in steering]
    random, refused = np.random.default_rng(0), 0
    for _ in range(TRIES):
        graph_def = v1.GraphDef.FromString(whole.SerializeToString())
        node, other = (graph_def.node[int(place)] for place in random.choice(places, 2))
        match random.integers(3):
            case 0:
                node.op = other.op
            case 1:
                node.input[int(random.integers(len(node.input)))] = other.name
            case 2:
                del node.input[-1]
        try:
            with tf.Graph().as_default():
                tf.import_graph_def(graph_def)
        except (ValueError, tf.errors.UnimplementedError, tf.errors.NotFoundError):
            refused += 1
    assert refused > TRIES / 2


@pytest.mark.parametrize("name", ["stateless", "counts", "images", "training"])
def test_older_ops_in_a_function_give_upstreams_results(name):
    recorded = json.loads((DATA / "older_ops.json").read_text())
    results = getattr(tf.saved_model.load(DATA / "older_ops"), name)(recorded["x"])
    for actual, expected in zip(results, recorded["results"][name], strict=True):
        assert_close(actual, expected)
