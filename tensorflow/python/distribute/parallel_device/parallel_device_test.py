"""The parallel device, and the collectives that its components run."""

import contextlib

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.distribute.parallel_device import parallel_device
from tensorflow.python.ops import collective_ops


@pytest.fixture(params=[contextlib.nullcontext, tf.experimental.async_scope])
def device(request):
    cpu = tf.config.list_physical_devices("CPU")[0]
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 3)
    with request.param():
        yield parallel_device.ParallelDevice(["CPU:0", "/job:localhost/device:CPU:1"])


def pack(device, *values):
    return device.pack([tf.constant(value) for value in values])


def parts(tensor):
    return [part.numpy().tolist() for part in parallel_device.unpack(tensor)]


def test_an_op_runs_on_each_component_with_the_constants_of_the_scope(device):
    x = pack(device, [1.0, 2.0], [3.0, 4.0])
    with device:
        y = tf.reduce_sum(x * 2 + tf.ones([2]))[tf.newaxis]
    assert parts(y) == [[8], [16]]
    assert tuple(part.device for part in device.unpack(y)) == device.components
    assert parts(x * x) == [[1, 4], [9, 16]]
    assert parts(device.device_ids) == [0, 1]
    assert all(each.device_type != "CUSTOM" for each in tf.config.list_logical_devices())


def test_other_copies_are_refused(device):
    plain, x = tf.ones([40, 40]), pack(device, 1.0, 2.0)
    with device, pytest.raises(tf.errors.InvalidArgumentError, match="First pack non-parallel"):
        plain + x
    with pytest.raises(tf.errors.UnimplementedError, match="must be unpacked"):
        x.numpy()
    with pytest.raises(tf.errors.InvalidArgumentError, match="non-parallel"):
        device.unpack(plain)
    with pytest.raises(tf.errors.InvalidArgumentError, match="parallel tensor already"):
        device.pack([x, x])
    with pytest.raises(tf.errors.InvalidArgumentError, match="one dtype"):
        pack(device, 1, 1.0)
    with pytest.raises(ValueError, match="one tensor per component"):
        pack(device, 1)
    with pytest.raises(ValueError, match="Expected a tensor"):
        device.pack([1, 2])
    with pytest.raises(NotImplementedError, match="inside `tf.function`"):
        tf.function(lambda: device.unpack(x))()


def test_tensors_and_variables_summarize_their_components(device):
    x = pack(device, [1.0, 2.0], [3.0, 4.0])
    summary = '{"CPU:0": [1 2], "CPU:1": [3 4]}'
    assert repr(x) == f"<tf.Tensor: shape=(2,), dtype=float32, value={summary}>"
    assert str(x) == f"tf.Tensor({summary}, shape=(2,), dtype=float32)"
    with device:
        assert repr(tf.Variable(x)).endswith(f"value={summary}>")


def test_components_may_differ_in_shape(device):
    x = pack(device, [1.0, 2.0], [5.0])
    with device, tf.GradientTape() as tape:
        tape.watch(x)
        mean = tf.reduce_mean(x * 2)
    assert x.shape.as_list() == [None]
    assert parts(tape.gradient(mean, x)) == [[1, 1], [2]]
    with pytest.raises(tf.errors.UnimplementedError, match="same rank"):
        _ = pack(device, [1], [[1]]).shape


def test_structures_and_composites_are_packed_leaf_by_leaf(device):
    structures = [{"a": tf.Variable(i), "b": tf.ragged.constant([[i], [1, 2]])} for i in (5, 6)]
    second = device.unpack(device.pack(structures))[1]
    assert (second["a"].numpy(), second["b"].to_list()) == (6, [[6], [1, 2]])
    datasets = device.pack([tf.data.Dataset.range(start, 9) for start in (3, 7)])
    with device:
        assert parts(next(iter(datasets))) == [3, 7]


def test_gradients_flow_through_packing_and_unpacking(device):
    a, b = tf.constant([1.0, 2.0]), tf.constant([3.0, 4.0])
    with tf.GradientTape() as tape:
        tape.watch([a, b])
        x = device.pack([a, b])
        with device:
            y = (
                tf.reduce_sum(tf.gather(x, [1, 1]) ** 2)
                + collective_ops.all_reduce_v2(x, 2, 1, 1)[0]
            )
        first, second = device.unpack(y)
        loss = first + 10 * second
    np.testing.assert_array_equal(tape.gradient(loss, [a, b]), [[11, 8], [11, 160]])


