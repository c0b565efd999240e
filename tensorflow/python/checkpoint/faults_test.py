import concurrent.futures
import contextlib
import os
import resource
import signal
import time

import numpy as np
import pytest

import tensorflow as tf

LARGE = 5_000_000


def state(number, size=3):
    table = tf.lookup.experimental.MutableHashTable(tf.int64, tf.int64, -1)
    table.insert(np.array([0]), np.array([number]))
    return tf.train.Checkpoint(
        a=tf.Variable(tf.fill([size], number)), table=table, z=tf.Variable([str(number)])
    )


def numbers_in(checkpoint):
    ends = tf.reduce_min(checkpoint.a), tf.reduce_max(checkpoint.a), checkpoint.z.numpy()[0]
    return {int(value) for value in (*ends, checkpoint.table.export()[1][0])}


@contextlib.contextmanager
def disk_of(size):
    """Python ignores the signal that comes with this limit, so writes fail as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("suffix", [".index", ".data-00000-of-00001"])
def test_damage_anywhere_names_the_file_and_changes_nothing(suffix, tmp_path):
    prefix, target = state(1).write(tmp_path / "c"), state(2)
    path = tmp_path / f"c{suffix}"
    whole = path.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x41]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(tf.errors.DataLossError, match=f"c{suffix}"):
                target.read(prefix).expect_partial()
    assert numbers_in(target) == {2}


def test_damage_at_the_end_of_a_large_variable_changes_nothing(tmp_path):
    prefix = tf.train.Checkpoint(a=tf.Variable(tf.ones([LARGE]))).write(tmp_path / "c")
    with open(f"{prefix}.data-00000-of-00001", "r+b") as file:
        file.seek(4 * LARGE - 1)
        file.write(b"\1")
    target = tf.train.Checkpoint(a=tf.Variable(tf.zeros([LARGE])))
    with pytest.raises(tf.errors.DataLossError, match="checksum"):
        target.read(prefix)
    assert float(tf.reduce_max(target.a)) == 0


@pytest.mark.parametrize("last", [[1, 2], [1.0]])
def test_a_variable_that_does_not_fit_changes_nothing(last, tmp_path):
    prefix = tf.train.Checkpoint(a=tf.Variable(1), z=tf.Variable(last)).write(tmp_path / "c")
    target = tf.train.Checkpoint(a=tf.Variable(0), z=tf.Variable([0]))
    with pytest.raises((ValueError, tf.errors.InvalidArgumentError), match="z/.ATTRIBUTES"):
        target.read(prefix)
    assert int(target.a) == 0


def test_no_second_copy_is_held(tmp_path):
    checkpoint = tf.train.Checkpoint(a=tf.Variable(tf.ones([2 * LARGE])))
    tf.config.experimental.reset_memory_stats("CPU:0")
    checkpoint.read(checkpoint.write(tmp_path / "c"))
    memory = tf.config.experimental.get_memory_info("CPU:0")
    assert memory["peak"] - memory["current"] < LARGE


@pytest.mark.parametrize("room", [0, 100, 2000])
def test_a_full_disk_leaves_the_previous_checkpoint(room, tmp_path):
    source, target = state(1, 1000), state(0, 1000)
    manager = tf.train.CheckpointManager(source, tmp_path, 1)
    manager.save(1)
    files = tf.io.gfile.listdir(tmp_path)
    source.a.assign(tf.fill([1000], 2))
    for number in (1, 2):
        with pytest.raises(tf.errors.ResourceExhaustedError), disk_of(room):
            manager.save(number)
    target.restore(tf.train.latest_checkpoint(tmp_path)).assert_consumed()
    assert (numbers_in(target), tf.io.gfile.listdir(tmp_path)) == ({1}, files)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("overwrites", [False, True])
def test_a_killed_process_leaves_a_whole_checkpoint(overwrites, tmp_path):
    def save(number):
        manager = tf.train.CheckpointManager(state(number, 10_000), tmp_path, 1)
        manager.save(0 if overwrites else number)

    save(0)
    for delay in np.random.default_rng(0).uniform(0.005, 0.04, 15):
        if not (child := os.fork()):
            try:
                for number in range(1, 10_000):
                    save(number)
            finally:
                os._exit(1)
        time.sleep(delay)
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
        target = state(-1, 10_000)
        target.restore(tf.train.latest_checkpoint(tmp_path)).assert_consumed()
        assert len(numbers_in(target) - {-1}) == 1


def test_writers_of_one_prefix_take_turns(tmp_path):
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: state(number).write(tmp_path / "c"), range(20)))
    target = state(-1)
    target.read(tmp_path / "c")
    assert len(numbers_in(target) - {-1}) == 1
    assert tf.io.gfile.listdir(tmp_path) == ["c.data-00000-of-00001", "c.index"]


def test_a_save_in_shards_leaves_a_neighbouring_folder(tmp_path):
    (tmp_path / "c_temp").mkdir()
    (tmp_path / "c_temp" / "notes.txt").write_text("kept")
    policy = tf.train.experimental.MaxShardSizePolicy(4)
    state(1).write(
        tmp_path / "c", tf.train.CheckpointOptions(experimental_sharding_callback=policy)
    )
    assert [path.name for path in tmp_path.glob("*/*")] == ["notes.txt"]


def test_a_manager_keeps_a_checkpoint_that_was_listed_under_another_spelling(tmp_path):
    for number in (1, 2):
        prefix = tf.train.CheckpointManager(state(number), tmp_path, 1, None, "./c").save()
    restored = state(0)
    restored.restore(prefix)
    assert numbers_in(restored) == {2}


def test_a_child_with_an_empty_name_hides_no_other(tmp_path):
    def holding(inner, outer):
        module = tf.Module()
        module.items = {"": {"a": tf.Variable(inner)}, "a": tf.Variable(outer)}
        return module.items

    restored = holding(0, 0)
    tf.train.Checkpoint(restored).read(tf.train.Checkpoint(holding(1, 2)).write(tmp_path / "c"))
    assert (restored[""]["a"], restored["a"]) == (1, 2)
