"""Functions in long-running programs: interrupted, shared by threads, and dropped."""

import concurrent.futures
import gc
import signal
import threading
import weakref

import numpy as np
import pytest

import tensorflow as tf


def power(x, count):
    result = tf.ones_like(x)
    for i in tf.range(count):
        if i % 2 == 0:
            result *= x
        else:
            result = x * result
    return result


def spin(x, started):
    while x == x:
        started.assign(True)
    return x


def spin_around_short_loops(x, started):
    while power(x, tf.constant(2)) > 0:
        started.assign(True)
    return x


@pytest.mark.parametrize("loop", [spin, spin_around_short_loops])
def test_ctrl_c_stops_a_running_loop(loop):
    started, function = tf.Variable(False), tf.function(loop)

    def interrupt():
        while not started.numpy():
            pass
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=interrupt, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            function(tf.constant(1.0), started)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert np.isnan(function(tf.constant(np.nan), started))


def test_threads_trace_run_and_differentiate_one_loop():
    function, calls = tf.function(power), tf.Variable(0)
    start = threading.Barrier(4)

    def derivatives(x, count):
        calls.assign_add(1)
        with tf.GradientTape() as outer:
            outer.watch(x)
            with tf.GradientTape() as inner:
                inner.watch(x)
                y = function(x, count)
            first = inner.gradient(y, x)
        return y, first, outer.gradient(first, x)

    ways = [derivatives, tf.function(derivatives)]

    def work(n):
        start.wait()
        for turn in range(40):
            x = np.arange(1.0, 2 + turn % 5)
            got = ways[(n + turn) % 2](tf.constant(x), tf.constant(n))
            want = [x**n, n * x ** (n - 1), n * (n - 1) * x ** (n - 2)]
            np.testing.assert_array_equal(got, want)

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(2, 6)))
    assert calls == 160
    assert function.experimental_get_tracing_count() == 5


class Model(tf.Module):
    def __init__(self):
        self.weight = None

    @tf.function
    def __call__(self, x, count):
        if self.weight is None:
            self.weight = tf.Variable(2.0)
        return power(x * self.weight, count)


def test_a_dropped_object_takes_its_traces_and_variables_with_it():
    model = Model()
    with tf.GradientTape() as tape:
        y = model(tf.constant(1.0), tf.constant(3))
    assert tape.gradient(y, model.weight) == 12
    trace = model.__call__.get_concrete_function(tf.constant(1.0), tf.constant(3))
    references = [weakref.ref(x) for x in (model, model.weight, trace)]
    del model, trace, tape
    gc.collect()
    assert [reference() for reference in references] == [None] * 3
