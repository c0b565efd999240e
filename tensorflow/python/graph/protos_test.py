import numpy as np
import pytest
from google.protobuf import text_format

import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

v1 = tf.compat.v1
FLOAT = "attr { key: 'T' value { type: DT_FLOAT } }"


def parse(text):
    return text_format.Parse(text + " versions { producer: 1000 }", v1.GraphDef())


def placeholder(name):
    dtype = "attr { key: 'dtype' value { type: DT_FLOAT } }"
    return f"node {{ name: '{name}' op: 'Placeholder' {dtype} }}"


def function(name, *nodes, result="x"):
    arguments = "input_arg { name: 'x' type: DT_FLOAT } output_arg { name: 'y' type: DT_FLOAT }"
    body = " ".join(f"node_def {{ {node} }}" for node in nodes)
    returned = f"ret {{ key: 'y' value: '{result}' }}"
    return f"function {{ signature {{ name: '{name}' {arguments} }} {body} {returned} }}"


def calling(name, *functions):
    call = f"node {{ name: 'y' op: '{name}' input: 'x' }}"
    return parse(f"{placeholder('x')} {call} library {{ {' '.join(functions)} }}")


def imported(graph_def, feeds, fetches):
    wrapped = v1.wrap_function(lambda: tf.import_graph_def(graph_def, name=""), [])
    return wrapped.prune(feeds, fetches)


def test_a_graph_is_written_with_inferred_and_default_attributes():
    with tf.Graph().as_default() as graph:
        x = v1.placeholder(tf.float32, [2, None], name="x")
        _, second = tf.unstack(x, name="rows")
        with tf.control_dependencies([x]), tf.device("/CPU:0"):
            total = tf.add_n([second, second], name="total")
    node = total.op.node_def
    assert (node.op, list(node.input)) == ("AddN", ["rows:1", "rows:1", "^x"])
    assert (node.attr["N"].i, node.attr["T"].type, node.device) == (2, 1, "/device:CPU:0")
    written = graph.as_graph_def(add_shapes=True)
    assert "axis" in written.node[1].attr
    assert written.node[2].attr["_output_shapes"].list.shape[0].dim[0].size == -1
    assert written.versions == graph.graph_def_versions
    assert [node.name for node in graph.as_graph_def(from_version=2).node] == ["total"]
    signature = total.op.op_def
    assert (signature.input_arg[0].number_attr, signature.output_arg[0].name) == ("N", "sum")


def test_a_function_spells_out_the_order_of_its_effects():
    v = tf.Variable(1.0)

    @tf.function(experimental_implements="scale", experimental_attributes={"level": 3})
    def f():
        before = tf.raw_ops.ReadVariableOp(resource=v.handle, dtype=v.dtype, name="before")
        v.assign(2.0, name="write")
        return before, tf.raw_ops.ReadVariableOp(resource=v.handle, dtype=v.dtype, name="after")

    written = f.get_concrete_function().function_def
    waits = {node.name: [n for n in node.input if n[0] == "^"] for node in written.node_def}
    assert (waits["write"], waits["after"]) == (["^before"], ["^write"])
    assert set(written.control_ret) == {"write", "after"}
    assert (written.attr["_implements"].s, written.attr["level"].i) == (b"scale", 3)
    assert written.signature.input_arg[0].handle_data[0].dtype == 1


def test_control_inputs_order_effects_whatever_the_order_in_the_file():
    with tf.Graph().as_default() as graph:
        v = tf.Variable(1.0)
        with tf.control_dependencies([v.initializer]), tf.control_dependencies([v.assign_add(2.0)]):
            tf.identity(v.read_value(), name="result")
    backwards = v1.GraphDef(node=reversed(graph.as_graph_def().node))
    with tf.Graph().as_default():
        (result,) = tf.import_graph_def(backwards, return_elements=["result:0"])
        assert v1.Session().run(result) == 3


def test_import_maps_inputs_and_scopes_names():
    source = parse(f"node {{ name: 'y' op: 'Neg' input: 'x' {FLOAT} }} {placeholder('x')}")
    with tf.Graph().as_default():
        y, op = tf.graph_util.import_graph_def(source, {"x": tf.constant(2.0)}, ["y:0", "y"])
        (again,) = tf.import_graph_def(source, {"x:0": y}, [b"y:0"])
        assert (op.name, again.name) == ("import/y", "import_1/y:0")
        assert v1.Session().run([y, again]) == [-2, 2]
        for mistake in ({"input_map": {"z:0": y}}, {"return_elements": ["y:1"]}):
            with pytest.raises(ValueError, match="not found"):
                tf.import_graph_def(source, **mistake)
        with pytest.raises(TypeError):
            tf.import_graph_def(source.SerializeToString())


def test_a_function_that_is_never_called_needs_no_ops():
    functions = [
        function("good", f"name: 'n' op: 'Neg' input: 'x' {FLOAT}", result="n:y:0"),
        function("bad", "name: 'a' op: 'Odd'", "name: 'b' op: 'worse' input: 'x'"),
        function("worse", "name: 'a' op: 'Odder'", "name: 'b' op: '_Gelu' input: 'x'"),
        function("unused", "name: 'a' op: 'Oddest'"),
    ]
    assert imported(calling("good", *functions), "x:0", "y:0")(tf.constant(3.0)) == -3
    with pytest.raises(tf.errors.NotFoundError, match=r"Odd, Odder, _Gelu\. .*: Oddest"):
        imported(calling("bad", *functions), "x:0", "y:0")


