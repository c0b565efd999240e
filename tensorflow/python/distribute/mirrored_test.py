import copy
import threading

import numpy as np
import pytest

import tensorflow as tf
from tensorflow import distribute

Aggregation, ON_READ = tf.VariableAggregation, tf.VariableSynchronization.ON_READ
(_cpu,) = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(_cpu, [tf.config.LogicalDeviceConfiguration()] * 3)
DEVICES = ["CPU:0", "CPU:1", "CPU:2"]

both_modes = pytest.mark.parametrize("mode", [lambda f: f, tf.function], ids=["eager", "traced"])


@pytest.fixture
def strategy():
    return distribute.MirroredStrategy(DEVICES)


def local(strategy, value):
    return [np.asarray(x).tolist() for x in strategy.experimental_local_results(value)]


def number():
    return tf.cast(distribute.get_replica_context().replica_id_in_sync_group, tf.float32)


@both_modes
def test_run_reduce_and_gather(strategy, mode):
    rows = strategy.experimental_distribute_values_from_function(
        lambda context: tf.fill([context.replica_id_in_sync_group + 1, 2], 2.0)
    )

    @mode
    def step(rows):
        result = strategy.run(lambda x, scale: {"x": x * scale + number()}, (rows,), {"scale": 2})
        numbers = strategy.run(number)
        sums = [strategy.reduce(op, numbers, None) for op in ("SUM", distribute.ReduceOp.MEAN)]
        sums += [strategy.reduce(op, result["x"], 0) for op in ("SUM", "MEAN")]
        return *sums, strategy.gather(result["x"], 0)[:, 0]

    expected = [3, 1, [32, 32], [32 / 6] * 2, [4, 5, 5, 6, 6, 6]]
    for actual, wanted in zip(step(rows), expected, strict=True):
        np.testing.assert_allclose(actual, wanted, rtol=1e-6)
    assert isinstance(rows, distribute.DistributedValues)
    assert [x.device[-5:] for x in strategy.run(lambda: tf.ones([2]) * 2).values] == DEVICES


@both_modes
def test_replicas_reduce_and_gather_with_gradients(strategy, mode):
    def step():
        replica, x = distribute.get_replica_context(), number()[None] + 1
        with tf.GradientTape(persistent=True) as tape:
            tape.watch(x)
            mean, joined = replica.all_reduce("MEAN", x * x), replica.all_gather(x, 0)
            weighted = joined * [1.0, 10.0, 100.0]
        return mean, joined, tape.gradient(mean, x), tape.gradient(weighted, x)

    mean, joined, of_mean, of_joined = mode(lambda: strategy.run(step))()
    np.testing.assert_allclose(local(strategy, mean), [[14 / 3]] * 3, rtol=1e-6)
    assert local(strategy, joined) == [[1, 2, 3]] * 3
    np.testing.assert_allclose(local(strategy, of_mean), [[2], [4], [6]], rtol=1e-6)
    assert local(strategy, of_joined) == [[3], [30], [300]]


@both_modes
def test_merge_call(strategy, mode):
    def merge(merged, values, *, offset):
        assert merged is strategy and distribute.in_cross_replica_context()
        return merged.reduce("SUM", values, None) + offset

    def step():
        replica = distribute.get_replica_context()
        return replica.merge_call(merge, (number(),), {"offset": 10.0}) + number()

    assert local(strategy, mode(lambda: strategy.run(step))()) == [13, 14, 15]
    assert local(strategy, strategy.run(mode(step))) == [13, 14, 15]


def test_a_tensor_that_replicas_share_counts_once(strategy):
    def total(value):
        return distribute.get_replica_context().all_reduce("SUM", value)

    assert local(strategy, strategy.run(total, (tf.constant(1.0),))) == [1] * 3
    assert local(strategy, strategy.run(lambda: total(tf.constant(1.0)))) == [3] * 3


def test_mistakes_in_replicas_end_all_their_threads(strategy):
    def reduce():
        return distribute.get_replica_context().all_reduce("SUM", 1.0)

    threads = threading.active_count()
    with pytest.raises(ZeroDivisionError):
        strategy.run(lambda: 1 / (1 - int(number())) + reduce())
    with pytest.raises(RuntimeError, match="replicas"):
        strategy.run(lambda: reduce() if number() else 0)
    with pytest.raises(RuntimeError, match="`merge_call` called while defining a new graph"):
        tf.function(lambda: strategy.run(lambda: tf.cond(number() < 9, reduce, number)))()
    with pytest.raises(RuntimeError, match="cross-replica context"):
        strategy.run(lambda: strategy.reduce("SUM", 1.0, None))
    with pytest.raises(ValueError):
        strategy.reduce("SUM", tf.constant(1.0), None)
    assert threading.active_count() == threads