@pytest.mark.parametrize("wrap", [lambda step: step, tf.function])
def test_replicas_train_as_one_device_does_on_all_the_data(device, wrap):
    rows = np.random.default_rng(0).normal(size=(8, 3)).astype(np.float32)
    x = pack(device, rows[:4], rows[4:])
    with device:
        weights = tf.Variable(tf.ones([3, 1]))

        @wrap
        def step(x):
            with tf.GradientTape() as tape:
                loss = tf.reduce_mean(tf.square(x @ weights))
            gradient = tape.gradient(loss, weights)
            weights.assign_sub(
                0.1 * collective_ops.all_reduce_v2(gradient, 2, 1, 1, final_op="Div")
            )

        for _ in range(3):
            step(x)
    expected = np.ones((3, 1))
    for _ in range(3):
        expected -= 0.1 * 2 * rows.T @ rows @ expected / 8
    np.testing.assert_allclose(parts(weights), [expected] * 2, rtol=1e-5)


@pytest.mark.parametrize("wrap", [lambda draw: draw, tf.function])
def test_a_seeded_random_op_gives_all_components_the_same_numbers(device, wrap):
    tf.random.set_seed(1)
    draw = wrap(lambda: tf.random.uniform([3], seed=2))
    expected = [[draw().numpy().tolist()] * 2 for _ in range(2)]
    with device:
        assert [parts(draw()) for _ in range(2)] == expected


def test_a_generator_can_be_seeded_for_each_component(device):
    expected = [tf.random.Generator.from_seed([i]).normal([2]).numpy().tolist() for i in (0, 1)]
    with device:
        assert parts(tf.random.Generator.from_seed(device.device_ids).normal([2])) == expected


def test_a_call_has_a_gradient(device):
    x = pack(device, 2.0, 3.0)
    with device, tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.function(lambda x: x**3)(x)
    assert parts(tape.gradient(y, x)) == [12, 27]


@pytest.mark.parametrize("reduce", [collective_ops.all_reduce, collective_ops.all_reduce_v2])
@pytest.mark.parametrize("merge, expected", [("Add", 7), ("Mul", 10), ("Min", 2), ("Max", 5)])
def test_reductions(device, reduce, merge, expected):
    assert parts(run_on(device, reduce, pack(device, 5, 2), 2, 1, 1, merge)) == [expected] * 2


def run_on(device, collective, *arguments):
    with device:
        return collective(*arguments)


@pytest.mark.parametrize("gather", [collective_ops.all_gather, collective_ops.all_gather_v2])
def test_gathering(device, gather):
    assert parts(run_on(device, gather, pack(device, [1, 2], [3]), 2, 1, 1)) == [[1, 2, 3]] * 2


@pytest.mark.parametrize("version", [1, 2])
def test_one_component_broadcasts_to_the_others(device, version):
    def send(x):
        if version == 1:
            return collective_ops.broadcast_send(x, x.shape, x.dtype, 2, 1, 1)
        return collective_ops.broadcast_send_v2(x, 2, 1, 1)

    receive = collective_ops.broadcast_recv if version == 1 else collective_ops.broadcast_recv_v2

    @tf.function
    def share(x, index):
        return tf.cond(index == 1, lambda: send(x), lambda: receive([1], x.dtype, 2, 1, 1))

    assert parts(share(pack(device, [1], [2]), device.device_ids)) == [[2], [2]]


def test_a_failed_component_releases_the_others(device):
    @tf.function
    def checked_sum(x):
        return collective_ops.all_reduce_v2(tf.debugging.check_numerics(x, "bad"), 2, 1, 1)

    with pytest.raises(tf.errors.InvalidArgumentError, match="bad"):
        checked_sum(pack(device, 1.0, np.nan))
    assert parts(checked_sum(pack(device, 1.0, 2.0))) == [3, 3]
    with pytest.raises(tf.errors.InvalidArgumentError, match="disagree"):
        checked_sum(pack(device, [1.0], [1.0, 2.0]))
    with device, pytest.raises(tf.errors.DeadlineExceededError):
        collective_ops.all_reduce_v2(1.0, 3, 1, 1, timeout=0.05)


def test_parallel_devices_nest(device):
    outer = parallel_device.ParallelDevice([device._name, "CPU:2"])
    x = outer.pack([pack(device, 1, 2), tf.constant(4)])
    with outer:
        inner, last = outer.unpack(collective_ops.all_reduce_v2(x * 10, 3, 1, 1) + x)
    assert (parts(inner), last.numpy()) == ([71, 72], 74)
