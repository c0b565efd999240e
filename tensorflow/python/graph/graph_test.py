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


def test_colocation(graph):
    with tf.device("/cpu:0"):
        a = tf.constant(1.0, name="a")
    b = tf.add(a, a, name="b")
    with graph.colocate_with(a):
        c = a + b
        with graph.colocate_with(b.op):
            d = a + b
        with graph.colocate_with(b, ignore_existing=True):
            e = a + b
        with graph.colocate_with(None, ignore_existing=True):
            f = tf.add(a, b, name="f")
    with graph.colocate_with(c):
        g = a + b
    groups = [b" ".join(x.op.colocation_groups()) for x in (a, c, d, e, f, g)]
    assert groups == [b"loc:@a", b"loc:@a", b"loc:@a loc:@b", b"loc:@b", b"loc:@f", b"loc:@a"]
    assert (c.op.device, f.op.device) == ("/device:CPU:0", "")
    assert d.op.node_def.attr["_class"].list.s == [b"loc:@a", b"loc:@b"]
    with pytest.raises(ValueError, match="ignore_existing"), graph.colocate_with(None):
        pass


def test_containers(graph):
    with graph.container("box") as name:
        inside = tf.Variable(1.0)
    found = [v.op.get_attr("container") for v in (inside, tf.Variable(1.0))]
    assert (name, found) == ("box", [b"box", b""])
    with pytest.raises(NotImplementedError, match="MutexV2"), graph.container("box"):
        tf.raw_ops.MutexV2(shared_name="lock")


def test_questions_about_a_graph(graph):
    tf.constant(1.0)
    assert (graph.get(), graph.num_operations(), graph.new_operations()) == (graph, 1, [])
    assert [each.name for each in graph.op_def_for_type("MatMul").input_arg] == ["a", "b"]
    with pytest.raises(RuntimeError, match="not registered"):
        graph.op_def_for_type("Missing")
    with pytest.raises(NotImplementedError, match="threads"):
        graph.switch_to_thread_local()


def test_dismantling_empties_a_graph():
    with tf.Graph().as_default() as graph:
        graph.add_to_collection("kept", tf.constant(1.0))
        with pytest.raises(RuntimeError, match="whole"):
            graph.Dismantle()
    graph.Dismantle()
    assert (graph.get_operations(), graph.collections) == ([], [])


def test_an_operation_from_a_node_def(graph):
    x, first = tf.constant([[1.0, 2.0]]), tf.no_op()
    node = v1.NodeDef(name="z", op="MatMul", attr={"transpose_b": v1.AttrValue(b=True)})
    op = tf.Operation.from_node_def(node, graph, [x, x], control_inputs=[first])
    assert (op.name, op.inputs, op.control_inputs) == ("z", (x, x), [first])
    assert graph.get_operations() == [x.op, first, op]
    assert v1.Session().run(op.outputs[0]).tolist() == [[5.0]]
    with pytest.raises(ValueError, match="Duplicate"):
        tf.Operation.from_node_def(node, graph, [x, x])
    with pytest.raises(TypeError, match="dtypes"):
        tf.Operation.from_node_def(node, graph, [x, x], input_types=[tf.int32] * 2)


def test_a_full_type_is_written_with_its_node(graph):
    from tensorflow.core.framework.full_type_pb2 import TFT_PRODUCT, FullTypeDef

    tf.no_op().experimental_set_type(FullTypeDef(type_id=TFT_PRODUCT))
    assert graph.as_graph_def().node[0].experimental_type.type_id == TFT_PRODUCT


def test_a_variable_travels_as_a_proto(graph):
    with tf.name_scope("layer"):
        variable = tf.Variable([1.0, 2.0], trainable=False, name="v")
    assert variable.to_proto("layer").initializer_name == "v/Assign"
    assert variable.to_proto("other") is None
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(graph.as_graph_def(), name="in")
        copy = tf.Variable.from_proto(variable.to_proto(), "in")
        assert (copy.name, copy.shape, copy.trainable) == ("in/layer/v:0", [2], False)
        session.run(copy.initializer)
        session.run(copy.assign_add([1.0, 1.0]))
        again = tf.Variable(variable_def=copy.to_proto())
        assert session.run(again).tolist() == [2.0, 3.0]


def test_counting_in_a_session(graph):
    counter = tf.Variable(0)
    step = counter.count_up_to(2)
    with v1.Session() as session:
        session.run(counter.initializer)
        assert [session.run(step), session.run(step)] == [0, 1]
        with pytest.raises(tf.errors.OutOfRangeError):
            session.run(step)
        assert session.run(counter) == 2