@both_modes
@pytest.mark.parametrize(
    ("aggregation", "written", "read"),
    [("SUM", [16] * 3, 36), ("MEAN", [12] * 3, 12), ("ONLY_FIRST_REPLICA", [11] * 3, 11)],
)
def test_aggregations(strategy, mode, aggregation, written, read):
    with strategy.scope():
        mirrored = tf.Variable(10.0, aggregation=Aggregation[aggregation])
        lazy = tf.Variable(10.0, aggregation=Aggregation[aggregation], synchronization=ON_READ)
    mode(lambda: strategy.run(lambda: [v.assign_add(number() + 1) for v in (mirrored, lazy)]))()
    assert local(strategy, mirrored) == written
    assert local(strategy, lazy) == [11, 12, 13]
    assert float(mode(lambda: lazy + 0)()) == lazy.numpy() == read
    for variable in (mirrored, lazy):
        variable.assign(6.0)
        assert variable.numpy() == 6
    assert (mirrored.trainable, lazy.trainable) == (True, False)


def test_variables_have_a_copy_on_each_device(strategy):
    with strategy.scope():
        variable = tf.Variable(lambda: tf.random.normal([2]), name="v")
        count = tf.Variable(0, aggregation=Aggregation.MEAN)
        total = tf.Variable(0.0, aggregation=Aggregation.SUM, synchronization=ON_READ)
    copies = strategy.experimental_local_results(variable)
    assert [each.device[-5:] for each in copies] == DEVICES
    assert [each.name for each in copies] == ["v:0", "v/replica_1:0", "v/replica_2:0"]
    assert local(strategy, variable) == [variable.numpy().tolist()] * 3
    assert strategy.extended.value_container(copies[1]) is variable
    assert strategy.extended.variable_created_in_scope(variable)
    strategy.run(lambda: variable.assign([number(), 0.0]))
    twin = copy.deepcopy(variable)
    variable.scatter_add(tf.IndexedSlices(tf.constant([5.0]), tf.constant([1])))
    assert local(strategy, variable) == [[0, 5], [1, 5], [2, 5]]
    variable[0].assign(7.0)
    assert local(strategy, variable) == [[7, 5]] * 3
    assert local(strategy, twin) == [[0, 0], [1, 0], [2, 0]]
    with pytest.raises(ValueError, match="MEAN"):
        strategy.run(lambda: count.assign_add(1))
    with pytest.raises(ValueError):
        total.assign_add(1.0)


def test_an_integer_sum_is_assigned_exactly(strategy):
    with strategy.scope():
        total = tf.Variable(0, aggregation=Aggregation.SUM, synchronization=ON_READ)
    assert total.assign(11).numpy() == 11


def test_replicas_share_a_variable_that_they_make(strategy):
    variable = strategy.run(lambda: tf.Variable(number() + 4))
    assert isinstance(variable, tf.Variable) and local(strategy, variable) == [4, 4, 4]


def test_a_function_is_traced_for_each_place(strategy):
    with strategy.scope():
        total = tf.Variable(0.0, aggregation=Aggregation.SUM, synchronization=ON_READ)
    strategy.run(lambda: total.assign(number()))
    read = tf.function(lambda: total + 0)
    for _ in range(3):
        assert float(read()) == 3
        assert local(strategy, strategy.run(lambda: read())) == [0, 1, 2]