def chain(length, calls):
    def caller(i):
        nodes = [f"name: 'c{k}' op: 'f{i + 1}' input: 'x'" for k in range(calls)]
        return function(f"f{i}", *nodes, result="c0:y:0")

    return calling("f0", *map(caller, range(length)), function(f"f{length}"))


@pytest.mark.parametrize(
    ("graph_def", "message"),
    [
        (calling("f", function("f", "name: 'c' op: 'f' input: 'x'")), "recursive"),
        (chain(500, 1), "levels of calls"),
        (chain(40, 2), "come to more than"),
        (calling("f", function("f", result="nowhere:y:0")), "no tensor named"),
        (parse("node { name: 'y' op: 'Neg' input: 'y' }"), "depends on itself"),
        (parse("node { name: 'y' op: 'Neg' input: 'x' }"), "no node named 'x'"),
        (parse(placeholder("x") * 2), "two nodes"),
        (parse(placeholder("x") + "node { name: 'y' op: 'Neg' input: 'x:7' }"), "no output"),
        (parse(placeholder("x") + "node { name: 'y' op: 'Neg' input: 'x:-1' }"), "not the name"),
        (parse("node { name: 'y' op: 'Neg' }"), "expected 1 inputs"),
        (parse("node { name: 'y' op: 'Const' }"), "is required"),
    ],
)
def test_malformed_graphs(graph_def, message):
    with tf.Graph().as_default(), pytest.raises(ValueError, match=message):
        tf.import_graph_def(graph_def)


def test_an_unknown_attribute_is_refused_unless_it_has_its_writers_default():
    from tensorflow.core.framework.op_def_pb2 import OpList

    source = parse("node { name: 'y' op: 'NoOp' attr { key: 'speed' value { i: 1 } } }")
    ops = OpList(op=[{"name": "NoOp", "attr": [{"name": "speed", "default_value": {"i": 1}}]}])
    with tf.Graph().as_default():
        with pytest.raises(tf.errors.UnimplementedError, match="speed"):
            tf.import_graph_def(source)
        assert tf.import_graph_def(source, None, ["y"], producer_op_list=ops)[0].type == "NoOp"


def test_a_frozen_function_holds_its_values():
    table, scale = tf.Variable([[1.0], [2.0]]), tf.Variable(3.0)
    inner = tf.function(lambda x: x + tf.gather(table, 1))

    @tf.function
    def f(x):
        for turn in tf.range(3):
            x = inner(x) if turn == 1 else x * scale
        return x

    frozen = convert_variables_to_constants_v2(f.get_concrete_function(tf.TensorSpec([1])))
    scale.assign(0.0)
    graph_def = frozen.graph.as_graph_def()
    assert "DT_RESOURCE" not in str(graph_def)
    np.testing.assert_array_equal(frozen(tf.ones([1])), [[15]])
    assert imported(graph_def, "x:0", "Identity:0")(tf.ones([1])) == 15
    with pytest.raises(ValueError, match="AssignVariableOp"):
        convert_variables_to_constants_v2(
            tf.function(lambda: scale.assign(1.0)).get_concrete_function()
        )


def test_write_and_compare_graphs(tmp_path):
    with tf.Graph().as_default() as graph:
        tf.constant(1.0) + tf.constant(2.0)
    path = tf.io.write_graph(graph, tmp_path / "new", "graph.pbtxt")
    with open(path) as file:
        read = text_format.Parse(file.read(), v1.GraphDef())
    tf.io.write_graph(read, tmp_path, "graph.pb", as_text=False)
    assert v1.GraphDef.FromString((tmp_path / "graph.pb").read_bytes()) == graph.as_graph_def()
    tf.test.assert_equal_graph_def(read, v1.GraphDef(node=reversed(read.node)))
    read.node[2].op = "Sub"
    with pytest.raises(AssertionError, match="Sub"):
        tf.test.assert_equal_graph_def(read, graph.as_graph_def())


def test_a_function_used_as_an_op_has_named_outputs():
    graph_def = tf.compat.v1.GraphDef()
    pair, second = graph_def.library.function.add(), graph_def.library.function.add()
    pair.signature.name, second.signature.name = "Pair", "Second"
    for function, outputs in [(pair, ["same", "negated"]), (second, ["y"])]:
        function.signature.input_arg.add(name="x", type=tf.float32.as_datatype_enum)
        for name in outputs:
            function.signature.output_arg.add(name=name, type=tf.float32.as_datatype_enum)
    pair.node_def.add(name="neg", op="Neg", input=["x"])
    pair.ret.update(same="x", negated="neg:y:0")
    second.node_def.add(name="pair", op="Pair", input=["x"])
    second.ret["y"] = "pair:negated:0"
    graph_def.node.add(name="x", op="Placeholder").attr["dtype"].type = tf.float32.as_datatype_enum
    graph_def.node.add(name="y", op="Second", input=["x"])
    run = tf.function(lambda x: tf.import_graph_def(graph_def, {"x:0": x}, ["y:0"])[0])
    assert run(tf.constant(2.0)) == -2
