"""A program that ends with live threads does so silently, with status 0."""

import itertools
import sys
import threading
import time

import pytest

import tensorflow as tf
from tensorflow.python.testing import new_process

Dataset = tf.data.Dataset


def yielding(x):
    """Gives up the GIL in Python code that the core has called."""
    time.sleep(0.001)
    return x


def large_ops():
    x = tf.eye(300)
    return lambda: tf.strings.as_string((x @ x)[0])


def endless_loop(is_optimized=True):
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": not is_optimized})
    loop = tf.function(lambda x: tf.while_loop(lambda x: x[0] > 0, lambda x: [tf.sqrt(x)], [x]))
    trace = loop.get_concrete_function(tf.TensorSpec([1 << 16]))
    return lambda: trace(tf.ones([1 << 16]))


def python_function():
    return tf.function(lambda: tf.py_function(yielding, [1], tf.int32))


def tracing():
    return lambda: tf.function(yielding, autograph=False)(tf.constant(1))


def custom_gradient():
    x, identity = tf.Variable(1.0), tf.custom_gradient(lambda x: (x + 0, yielding))

    def differentiate():
        with tf.GradientTape() as tape:
            y = identity(x * 1)
        return tape.gradient(y, x)

    return differentiate


def generator():
    numbers = Dataset.from_generator(lambda: map(yielding, itertools.count()), tf.int64, [])
    return iter(
        numbers.map(lambda x: tf.numpy_function(yielding, [x], tf.int64), 2).prefetch(2)
    ).get_next


def endless_search():
    return iter(Dataset.counter().filter(lambda x: x < 0)).get_next


def queued_ops():
    x = tf.eye(300)

    def queue():
        with tf.experimental.async_scope():
            return [x @ x for _ in range(20)]

    return queue


STEPS = {
    "ops": large_ops,
    "loop": endless_loop,
    "interpreted_loop": lambda: endless_loop(is_optimized=False),
    "py_function": python_function,
    "trace": tracing,
    "gradient": custom_gradient,
    "generator": generator,
    "search": endless_search,
    "async": queued_ops,
}


class SlowEnd:
    """Lets the other threads ask for the GIL while the interpreter is being torn down."""

    def __del__(self, sleep=time.sleep):
        sleep(0.05)


def end_among_daemons(name):
    step, barrier = STEPS[name](), threading.Barrier(4)
    if "loop" not in name and name != "search":
        step()

    def repeat():
        barrier.wait()
        while True:
            step()

    for _ in range(3):
        threading.Thread(target=repeat, daemon=True).start()
    barrier.wait()
    # It takes the GIL back only after the others have given it up.
    for _ in range(20):
        yielding(None)
    sys.last = SlowEnd()
    print("end")


@pytest.mark.parametrize("name", STEPS)
def test_exit_with_daemon_threads(name):
    assert new_process.run(end_among_daemons, name) == "end\n"


def end_with_a_long_queue():
    tf.config.experimental.set_synchronous_execution(False)
    x = tf.eye(2048)
    for _ in range(20_000):
        x = tf.raw_ops.MatMul(a=x, b=x)  # The operator would wait, to learn the rank.
    print("end")


def test_exit_drops_the_ops_that_have_not_started():
    assert new_process.run(end_with_a_long_queue) == "end\n"