@both_modes
@pytest.mark.parametrize(
    "ops",
    [
        distribute.ReductionToOneDevice("CPU:1"),
        distribute.NcclAllReduce(),
        distribute.NcclAllReduce(num_packs=0),
        distribute.HierarchicalCopyAllReduce(num_packs=2),
    ],
)
def test_cross_device_ops(mode, ops):
    strategy = distribute.MirroredStrategy(DEVICES, cross_device_ops=ops)
    assert isinstance(ops, distribute.CrossDeviceOps)
    with strategy.scope():
        variables = [tf.Variable(tf.zeros(shape)) for shape in ([2, 1], [], [3], [3, 1])]

    def gradients():
        sparse = tf.IndexedSlices(tf.constant([[3.0]]), tf.cast([number()], tf.int32))
        dense = [(number() + 1) * tf.ones_like(each) for each in variables[:3]]
        return [*dense, sparse]

    @mode
    def step():
        means = strategy.extended.batch_reduce_to("MEAN", zip(strategy.run(gradients), variables))
        for variable, mean in zip(variables[:3], means):
            strategy.extended.update(variable, lambda v, x: v.assign_add(x), (mean,))
        strategy.extended.update(variables[3], lambda v, x: v.scatter_add(x), (means[3],))

    step()
    for variable, wanted in zip(variables, ([[2], [2]], 2, [2, 2, 2], [[1], [1], [1]])):
        assert local(strategy, variable) == [wanted] * 3
    assert [x.device[-5:] for x in ops.broadcast(tf.ones([]), variables[0]).values] == DEVICES


def test_a_generator_gives_each_replica_its_own_numbers(strategy):
    with strategy.scope():
        generator = tf.random.Generator.from_seed(1)
    drawn = strategy.run(lambda: generator.uniform([], 0, 1000, tf.int32))
    assert local(strategy, drawn) == [759, 138, 117]  # Recorded from TensorFlow.
    generator.normal([])
    assert local(strategy, generator.state) == [[513, 0, 0]] * 3


class Model(tf.Module):
    def __init__(self):
        self.weight = tf.Variable([1.0, 2.0])
        self.seen = tf.Variable(0.0, aggregation=Aggregation.SUM, synchronization=ON_READ)

    @tf.function
    def grow(self, x):
        self.weight.assign_add(x)
        return self.weight + self.seen


def test_saving_and_restoring_with_and_without_the_strategy(strategy, tmp_path):
    with strategy.scope():
        model, restored = Model(), Model()
    strategy.run(lambda: model.seen.assign(number() + 1))
    assert model.grow(tf.ones([2])).numpy().tolist() == [8, 9]
    prefix, plain = tf.train.Checkpoint(model).save(str(tmp_path / "checkpoint")), Model()
    for each in (plain, restored):
        tf.train.Checkpoint(each).restore(prefix).assert_consumed()
        assert (each.weight.numpy().tolist(), each.seen.numpy()) == ([2, 3], 6)
    assert local(strategy, restored.weight) == [[2, 3]] * 3
    tf.saved_model.save(model, str(tmp_path / "model"))
    assert tf.saved_model.load(str(tmp_path / "model")).grow(tf.ones([2])).numpy().tolist() == [
        9,
        10,
    ]


@pytest.mark.parametrize("options", [{}, {"steps_per_execution": 2}, {"run_eagerly": True}])
def test_fit_equals_one_device(strategy, options):
    keras, random = tf.keras, np.random.default_rng(0)
    x, y = random.integers(0, 9, (42, 3)), random.normal(size=(42, 1)).astype("float32")

    def train():
        keras.utils.set_random_seed(0)
        layers = keras.layers.Embedding(9, 4), keras.layers.Flatten(), keras.layers.Dense(1)
        model = keras.Sequential([keras.Input([3], dtype="int64"), *layers])
        model.compile(keras.optimizers.SGD(0.1, 0.5, weight_decay=0.1), "mse", **options)
        return model

    def results(model):
        history = model.fit(x, y, 12, epochs=2, shuffle=False, verbose=0)
        return [history.history["loss"], model.predict(x[:13], 12, verbose=0), *model.get_weights()]

    with strategy.scope():
        model = train()
    for actual, wanted in zip(results(model), results(train()), strict=True):
        np.testing.assert_allclose(actual, wanted, atol=1e-5)


def test_a_keras_model_is_saved_from_inside_the_scope(strategy, tmp_path):
    keras = tf.keras
    with strategy.scope():
        model = keras.Sequential([keras.Input([2]), keras.layers.Dense(1, None, False, "ones")])
        tf.saved_model.save(model, str(tmp_path))
    served = tf.saved_model.load(str(tmp_path)).signatures["serving_default"](tf.ones([1, 2]))
    assert [x.numpy().tolist() for x in served.values()] == [[[2]]]


@both_modes
def test_only_the_first_replica_writes_summaries(strategy, mode, tmp_path):
    def step():
        return strategy.run(lambda: tf.summary.write("loss", number(), step=0))

    with tf.summary.create_file_writer(str(tmp_path)).as_default():
        assert local(strategy, mode(step)()) == [True, False, False]
