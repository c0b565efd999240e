import collections
import gc
import os
import weakref

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.core.framework.graph_debug_info_pb2 import GraphDebugInfo
from tensorflow.python.graph.protos import all_nodes
from tensorflow.python.saved_model.folder import read_saved_model

SCALAR = tf.TensorSpec([])


@pytest.fixture
def cycle(tmp_path):
    def save_and_load(obj, signatures=None, **options):
        tf.saved_model.save(obj, tmp_path, signatures, tf.saved_model.SaveOptions(**options))
        return tf.saved_model.load(tmp_path)

    return save_and_load


def scaler(factor=2.0):
    module = tf.Module()
    module.factor = v = tf.Variable(factor, name="factor")
    module.f = tf.function(lambda x: x * v, input_signature=[SCALAR])
    return module


def test_the_folder_and_the_default_signature(cycle, tmp_path):
    assert not tf.saved_model.contains_saved_model(tmp_path)
    serve = cycle(scaler()).signatures["serving_default"]
    gc.collect()
    assert serve(x=3.0) == serve(tf.constant(3.0)) == {"output_0": 6}
    assert serve.structured_outputs["output_0"].shape == [] and len(serve.variables) == 1
    assert [op.type for op in serve.graph.get_operations()].count("Placeholder") == 2
    assert sorted(os.listdir(tmp_path)) == [
        "assets",
        "fingerprint.pb",
        "saved_model.pb",
        "variables",
    ]
    assert tf.saved_model.contains_saved_model(tmp_path)


def test_fine_tuning_and_checkpoints_of_a_loaded_model(cycle, tmp_path):
    loaded = cycle(scaler())
    with tf.GradientTape() as tape:
        loss = loaded.f(3.0) ** 2
    loaded.factor.assign_sub(tape.gradient(loss, loaded.factor) / 24)
    assert cycle(loaded).f(4.0) == 2
    fresh = scaler()
    tf.train.Checkpoint(fresh).read(tf.train.Checkpoint(loaded).write(tmp_path / "tuned"))
    assert fresh.factor == 0.5


def test_a_variable_or_a_function_as_the_root(cycle):
    assert cycle(tf.Variable(3)) == 3
    double = tf.function(lambda x: 2 * x, input_signature=[SCALAR])
    loaded = cycle(double, double)
    assert loaded(2.0) == loaded.signatures["serving_default"](x=2.0)["output_0"] == 4


def test_a_loaded_model_is_freed(cycle):
    loaded = cycle(scaler())
    loaded.f(1.0)
    variable = weakref.ref(loaded.factor)
    del loaded
    gc.collect()
    assert variable() is None


def test_a_call_needs_a_trace_that_fits(cycle):
    module = tf.Module()
    module.f = tf.function(lambda x, power=2, *, extra=None: x**power)
    module.unused = tf.function(lambda x: x)
    module.f(tf.constant(2)), module.f(tf.constant(2.0), 3), module.f(tf.constant(2), extra=print)
    loaded = cycle(module)
    assert (loaded.f(3), loaded.f(power=3, x=tf.constant(2.0))) == (9, 8)
    for call in (lambda: loaded.f(2, 4), lambda: loaded.f([1, 2]), lambda: loaded.unused(1)):
        with pytest.raises(ValueError, match="Could not find matching concrete function"):
            call()


def test_concrete_functions_variable_arguments_and_defaults(cycle):
    module = tf.Module()
    module.add = tf.function(lambda v, by: v.assign_add(by) * 1)
    module.add(tf.Variable(1.0), tf.constant(1.0))
    module.bare = tf.function(lambda a, b=5.0: a - b).get_concrete_function(SCALAR, SCALAR)
    loaded, v = cycle(module, module.bare), tf.Variable(3.0)
    assert loaded.add(v, 2.0) == v == 5
    assert loaded.bare(b=1.0, a=4.0) == 3
    assert loaded.signatures["serving_default"](a=7.0)["output_0"] == 2


def test_variables_that_tracing_makes(cycle):
    class Lazy(tf.Module):
        @tf.function(input_signature=[SCALAR])
        def __call__(self, x):
            if not hasattr(self, "bias"):
                self.bias = tf.Variable(4.0)
            return x + self.bias

    assert cycle(Lazy())(1.0) == 5


def test_custom_gradients_with_variables_in_branches_and_loops(cycle):
    module = scaler()

    @tf.custom_gradient
    def scale(x):
        def gradient(upstream, variables):
            return upstream * module.factor * 10, [upstream * x * 100]

        return x * module.factor, gradient

    @tf.function(input_signature=[SCALAR])
    def f(x):
        for _ in tf.range(2):
            x = scale(x) if x > 0 else x
        return x

    module.f = f
    x = tf.constant(3.0)
    for keeps, expected in ((True, [400, 6600]), (False, [4, 12])):
        loaded = cycle(cycle(module, experimental_custom_gradients=keeps))
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = loaded.f(x)
        np.testing.assert_allclose(tape.gradient(y, [x, loaded.factor]), expected)


