"""Ctrl-C raises KeyboardInterrupt in work without an end, and the process works afterwards."""

import contextlib
import itertools
import os
import select
import signal
import sys
import threading
import time

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing import new_process

Dataset = tf.data.Dataset


def announce():
    print("ready", flush=True)


def announce_once_inside_a_call():
    def place():
        frame = sys._current_frames()[threading.main_thread().ident]
        return frame, frame.f_lasti

    def watch():
        places = [None]
        while places[-5:] != places[-1:] * 5:
            time.sleep(0.01)
            places.append(place())
        announce()

    threading.Thread(target=watch).start()


def traced(function, *arguments):
    trace = tf.function(function).get_concrete_function(*arguments)
    return lambda: trace(*arguments)


def endless_loop(size=1):
    return traced(
        lambda x: tf.while_loop(lambda x: x[0] > 0, lambda x: [tf.sqrt(x)], [x])[0], tf.ones([size])
    )


def never():
    return Dataset.range(2).repeat().filter(lambda x: x < 0)


def taking(dataset):
    return iter(dataset).get_next


def long_chain(_):
    def chain(x):
        for _ in range(5000):
            x = x @ x
        return x

    return traced(chain, tf.eye(1536))


def stuck_generator(_):
    def generate():
        yield threading.Event().wait()

    return taking(Dataset.from_generator(generate, tf.bool).prefetch(1))


def silent_pipe(folder):
    os.mkfifo(path := os.path.join(folder, "pipe"))
    os.open(path, os.O_RDWR)
    return taking(tf.data.TextLineDataset(path))


def taken_section(_):
    mutex, locks = tf.raw_ops.MutexV2(), []
    thread = threading.Thread(target=lambda: locks.append(tf.raw_ops.MutexLock(mutex=mutex)))
    thread.start()
    thread.join()
    return lambda: locks.append(tf.raw_ops.MutexLock(mutex=mutex))


def queued(work):
    def wait():
        with tf.experimental.async_scope():
            work()

    return wait


# Each makes the call that never returns, given a folder.
CALLS = {
    "small_loop": lambda _: endless_loop(),
    "large_loop": lambda _: endless_loop(1 << 17),
    "chain": long_chain,
    "filter": lambda _: taking(never()),
    "prefetch": lambda _: taking(
        never().map(lambda x: tf.py_function(abs, [x], tf.int64)).prefetch(1)
    ),
    "reduce": lambda _: traced(lambda: Dataset.counter().reduce(0, lambda total, _: total + 1)),
    "generator": stuck_generator,
    "pipe": silent_pipe,
    "mutex": taken_section,
    "async": lambda _: queued(endless_loop()),
}


@contextlib.contextmanager
def interrupted():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        yield
    assert int(tf.function(lambda: Dataset.range(5).reduce(np.int64(0), tf.add))()) == 10
    assert float((tf.ones([300, 300]) @ tf.ones([300, 300]))[0, 0]) == 300


def inside_a_call(name, folder):
    call = CALLS[name](folder)
    with interrupted():
        announce_once_inside_a_call()
        call()


def among_eager_ops():
    x = tf.eye(256)
    with interrupted():
        announce()
        while True:
            x = x @ x
    np.testing.assert_array_equal(x, np.eye(256))


def in_fit():
    import keras

    model = keras.Sequential([keras.Input([1]), keras.layers.Dense(1)])
    model.compile(keras.optimizers.SGD(0.1), "mse")
    pairs = Dataset.from_tensors(([[1.0], [-1.0]], [[3.0], [-1.0]])).repeat().prefetch(2)
    steps = itertools.count()
    hook = keras.callbacks.LambdaCallback(
        on_train_batch_end=lambda batch, logs: next(steps) == 3 and announce()
    )
    with interrupted():
        model.fit(pairs, steps_per_epoch=10**9, callbacks=[hook], shuffle=False, verbose=0)
    model.fit(pairs, steps_per_epoch=100, shuffle=False, verbose=0)
    np.testing.assert_allclose(model(tf.constant([[2.0]])), [[5]], rtol=1e-4)


def interrupt(program, *arguments):
    with new_process.started(program, *arguments) as process:
        assert select.select([process.stdout], [], [], new_process.PATIENCE)[0]
        assert process.stdout.readline() == "ready\n", new_process.ending(process)
        process.send_signal(signal.SIGINT)
        return new_process.ending(process)


@pytest.mark.parametrize("name", CALLS)
def test_ctrl_c_ends_a_call(name, tmp_path):
    assert interrupt(inside_a_call, name, str(tmp_path)) == ""


@pytest.mark.parametrize("program", [among_eager_ops, in_fit])
def test_ctrl_c_ends_a_python_loop(program):
    assert interrupt(program) == ""
