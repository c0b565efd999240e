import gc
import threading
import weakref

import numpy as np
import pytest

import tensorflow as tf

modes = pytest.mark.parametrize("mode", [lambda f: f, tf.function], ids=["eager", "traced"])


@modes
def test_py_function_runs_eagerly(mode):
    def shout(text, count):
        return text.numpy().upper() * int(count), 1.5

    text, number = mode(lambda x: tf.py_function(shout, [x, 2], [tf.string, tf.float64]))("a")
    assert (text.numpy(), number.numpy(), number.dtype) == (b"AA", 1.5, tf.float64)


@modes
def test_gradient_uses_each_runs_own_tape(mode):
    calls = []

    @tf.py_function(Tout=tf.float32)
    def power(x, n):
        calls.append(n)
        return x ** float(n)

    f = mode(power)
    x = tf.Variable(2.0)
    with tf.GradientTape() as tape:
        y = f(x, tf.constant(2)) + f(x, tf.constant(3))
    assert tape.gradient(y, x).numpy() == 2 * 2 + 3 * 4
    assert len(calls) == 2


def test_gradient_through_a_loop_and_a_branch():
    @tf.function
    def f(x):
        for _ in tf.range(2):
            if x > 0:
                x = tf.reshape(tf.py_function(tf.square, [x], tf.float32), [])
        return x

    x = tf.constant(3.0)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = f(x)
    assert tape.gradient(y, x).numpy() == 4 * 27


@modes
def test_composites(mode):
    spec = tf.IndexedSlicesSpec(dtype=tf.float32, indices_dtype=tf.int32)

    def double(rows):
        return tf.IndexedSlices(rows.values * 2, rows.indices)

    def f(x):
        return tf.py_function(double, [tf.IndexedSlices(x, tf.constant([4]))], spec).values

    assert mode(f)(tf.ones([1])).numpy().tolist() == [2]


@modes
def test_numpy_function(mode):
    @tf.numpy_function(Tout=[tf.float32, tf.string])
    def f(x):
        x += 1
        return x, b"zero\0"

    x = tf.ones([2])
    total, text = mode(f)(x)
    assert (total.numpy().tolist(), text.numpy()) == ([2, 2], b"zero\0")
    assert x.numpy().tolist() == [1, 1]


def test_only_stateful_calls_run_unused():
    calls = []

    @tf.function
    def f():
        assert isinstance(tf.numpy_function(calls.append, [1], []), tf.Operation)
        tf.numpy_function(calls.append, [2], [], stateful=False)

    f()
    f()
    assert calls == [1, 1]


@pytest.mark.parametrize("result", [1.0, [np.float32(1)] * 2, None])
def test_results_must_fit(result):
    with pytest.raises(tf.errors.InvalidArgumentError, match="Tout"):
        tf.function(lambda: tf.numpy_function(lambda: result, [], tf.float32))()


@modes
@pytest.mark.parametrize(
    ("raised", "expected"),
    [
        (ValueError, tf.errors.InvalidArgumentError),
        (StopIteration, tf.errors.OutOfRangeError),
        (NotImplementedError, tf.errors.UnimplementedError),
        (KeyError, tf.errors.UnknownError),
        (KeyboardInterrupt, KeyboardInterrupt),
    ],
)
def test_exceptions(mode, raised, expected):
    def fail():
        raise raised("mine")

    with pytest.raises(expected, match="mine") as caught:
        mode(lambda: tf.py_function(fail, [], []))()
    assert raised is KeyboardInterrupt or ", in fail" in str(caught.value)


def test_the_function_is_freed_with_its_graph():
    def double(x):
        return x * 2

    traced = tf.function(tf.py_function(double, Tout=tf.float32))
    assert traced(tf.ones([])).numpy() == 2
    reference = weakref.ref(double)
    del double, traced
    gc.collect()
    assert reference() is None


def test_threads():
    f = tf.function(lambda x: tf.numpy_function(np.negative, [x], tf.int32))
    found = {}

    def work(i):
        found[i] = sum(int(f(tf.constant(i))) for _ in range(50))

    threads = [threading.Thread(target=work, args=(i,)) for i in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found == {i: -50 * i for i in range(4)}


def test_a_graph_cannot_name_a_function():
    with pytest.raises(tf.errors.NotFoundError, match="only in the process"):
        tf.raw_ops.PyFunc(input=[], token="print", Tout=[])