def test_slot_variables_survive(cycle, tmp_path):
    class Momentum(tf.Module):
        def get_slot_names(self):
            return ["speed"]

        def get_slot(self, variable, name):
            return slots[variable.ref()]

    module = scaler()
    module.optimizer, slots = Momentum(), {module.factor.ref(): tf.Variable(9.0)}
    loaded = cycle(cycle(module))
    assert loaded.optimizer.get_slot(loaded.factor, "speed") == 9


def test_a_resource_of_ones_own(cycle):
    class Counter(tf.saved_model.experimental.TrackableResource):
        def _create_resource(self):
            return tf.raw_ops.VarHandleOp(dtype=tf.int32, shape=[])

        def _initialize(self):
            tf.raw_ops.AssignVariableOp(resource=self.resource_handle, value=41)

        def _serialize_to_tensors(self):
            return {"mark": marks[0] * 1}

        def _restore_from_tensors(self, restored_tensors):
            marks[0].assign(restored_tensors["mark"])

    module = tf.Module()
    module.counter, module.marks = Counter(), (marks := [tf.Variable(5)])
    read = tf.function(
        lambda: tf.raw_ops.ReadVariableOp(resource=module.counter.resource_handle, dtype=tf.int32)
    )
    module.read = read.get_concrete_function()
    loaded = cycle(cycle(module))
    assert (loaded.read(), loaded.counter._serialize_to_tensors()["mark"]) == (41, 5)


def test_a_dataset_made_outside_the_function(cycle):
    module, scale = tf.Module(), tf.constant(2.0)
    rows = tf.data.Dataset.from_tensor_slices([1.0, 2.0, 3.0]).shuffle(3).cache()
    rows = tf.data.Dataset.zip(rows, rows).map(lambda a, b: (a + b) * scale)
    module.total = tf.function(lambda: rows.reduce(0.0, tf.add), input_signature=[])
    assert cycle(cycle(module)).total() == 24
    v = module.v = tf.Variable(1.0)
    changing = rows.map(lambda x: x * v)
    module.total = tf.function(lambda: changing.reduce(0.0, tf.add), input_signature=[])
    with pytest.raises(tf.errors.UnimplementedError, match="inside the tf.function"):
        cycle(module)


def test_assets_of_one_name(cycle, tmp_path_factory):
    module = tf.Module()
    paths = [tmp_path_factory.mktemp("source") / "a.txt" for _ in range(2)]
    for path, text in zip(paths, "xy"):
        path.write_text(text)
    module.assets = [tf.saved_model.Asset(path) for path in paths]
    assert [tf.io.read_file(a).numpy() for a in cycle(cycle(module)).assets] == [b"x", b"y"]


def test_what_cannot_be_saved(cycle):
    module, stray = tf.Module(), tf.Variable(1.0, name="stray")
    module.f = tf.function(lambda: stray + 1, input_signature=[])
    with pytest.raises(AssertionError, match=r"untracked.*stray"):
        cycle(module)
    nested = tf.function(lambda x: {"a": [x]}, input_signature=[SCALAR])
    for signature, message in ((nested, "must return"), (tf.function(abs), "input_signature")):
        with pytest.raises(ValueError, match=message):
            cycle(tf.Module(), signature)
    with pytest.raises(ValueError, match="Trackable"):
        cycle(object())
    with pytest.raises(AssertionError, match="inside"):
        tf.function(lambda: cycle(tf.Module()))()


def test_options(cycle, tmp_path):
    module = scaler()
    module.checked = tf.function(lambda x: (tf.Assert(x > 0, [x]), x)[1], input_signature=[SCALAR])
    loaded = cycle(
        module,
        function_aliases={"scale": module.f},
        save_debug_info=True,
        experimental_debug_stripper=True,
        experimental_skip_saver=True,
        experimental_variable_policy="save_variable_devices",
        extra_tags=["gpu"],
    )
    assert loaded.checked(-1.0) == -1
    meta_graph = read_saved_model(tmp_path).meta_graphs[0]
    assert "SaveV2" not in {node.op for node in all_nodes(meta_graph.graph_def)}
    assert meta_graph.object_graph_def.nodes[1].variable.device.endswith("CPU:0")
    info = GraphDebugInfo.FromString((tmp_path / "debug/saved_model_debug_info.pb").read_bytes())
    assert __file__ in info.files
    options = tf.saved_model.LoadOptions(
        experimental_skip_checkpoint=True, experimental_load_function_aliases=True
    )
    empty = tf.saved_model.load(tmp_path, ["gpu", "serve"], options)
    assert not empty.factor.is_initialized()
    empty.factor.assign(5.0)
    assert empty.function_aliases["scale"](2.0) == 10
    with pytest.raises(ValueError, match="tags"):
        tf.saved_model.load(tmp_path, "train")


