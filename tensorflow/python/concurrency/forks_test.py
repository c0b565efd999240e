"""A forked child computes right results, or is told what could not survive. It never hangs."""

import contextlib
import itertools
import multiprocessing
import os
import threading
import traceback

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing import new_process


def in_child(check):
    if (child := os.fork()) == 0:
        try:
            check()
        except BaseException:
            traceback.print_exc()
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0


@contextlib.contextmanager
def repeating(*steps):
    """Within the block, a thread for each step repeats it, having made it at least once."""
    stop, barrier = threading.Event(), threading.Barrier(len(steps) + 1)

    def repeat(step):
        step()
        barrier.wait()
        while not stop.is_set():
            step()

    threads = [threading.Thread(target=repeat, args=[step]) for step in steps]
    for thread in threads:
        thread.start()
    barrier.wait()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


@contextlib.contextmanager
def held_inside(work):
    """Within the block, a thread is inside work(hold), at its call of hold()."""
    entered, released = threading.Event(), threading.Event()
    parent = os.getpid()

    def hold():
        if os.getpid() == parent:
            entered.set()
            released.wait()
        return 0

    thread = threading.Thread(target=work, args=[hold])
    thread.start()
    entered.wait()
    try:
        yield
    finally:
        released.set()
        thread.join()


def refused(work):
    with pytest.raises(tf.errors.FailedPreconditionError, match="fork"):
        work()


def product_of(size):
    return float((tf.ones([size, size]) @ tf.ones([size, size]))[0, 0])


def after_pool_work():
    tf.config.threading.set_intra_op_parallelism_threads(3)
    assert product_of(300) == 300
    context, results = multiprocessing.get_context("fork"), multiprocessing.SimpleQueue()
    for size in (200, 300):
        process = context.Process(target=lambda size=size: results.put(product_of(size)))
        process.start()
        process.join()
        assert (process.exitcode, results.get()) == (0, size)
    with context.Pool(2) as pool:
        assert pool.map(product_of, [250, 260, 270]) == [250, 260, 270]


def among_threads_that_take_locks():
    total, ones = tf.Variable(tf.zeros([1 << 19])), tf.ones([1 << 19])
    weights = tf.Variable(tf.ones([256, 256]))
    table = tf.lookup.experimental.MutableHashTable(tf.int64, tf.int64, -1)
    keys, sizes = tf.range(1 << 16, dtype=tf.int64), itertools.count(1)
    layer = tf.function(lambda x: x @ weights + 1, [tf.TensorSpec([None, 256])])
    insert = tf.function(lambda: table.insert(keys, keys))

    def compile_and_pack():
        weights.assign(tf.ones([256, 256]))
        return layer(tf.ones([next(sizes) % 50 + 1, 256]))

    def check():
        assert np.ptp(total.assign_add(ones).numpy()) == 0
        assert int(table.lookup(keys[7])) == 7
        assert np.all(compile_and_pack().numpy() == 257)

    with repeating(lambda: total.assign_add(ones), insert, compile_and_pack):
        for _ in range(10):
            in_child(check)


def during_a_loop():
    going, started, total = tf.Variable(True), tf.Variable(False), tf.Variable(tf.zeros([1 << 18]))

    @tf.function
    def spin():
        while going:
            total.assign_add(tf.ones_like(total))
            started.assign(True)

    def check():
        going.assign(False)
        spin()
        assert np.ptp(total.numpy()) == 0

    thread = threading.Thread(target=spin)
    thread.start()
    while not started.numpy():
        pass
    for _ in range(5):
        in_child(check)
    going.assign(False)
    thread.join()


def during_a_trace():
    function = tf.function(lambda x, hold: x + 1 + hold(), autograph=False)
    with held_inside(lambda hold: function(tf.constant(1), hold)):
        in_child(lambda: np.testing.assert_equal(int(function(tf.constant(2), int)), 3))


def during_a_critical_section():
    section = tf.CriticalSection()
    with held_inside(section.execute):
        in_child(lambda: refused(lambda: section.execute(int)))
    assert section.execute(int) == 0


def while_a_thread_is_inside_an_iterator():
    iterators = []

    def take(hold):
        iterators.append(
            iter(tf.data.Dataset.from_generator(lambda: (hold() for _ in "ab"), tf.int32))
        )
        next(iterators[0])

    with held_inside(take):
        in_child(lambda: refused(lambda: next(iterators[0])))
    assert int(next(iterators[0])) == 0


def with_live_iterators():
    total, ones = tf.Variable(tf.zeros([1 << 17])), tf.ones([1 << 17])

    def note(x):
        total.assign_add(ones)
        return x

    dataset = tf.data.Dataset.counter().map(note, 2).prefetch(4)
    # Its workers look for a second element without end.
    busy, plain = iter(dataset.filter(lambda x: x < 1).prefetch(1)), iter(tf.data.Dataset.range(9))
    assert (int(next(busy)), int(next(plain))) == (0, 0)

    def check():
        refused(lambda: next(busy))
        assert int(next(plain)) == 1
        assert list(dataset.take(5).as_numpy_iterator()) == list(range(5))

    for _ in range(5):
        in_child(check)


def with_async_work():
    total, ones = tf.Variable(tf.zeros([1 << 17])), tf.ones([1 << 17])

    def add():
        with tf.experimental.async_scope():
            for _ in range(5):
                total.assign_add(ones)

    def check():
        add()
        assert np.ptp(total.numpy()) == 0

    with repeating(add, add):
        for _ in range(5):
            in_child(check)


@pytest.mark.parametrize(
    "program",
    [
        after_pool_work,
        among_threads_that_take_locks,
        during_a_loop,
        during_a_trace,
        during_a_critical_section,
        while_a_thread_is_inside_an_iterator,
        with_live_iterators,
        with_async_work,
    ],
)
def test_fork(program):
    assert new_process.run(program) == ""


def with_a_summary_writer(folder):
    writer = tf.summary.create_file_writer(folder, max_queue=7)
    evens = itertools.count(0, 2)

    def write(step):
        with writer.as_default():
            tf.summary.write("loss", 1.0, step=step)

    with repeating(lambda: write(next(evens))):
        for step in (1, 3, 5):
            in_child(lambda step=step: (write(step), writer.flush()))
    writer.close()
    print(next(evens))


def test_both_processes_write_each_of_their_summaries_once(tmp_path):
    end = int(new_process.run(with_a_summary_writer, str(tmp_path)))
    (path,) = tmp_path.iterdir()
    steps = [event.step for event in tf.compat.v1.train.summary_iterator(str(path))]
    assert sorted(steps[1:]) == sorted([*range(0, end, 2), 1, 3, 5])
