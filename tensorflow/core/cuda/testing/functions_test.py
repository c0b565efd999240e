"""Plans, their pieces and their replay."""

import runpy
import threading

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.core.cuda.testing import stand_in
from tensorflow.core.cuda.testing.comparison import assert_close
from tensorflow.python.testing.op_table import floats

compiler_test = runpy.run_path(f"{tf.__path__[0]}/python/function/compiler_test.py")


@pytest.mark.parametrize("has_flow", [False, True])
@pytest.mark.parametrize("seed", range(4 if stand_in.IS_IN_USE else 40))
def test_random_graphs_and_their_gradients(seed, has_flow):
    def results(device):
        with tf.device(device):
            program, inputs, signature = compiler_test["random_program"](seed, has_flow)
            function = tf.function(program, signature, autograph=False)
            return [function(*(x * sign for x in inputs)) for sign in (1, -1, 1)], inputs[0].dtype

    (got, dtype), (want, _) = results("GPU:0"), results("CPU:0")
    assert_close(got, want, {tf.float64: 1e-7, tf.float32: 1e-3}.get(dtype, 0.25))


def layers(x, weights):
    for _ in range(4):
        x = tf.tanh(x @ weights)
    return x


def same_on_both(program):
    with tf.device("CPU:0"):
        want = program()
    assert_close(program(), want)


def test_a_step_is_one_launch_and_waits_for_nothing():
    weights, x = tf.Variable(floats(8, 8)), tf.constant(floats(4, 8))
    step = tf.function(lambda x: weights.assign_add(tf.reduce_mean(layers(x, weights)) + weights))
    before = weights.numpy()
    for _ in range(2):
        step(x)
    assert stand_in.counted(lambda: step(x), "replays", "launches", "waits") in (None, [1, 0, 0])
    for _ in range(3):
        with tf.device("CPU:0"):
            before = 2 * before + np.mean(layers(x, before))
    assert_close(weights, before)


def test_replays_follow_what_changes_between_them():
    start, x = floats(8, 8), floats(4, 8)

    def program():
        weights, other = tf.Variable(start), tf.Variable(-start)
        kept = []

        @tf.function
        def step(variable, x, rate, rows):
            variable.assign_sub(rate * layers(variable, variable))
            return layers(x, variable)[:rows], tf.random.normal([50], seed=3)

        tf.random.set_seed(1)
        for turn in range(40):
            arguments = (
                tf.constant(x + turn),
                tf.constant(0.001 * turn),
                tf.constant(turn // 15 + 1),
            )
            kept.append(step(other if turn in (20, 21) else weights, *arguments))
            if turn == 6:
                kept.append(weights.read_value())
            if turn == 10:
                weights.assign(start)
            if turn == 30:
                weights[0].assign(tf.ones([8]))
        return kept, weights, other

    same_on_both(program)


def test_updates_keep_program_order():
    x, y = floats(40), floats(40)

    def program():
        a, b = tf.Variable(x), tf.Variable(y)

        @tf.function
        def shuffle(a, b):
            old = a.read_value()
            new = old * 2 + b
            seen = tf.reduce_sum(new) + tf.gather(a, [1, 2])
            a.assign(new)
            b.assign(old[::-1])
            a.assign_add(b)
            return old, seen, a.read_value()

        return [shuffle(*pair) for pair in [(a, b)] * 4 + [(a, a)] * 3 + [(b, a)]], a, b

    same_on_both(program)


def test_ops_of_the_host_cut_a_function():
    weights = tf.Variable(floats(8, 8))
    batches = floats(6, 4, 8)
    iterator = iter(tf.data.Dataset.from_tensor_slices(batches).map(lambda x: x + 1))

    @tf.function(input_signature=[tf.TensorSpec([None])])
    def step(scale):
        x = layers(tf.numpy_function(np.sort, [next(iterator)], tf.float32), weights)
        tf.debugging.assert_all_finite(x, "layers")
        return tf.cumsum(x) * scale

    got = []
    counts = stand_in.counted(lambda: got.extend(step([2.0]) for _ in batches), "replays")
    assert counts in (None, [5])
    with tf.device("CPU:0"):
        assert_close(got, [2 * tf.cumsum(layers(np.sort(x + 1), weights)) for x in batches])


def test_lists_reach_the_cpu_and_gradients():
    def program():
        x = tf.constant(np.linspace(0, 1, 15).reshape(5, 3), tf.float32)
        with tf.GradientTape() as tape:
            tape.watch(x)
            sums = tf.function(lambda x: tf.scan(lambda a, b: a * b + x[0], x))(x)
        handle = tf.raw_ops.TensorListFromTensor(tensor=sums, element_shape=[3])
        with tf.device("CPU:0"):
            options = {"element_shape": [3], "element_dtype": tf.float32}
            stacked = tf.raw_ops.TensorListStack(input_handle=handle, **options)
        return stacked, tape.gradient(sums, x)

    same_on_both(program)


def test_an_error_comes_in_its_turn():
    counter = tf.Variable(0.0)

    @tf.function(input_signature=[tf.TensorSpec([None, None])])
    def square(x):
        counter.assign_add(1)
        return x @ x

    with pytest.raises(tf.errors.InvalidArgumentError, match="MatMul"):
        square(tf.ones([2, 3]))
    assert counter == 1


def test_threads_share_a_function():
    weights, calls = tf.Variable(floats(8, 8)), tf.Variable(0.0)
    inputs, results = floats(4, 10, 4, 8), {}

    @tf.function
    def step(x):
        calls.assign_add(1, read_value=False)
        return layers(x, weights)

    def work(i):
        results[i] = [step(x) for x in inputs[i]]

    threads = [threading.Thread(target=work, args=[i]) for i in range(len(inputs))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert calls == 40
    with tf.device("CPU:0"):
        assert_close([tf.stack(results[i]) for i in range(4)], tf.unstack(layers(inputs, weights)))