def test_fingerprints_tell_programs_and_values_apart(tmp_path):
    def fingerprint(module):
        tf.saved_model.save(module, tmp_path)
        return tf.saved_model.experimental.read_fingerprint(tmp_path)

    first, same, other = fingerprint(scaler()), fingerprint(scaler()), fingerprint(scaler(3.0))
    assert first.singleprint() == same.singleprint() != other.singleprint()
    assert first.graph_def_program_hash == other.graph_def_program_hash
    assert first.graph_def_program_hash != fingerprint(tf.Module()).graph_def_program_hash
    with pytest.raises(FileNotFoundError):
        tf.saved_model.experimental.read_fingerprint(tmp_path / "absent")


def test_a_model_in_memory():
    tf.saved_model.save(scaler(), "ram://models/scaler")
    assert tf.saved_model.load("ram://models/scaler").f(2.0) == 4


def saved_nodes(folder, op):
    return [n for n in all_nodes(read_saved_model(folder).meta_graphs[0].graph_def) if n.op == op]


@pytest.mark.parametrize(("inputs", "positional"), [(1, 1), (2, 0)])
def test_tensorflow_may_pass_a_signatures_only_input_by_position(inputs, positional, tmp_path):
    total = tf.function(lambda *terms: tf.add_n(terms), input_signature=[SCALAR] * inputs)
    tf.saved_model.save(tf.Module(), tmp_path, total)
    nodes = read_saved_model(tmp_path).meta_graphs[0].object_graph_def.nodes
    (bare,) = (n.bare_concrete_function for n in nodes if n.HasField("bare_concrete_function"))
    assert bare.allowed_positional_arguments == positional


@pytest.mark.parametrize(("other", "internal"), [("b", tf.string), (2, tf.int64)])
def test_a_hashed_cross_has_the_internal_type_that_tensorflow_accepts(other, internal, tmp_path):
    def cross():
        return tf.sparse.cross_hashed([tf.constant([["a"]]), tf.constant([[other]])]).values

    tf.saved_model.save(tf.Module(), tmp_path, tf.function(cross, input_signature=[]))
    types = {node.attr["internal_type"].type for node in saved_nodes(tmp_path, "SparseCross")}
    assert types == {internal.as_datatype_enum}


def test_a_grouped_convolution_is_kept_from_fusing_with_its_bias(cycle, tmp_path):
    module = tf.Module()
    module.kernel = tf.Variable([[[[2.0, 3.0]]]])
    module.f = tf.function(
        lambda x: tf.nn.bias_add(tf.nn.conv2d(x, module.kernel, 1, "SAME"), [1.0, 1.0]),
        input_signature=[tf.TensorSpec([None, 1, 1, 2])],
    )
    loaded = cycle(module)
    assert {node.input[0].split(":")[0] for node in saved_nodes(tmp_path, "EnsureShape")} == {
        node.name for node in saved_nodes(tmp_path, "Conv2D")
    }
    with tf.GradientTape() as tape:
        y = loaded.f([[[[5.0, 7.0]]]])
    np.testing.assert_array_equal(y, [[[[11, 22]]]])
    np.testing.assert_array_equal(tape.gradient(y, loaded.kernel), [[[[5, 7]]]])


def test_a_count_of_ones_is_saved_as_a_vector_of_sizes():
    ones = tf.function(lambda count: tf.ones(count), input_signature=[tf.TensorSpec([], tf.int32)])
    fill = ones.get_concrete_function().outputs[0].op
    while fill.type != "Fill":
        fill = fill.inputs[0].op
    assert fill.inputs[0].shape == [1]
    np.testing.assert_array_equal(ones(2), [1, 1])


def test_a_named_tuple_is_loaded_as_a_list(cycle):
    module = tf.Module()
    module.pair = collections.namedtuple("Pair", "a b")(tf.Variable(1), tf.Variable(2))
    assert [int(each) for each in cycle(module).pair] == [1, 2]


@pytest.mark.parametrize(("setting", "number"), [(None, 0), (True, 1), (False, 2)])
def test_jit_compile_is_kept(cycle, tmp_path, setting, number):
    module = tf.Module()
    module.f = tf.function(lambda: 1, input_signature=[], jit_compile=setting)
    cycle(cycle(module))
    nodes = read_saved_model(tmp_path).meta_graphs[0].object_graph_def.nodes
    assert {n.function.function_spec.jit_compile for n in nodes if n.HasField("function")} == {
        number
    }
