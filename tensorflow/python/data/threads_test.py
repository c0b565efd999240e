"""Pipelines that use other threads: order, errors, and how they end."""

import gc
import itertools
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import tensorflow as tf

Dataset = tf.data.Dataset
PATIENCE = 30


def workers():
    count = 0
    for task in Path("/proc/self/task").iterdir():
        try:
            count += (task / "comm").read_text() == "tf_data\n"
        except OSError:
            continue
    return count


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.005)
    return condition()


def python_map(function):
    return lambda x: tf.numpy_function(lambda value: (function(value), value)[1], [x], tf.int64)


def endless():
    return Dataset.from_generator(itertools.count, tf.int64, [])


@pytest.mark.parametrize("stage", ["map", "interleave"])
def test_parallel_calls_overlap_and_keep_their_order(stage):
    barrier = threading.Barrier(3, timeout=PATIENCE)
    meet = python_map(lambda _: barrier.wait())
    source = Dataset.range(6)
    if stage == "map":
        dataset = source.map(meet, 3)
    else:
        dataset = source.interleave(lambda x: Dataset.from_tensors(x).map(meet), 3, 1, 3)
    assert list(dataset.as_numpy_iterator()) == list(range(6))


@pytest.mark.parametrize("stage", ["map", "interleave", "options"])
def test_a_slow_element_is_overtaken_when_order_is_waived(stage):
    released = threading.Event()
    stall = python_map(lambda x: x or released.wait(PATIENCE))
    source = Dataset.range(2)
    if stage == "interleave":
        dataset = source.interleave(lambda x: Dataset.from_tensors(x).map(stall), 2, 1, 2, False)
    elif stage == "map":
        dataset = source.map(stall, 2, deterministic=False)
    else:
        options = tf.data.Options()
        options.deterministic = False
        dataset = source.with_options(options).map(stall, 2)
    iterator = dataset.as_numpy_iterator()
    assert next(iterator) == 1
    released.set()
    assert list(iterator) == [0]


def test_slow_native_work_moves_to_threads_and_cheap_work_does_not():
    assert eventually(lambda: workers() == 0)
    cheap = iter(Dataset.range(500).map(lambda x: x + 1, 2).prefetch(2))
    assert [int(next(cheap)) for _ in range(400)] == list(range(1, 401))
    assert workers() == 0
    slow = Dataset.range(99).map(lambda x: tf.reduce_max(tf.sort(tf.range(9999 + x))), 2)
    iterator = slow.as_numpy_iterator()
    assert [next(iterator) for _ in range(30)] == list(range(9998, 10028))
    assert workers() == 2


def test_prefetch_runs_ahead_by_its_size_and_no_more():
    made = []
    iterator = iter(Dataset.range(99).map(python_map(made.append)).prefetch(3))
    next(iterator)
    assert eventually(lambda: len(made) == 4)
    time.sleep(0.05)
    assert len(made) == 4


