"""Loops over tiny tensors run as small programs, which keep the bits that eager mode gives."""

import signal
import threading

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.bindings import _core

# Each takes two tensors of one shape and the number of the turn.
OPERATIONS = [
    lambda x, y, t: tf.tanh(x * 0.99 + 0.01),
    lambda x, y, t: x * 0.5 - y * 0.25,
    lambda x, y, t: tf.where(x > y, x, y * 0.5),
    lambda x, y, t: tf.sigmoid(x) / (1 + tf.cast(t, x.dtype)),
    lambda x, y, t: tf.nn.leaky_relu(x, 0.1),
    lambda x, y, t: y,
    lambda x, y, t: tf.sin(x) + tf.cos(y),
    lambda x, y, t: tf.ones_like(x),
    lambda x, y, t: x + tf.cast(t % 3, x.dtype),
    lambda x, y, t: x / (1 + tf.reduce_sum(y * y)),
    lambda x, y, t: x - tf.reduce_mean(y) * tf.reduce_max(tf.tanh(x)),
    lambda x, y, t: x - tf.reduce_min(y, -1, keepdims=True) if x.ndim else x,
    lambda x, y, t: tf.cast(tf.reduce_any(x > y), x.dtype) - x,
    lambda x, y, t: tf.reshape(tf.reshape(x, [-1])[::-1], x.shape) - y * 0.5,
    lambda x, y, t: tf.concat([x[1:], y[:1]], 0) if x.ndim else x,
    lambda x, y, t: tf.stack([row * 0.5 for row in tf.unstack(x)]) if x.ndim else x,
    lambda x, y, t: y * 0.5 + x[t % x.shape[0]] * 0.5 if x.ndim else x,
    lambda x, y, t: tf.nn.softmax(x) if x.ndim else x,
    lambda x, y, t: tf.cast(tf.cast(x, tf.float16) * 0.5, x.dtype),
    lambda x, y, t: tf.cond(t > 4, lambda: x * 0.5, lambda: tf.tanh(y)),
    lambda x, y, t: tf.cond(tf.reduce_sum(x) > 0, lambda: x - tf.reduce_sum(y), lambda: x),
]


def random_loop(seed):
    random = np.random.default_rng(seed)
    shape = [(), (1,), (4,), (7,), (8,), (21,), (2, 3), (5, 9)][random.integers(8)]
    dtype = [tf.float32, tf.float32, tf.float64][random.integers(3)]
    # The first few have machine code, so that some loops are nothing else.
    chosen = random.integers(len(OPERATIONS) if seed % 3 else 6, size=random.integers(1, 6))
    scale = tf.Variable(random.uniform(0.5, 1, shape), dtype=dtype)
    limit = int(random.integers(30))

    def turn(t, x, y):
        for index in chosen:
            x, y = OPERATIONS[index](x, y, t), x
        return t + 1, x * scale if seed % 2 else x, y

    def condition(t, x, y):
        return t < 25 if seed % 5 else tf.reduce_sum(tf.abs(x - y)) > 0.1

    def run(x, y):
        return tf.while_loop(condition, turn, (tf.constant(0), x, y), maximum_iterations=limit)

    return run, [tf.constant(random.normal(size=shape), dtype) for _ in range(2)]


@pytest.fixture(params=_core.simd_targets())
def target(request):
    _core.force_simd_target(request.param)
    yield
    _core.force_simd_target("")


@pytest.mark.parametrize("seed", range(90))
def test_random_loops(seed, target):
    run, inputs = random_loop(seed)
    compiled = tf.function(run, autograph=False)
    for got, want in zip(compiled(*inputs), run(*inputs), strict=True):
        np.testing.assert_array_equal(got, want, strict=True)
    assert " = StatelessWhile" not in compiled.experimental_get_plan(*inputs)


@pytest.mark.parametrize("turns", [0, 1, 7, 8, 9, 1000, 600_001])
def test_every_turn_is_made_once(turns, target):
    @tf.function
    def count(x, turns):
        for _ in tf.range(turns):
            x += 1
        return x

    arguments = tf.range(3.0), tf.constant(turns)
    np.testing.assert_array_equal(count(*arguments), np.arange(3) + turns)
    assert "_SmallStatelessWhile" in count.experimental_get_plan(*arguments)


@pytest.mark.parametrize("function", [tf.sin, tf.cos, tf.tan])
@pytest.mark.parametrize("last", [3.0, 4e4, 1e30, np.inf, np.nan])
def test_circular_functions_of_any_argument(function, last):
    def run(x):
        total = tf.zeros_like(x)
        for _ in tf.range(40):
            total += function(x)
            x *= 1.01
        return total

    x = tf.constant([0.0, -1.0, last])
    np.testing.assert_array_equal(tf.function(run)(x), run(x))


@pytest.mark.parametrize("flips", [(False, False), (True, False), (False, True), (True, True)])
@pytest.mark.parametrize("sizes", [(1, 4), (2, 3), (4, 4), (5, 6)])
def test_matrix_products(sizes, flips, target):
    random = np.random.default_rng(0)
    x, w = random.normal(size=sizes), random.normal(size=(sizes[1],) * 2) / 4

    @tf.function
    def run(x, w):
        for _ in tf.range(21):
            x = tf.matmul(tf.transpose(x) if flips[0] else x, w, *flips) * 0.5 + 1
        return x

    got = run(x.astype(np.float32), w.astype(np.float32))
    for _ in range(21):
        x = x @ (w.T if flips[1] else w) * 0.5 + 1
    np.testing.assert_allclose(got, x, atol=1e-5)


@pytest.mark.parametrize("dtype", [tf.int32, tf.int64])
def test_branches_on_integers(dtype):
    @tf.function
    def collatz(n):
        steps = 0
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            steps += 1
        return steps

    assert collatz(tf.constant(27, dtype)) == 111


def test_only_turns_and_branches_that_take_place_can_fail():
    @tf.function
    def divide(n, last):
        total = 0
        while n > last:
            total += 60 // n
            total += 6 // (n - 2) if n != 2 else 0
            n -= 1
        return total

    assert divide(tf.constant(3), tf.constant(0)) == 20 + 6 + 30 + 60 - 6
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"FloorDiv.*zero"):
        divide(tf.constant(3), tf.constant(-1))


def test_a_loop_sees_what_another_thread_writes():
    flag = tf.Variable(0)

    @tf.function
    def wait(x):
        while flag < 1:
            x += 1
        return x

    wait.get_concrete_function(tf.constant(0.0))
    timer = threading.Timer(0.05, flag.assign, [1])
    timer.start()
    assert wait(tf.constant(0.0)) >= 0
    timer.join()


@pytest.mark.parametrize(
    ("shape", "turns", "step"), [([4], 2**31 - 1, "_Small"), ([2048, 1024], 9000, "_Scan")]
)
def test_a_signal_stops_a_long_loop(shape, turns, step):
    finished = tf.Variable(0.0)

    @tf.function
    def run(x):
        for _ in tf.range(turns):
            x = tf.tanh(x + 1)
        finished.assign(tf.reduce_max(x))

    x = tf.zeros(shape)
    assert step in run.experimental_get_plan(x)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            run(x)
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert finished.numpy() == 0


def test_scans_of_tiny_rows():
    x = np.random.default_rng(0).normal(size=(700, 3)).astype(np.float32)
    sums = tf.function(lambda x: tf.scan(tf.add, x))
    np.testing.assert_array_equal(sums(x), np.cumsum(x, 0))
    assert "_Scan" in sums.experimental_get_plan(x)
