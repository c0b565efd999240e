"""An iterator that is restored goes on exactly as the one that was saved."""

import numpy as np
import pytest

import tensorflow as tf

Dataset = tf.data.Dataset


def lines(folder):
    (folder / "lines").write_text("".join(f"{i},{i * i}\n" for i in range(4)))
    return [str(folder / "lines")] * 2


def records(folder):
    path = str(folder / "records")
    tf.data.experimental.TFRecordWriter(path, "GZIP").write(tf.data.TextLineDataset(lines(folder)))
    return tf.data.TFRecordDataset([path, path], "GZIP", num_parallel_reads=2)


def loaded(folder):
    if not (folder / "saved").exists():
        Dataset.range(7).save(folder / "saved", shard_func=lambda x: x % 3)
    return Dataset.load(folder / "saved")


def through_python(x):
    return tf.numpy_function(lambda value: value * 2, [x], tf.int64)


def in_threes(key, window):
    return window.batch(3)


PIPELINES = {
    "strided": lambda _: Dataset.range(30).skip(2).shard(3, 1).take(6).enumerate(),
    "shuffled": lambda _: Dataset.range(5).shuffle(3, seed=1).repeat(3).batch(2),
    "joined": lambda _: Dataset.range(3).concatenate(Dataset.random(seed=2).take(3)),
    "threads": lambda _: Dataset.range(9).map(through_python, 3).prefetch(2),
    "interleaved": lambda _: Dataset.range(5).interleave(Dataset.range, 2, 2),
    "parallel": lambda _: Dataset.range(5).interleave(
        lambda n: Dataset.range(n).map(through_python), 3, 1, 2
    ),
    "windows": lambda _: Dataset.range(7).window(3, 2).shuffle(2, 1).flat_map(lambda w: w),
    "groups": lambda _: Dataset.range(11).group_by_window(lambda x: x % 2, in_threes, 4),
    "scanned": lambda _: Dataset.counter().take(9).map(lambda x: x // 2).unique(),
    "rebatched": lambda _: Dataset.range(9).batch(4).rebatch([1, 2]).padded_batch(2),
    "sampled": lambda _: Dataset.sample_from_datasets([Dataset.range(3)] * 2, seed=4),
    "cached": lambda _: Dataset.range(3).cache().repeat(2),
    "ragged": lambda _: Dataset.range(5).map(tf.range).ragged_batch(2).shuffle(3, 1),
    "text": lambda folder: tf.data.TextLineDataset(lines(folder)),
    "csv": lambda folder: tf.data.experimental.CsvDataset(lines(folder), [0, 0], header=True),
    "fixed": lambda folder: tf.data.FixedLengthRecordDataset(lines(folder), 4, 1, 3),
    "records": records,
    "loaded": loaded,
    "file cache": lambda folder: Dataset.range(3).cache(folder / "cache").repeat(2),
}


@pytest.mark.parametrize("name", PIPELINES)
def test_a_new_pipeline_resumes_at_every_position(name, tmp_path):
    iterator = PIPELINES[name](tmp_path).as_numpy_iterator()
    states, seen = [iterator.save()], []
    for element in iterator:
        seen.append(repr(element))
        states.append(iterator.save())
    states.append(iterator.save())
    assert len(seen) >= 3
    for position, state in enumerate(states):
        resumed = PIPELINES[name](tmp_path).as_numpy_iterator()
        resumed.restore(state)
        assert list(map(repr, resumed)) == seen[position:]


def test_a_checkpoint_holds_an_unseeded_shuffle_and_its_later_epochs(tmp_path):
    def start():
        return iter(Dataset.range(20).shuffle(8).repeat(3).prefetch(2))

    first, second = start(), start()
    next(first)
    path = tf.train.Checkpoint(iterator=first).save(str(tmp_path / "checkpoint"))
    tf.train.Checkpoint(iterator=second).restore(path).assert_consumed()
    np.testing.assert_array_equal(list(second), list(first))


def test_a_buffered_error_is_restored_in_its_place():
    def start():
        inverse = tf.numpy_function(lambda x: np.int64(6 // int(x - 1)), Tout=tf.int64)
        return Dataset.range(3).map(inverse).prefetch(3).as_numpy_iterator()

    first, second = start(), start()
    assert next(first) == -6
    second.restore(first.save())
    with pytest.raises(tf.errors.UnknownError, match="ZeroDivisionError"):
        next(second)
    assert list(second) == [6]


def test_the_position_of_another_pipeline_is_refused():
    iterator = Dataset.range(5).batch(1).as_numpy_iterator()
    next(iterator)
    with pytest.raises(tf.errors.FailedPreconditionError, match="different pipeline"):
        iterator.restore(Dataset.range(5).take(2).as_numpy_iterator().save())
    assert next(iterator) == [1]


@pytest.mark.parametrize(
    "buffered", [lambda d: d.shuffle(3), lambda d: d.cache(), lambda d: d.batch(3).unbatch()]
)
def test_buffered_elements_of_another_dtype_are_refused(buffered):
    first, second = (
        buffered(Dataset.range(5, output_type=tf.int32)).as_numpy_iterator() for _ in "ab"
    )
    next(first)
    # A TensorProto starts with its dtype, and then its shape.
    state = first.save().numpy().replace(b"\x08\x03\x12", b"\x08\x01\x12")
    with pytest.raises(tf.errors.InvalidArgumentError, match="a saved element"):
        second.restore(state)
    assert sorted(second) == [0, 1, 2, 3, 4]


def test_a_position_that_is_cut_short_is_refused():
    iterator = Dataset.range(5).shuffle(3).as_numpy_iterator()
    next(iterator)
    state = iterator.save().numpy()
    for length in range(len(state)):
        with pytest.raises(tf.errors.DataLossError):
            iterator.restore(state[:length])


def test_a_running_generator_cannot_be_saved():
    iterator = Dataset.from_generator(lambda: range(3), tf.int32).as_numpy_iterator()
    next(iterator)
    with pytest.raises(tf.errors.UnimplementedError, match="generator"):
        iterator.save()
