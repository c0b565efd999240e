import gc
import weakref

import pytest

import tensorflow as tf

v1 = tf.compat.v1


@pytest.fixture
def graph():
    with tf.Graph().as_default() as graph:
        yield graph


def test_operations(graph):
    x = v1.placeholder(tf.float32, [2, 2], "x")
    with graph.name_scope("layer"), tf.device("/cpu:0"):
        y = tf.matmul(x, x, transpose_b=True, name="y")
    op = y.op
    assert (op.name, op.type, op.device) == ("layer/y", "MatMul", "/device:CPU:0")
    assert op.inputs == (x, x)
    assert (op.outputs, y.value_index, x.consumers()) == ([y], 0, [op, op])
    assert [op.get_attr(n) for n in ("T", "transpose_a", "transpose_b")] == [x.dtype, False, True]
    assert op.traceback[-1].name == "test_operations"
    assert y.graph is op.graph is graph is v1.get_default_graph()
    assert graph.get_operations() == [x.op, op]
    assert graph.get_operation_by_name("layer/y") is op
    assert graph.get_tensor_by_name("layer/y:0") == y
    assert not graph.building_function
    assert tf.stack([x, y, x]).op.get_attr("N") == 3
    assert tf.identity_n([x, 1])[1].op.get_attr("T") == [tf.float32, tf.int32]
    with pytest.raises(ValueError, match="no attr"):
        op.get_attr("missing")


@pytest.mark.parametrize(
    ("name", "error"),
    [("y:0", KeyError), ("x:1", KeyError), ("x", ValueError), ("x:a", ValueError), (1, TypeError)],
)
def test_bad_names(graph, name, error):
    tf.constant(1, name="x")
    with pytest.raises(error):
        graph.get_tensor_by_name(name)


def test_scope_names_are_checked_in_graphs(graph):
    with pytest.raises(ValueError, match="not a valid root scope"), tf.name_scope("_a"):
        pass
    with tf.name_scope("a"), tf.name_scope("_b"):
        assert graph.unique_name("c") == "a/_b/c"


def test_control_dependencies(graph):
    a, b = tf.no_op(), tf.constant(1)
    with tf.control_dependencies([a]), graph.control_dependencies([b]):
        assert tf.no_op().control_inputs == [a, b.op]
        with tf.control_dependencies(None):
            assert tf.no_op().control_inputs == []
    assert tf.group(a, [b]).control_inputs == [a, b.op]
    with tf.Graph().as_default(), pytest.raises(ValueError, match="not an element"):
        tf.group(a)


def test_eager_ops_give_no_operation():
    one = tf.constant(1)
    with tf.control_dependencies([one]):
        assert (tf.no_op(), tf.group(one)) == (None, None)
    assert tf.tuple([one])[0] is one


def test_collections_and_finalize(graph):
    x = tf.constant(1, name="kept")
    graph.add_to_collections(["mine", "mine"], x)
    graph.add_to_collection("mine", 5)
    assert graph.get_collection("mine", scope="ke") == [x]
    assert graph.collections == ["mine"]
    graph.finalize()
    with pytest.raises(RuntimeError, match="finalized"):
        graph.clear_collection("mine")
    with pytest.raises(RuntimeError, match="finalized"):
        v1.Session().run(x + 1)


def test_create_op(graph):
    op = graph.create_op("Cast", [tf.constant(1.5)], [tf.int32], attrs={"DstT": tf.int32})
    assert v1.Session().run(op.outputs[0]) == 1
    with pytest.raises(ValueError, match="no attribute"):
        graph.create_op("NoOp", [], attrs={"size": 1})


def test_function_graph():
    v = tf.Variable(2.0)
    seen = []

    @tf.function
    def f(x):
        seen.append(x.graph)
        tf.cond(x > 0, lambda: seen.append(v1.get_default_graph().outer_graph), lambda: None)
        with pytest.raises(TypeError, match="unhashable"):
            hash(x)
        return {"y": x * v}

    graph = f.get_concrete_function(tf.TensorSpec([])).graph
    assert seen == [graph, graph]
    assert graph.building_function
    assert [x.dtype for x in graph.inputs] == [tf.float32, tf.resource]
    assert graph.captures[0][0].ref() == v.handle.ref()
    assert graph.variables[0] is v
    assert graph.structured_outputs["y"] is graph.outputs[0]
    assert graph.structured_input_signature == ((tf.TensorSpec([], name="x"),), {})
    assert graph.outputs[0].op.inputs[0].op.type == "Mul"


def test_init_scope_lifts_to_the_graph(graph):
    @tf.function
    def f():
        assert not v1.executing_eagerly_outside_functions()
        with tf.init_scope():
            lifted = tf.constant(3)
        assert lifted.graph is graph
        return lifted + 1

    assert v1.Session().run(f()) == 4


def test_a_tensor_outlives_its_graph_object():
    with tf.Graph().as_default() as graph:
        x = tf.constant(2) * tf.Variable(3).initial_value
    reference = weakref.ref(graph)
    del graph
    gc.collect()
    assert reference() is None
    assert v1.Session(graph=x.graph).run(x) == 6