def test_errors_arrive_in_the_places_of_their_elements():
    dataset = Dataset.range(40).map(python_map(lambda x: 1 // (int(x) % 7)), 4).prefetch(9)
    iterator, seen = dataset.as_numpy_iterator(), []
    for _ in range(40):
        try:
            seen.append(next(iterator))
        except tf.errors.UnknownError:
            seen.append(None)
    assert seen == [i if i % 7 else None for i in range(40)]
    assert list(dataset.ignore_errors().as_numpy_iterator()) == [i for i in range(40) if i % 7]


def test_seeded_random_ops_do_not_depend_on_the_threads():
    def draw(calls):
        tf.random.set_seed(1)
        noise = Dataset.range(40).map(lambda _: tf.random.normal([20000])[0], calls)
        return list(noise.as_numpy_iterator())

    try:
        assert draw(4) == draw(None)
    finally:
        tf.random.set_seed(None)


def test_threads_can_share_an_iterator():
    iterator, seen = Dataset.range(2000).map(python_map(int), 2).as_numpy_iterator(), []
    threads = [threading.Thread(target=lambda: [seen.append(x) for x in iterator]) for _ in "abc"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(seen) == list(range(2000))


def test_dropping_an_iterator_stops_its_threads_and_closes_its_generator():
    closed = threading.Event()

    def generate():
        try:
            yield from itertools.count()
        finally:
            closed.set()

    source = Dataset.from_generator(generate, tf.int64, [])
    nested = source.interleave(lambda _: endless().prefetch(2), 2, 1, 2)
    # After its first elements, this looks for another without end.
    iterator = iter(nested.map(python_map(int), 2).filter(lambda x: x < 1).prefetch(5))
    next(iterator)
    assert workers() > 0
    del iterator
    assert closed.wait(PATIENCE)
    assert eventually(lambda: workers() == 0)


def test_a_worker_may_drop_its_own_iterator():
    box, proceed = [], threading.Event()

    def generate():
        yield 0
        proceed.wait(PATIENCE)
        box.clear()
        gc.collect()
        yield from itertools.count()

    box.append(iter(Dataset.from_generator(generate, tf.int64).prefetch(2)))
    next(box[0])
    proceed.set()
    assert eventually(lambda: workers() == 0)


def run(script):
    prelude = (
        "import itertools, os, signal, threading, time, tensorflow as tf\n"
        "D = tf.data.Dataset\n"
        "busy = D.from_generator(itertools.count, tf.int64, []).filter(lambda x: x < 1)\n"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", prelude + script]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, env=environment)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def test_exit_with_live_iterators():
    script = """
def stuck():
    yield 0
    threading.Event().wait()
live = [iter(d.prefetch(2)) for d in (busy, D.from_generator(stuck, tf.int64))]
print([int(next(i)) for i in live] == [0, 0])
"""
    assert run(script) == ["True"]


def test_exit_while_a_generator_wakes():
    script = """
import sys
gate = threading.Lock()
gate.acquire()
def late():
    yield 0
    gate.acquire()
class Last:
    def __del__(self, release=gate.release, sleep=time.sleep):
        release()
        sleep(0.2)
sys.last = Last()
live = iter(D.from_generator(late, tf.int64).prefetch(2))
print(int(next(live)))
"""
    assert run(script) == ["0"]


def test_fork_with_a_live_iterator():
    script = """
import warnings; warnings.simplefilter("ignore")
dataset = busy.map(lambda x: x + 7).prefetch(2)
live = iter(dataset)
next(live)
if os.fork() == 0:
    try:
        next(live)
    except tf.errors.FailedPreconditionError:
        del live
        print(int(next(iter(dataset))), flush=True)
    raise SystemExit
print(os.wait()[1])
"""
    assert run(script) == ["7", "0"]


def test_an_interrupt_ends_any_wait():
    script = """
signal.signal(signal.SIGINT, signal.default_int_handler)
never = D.range(2).repeat().filter(lambda x: x < 0)
for wait in (
    lambda: list(never.ignore_errors()),
    lambda: list(busy.prefetch(1)),
    lambda: never.reduce(0, lambda state, _: state),
    lambda: tf.function(lambda: next(iter(never)))(),
):
    try:
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        wait()
    except KeyboardInterrupt:
        print("stopped")
"""
    assert run(script) == ["stopped"] * 4


def test_a_worker_that_never_waits_for_its_input_stops_too():
    def is_first(x):
        time.sleep(0.001)
        return x < 1

    ready = Dataset.counter().map(python_map(int), 2).prefetch(100)
    iterator = iter(
        ready.filter(lambda x: tf.reshape(tf.numpy_function(is_first, [x], tf.bool), [])).prefetch(
            2
        )
    )
    next(iterator)
    assert workers() > 0
    del iterator
    assert eventually(lambda: workers() == 0)
