"""Datasets, iterators and optionals in traced functions, and functions in datasets."""

import collections

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.data import tracing
from tensorflow.python.data.experimental.ops.distribute import compute_batch_size

Dataset = tf.data.Dataset


def listed(dataset):
    return [np.asarray(x).tolist() for x in dataset.as_numpy_iterator()]


def test_a_loop_over_a_dataset_is_staged_and_shared_by_datasets_of_one_type():
    @tf.function
    def total(dataset):
        result = tf.constant(0, tf.int64)
        for index, x in enumerate(dataset):
            if index == 4:
                break
            result += x
        return result

    assert [int(total(Dataset.range(n))) for n in (0, 3, 99)] == [0, 3, 6]
    assert total.experimental_get_tracing_count() == 1


def test_an_iterator_argument_keeps_its_position():
    @tf.function
    def pair(iterator):
        return next(iterator), next(iterator, tf.constant(-1, tf.int64))

    iterator = iter(Dataset.range(3))
    assert np.array([pair(iterator), pair(iterator)]).tolist() == [[0, 1], [2, -1]]
    with pytest.raises(tf.errors.OutOfRangeError):
        pair(iterator)


def test_built_in_functions():
    @tf.function
    def use(a, b):
        sums = map(lambda x, y: x + y, a, abs(b))
        large = filter(lambda x: x > 5, sums)
        return large, zip(a, b), len(a), any(a.map(lambda x: x > 1)), all(a.map(lambda x: x > 1))

    large, pairs, *facts = use(Dataset.range(3), Dataset.range(-5, -9, -1))
    assert listed(large) == [7, 9]
    assert listed(pairs) == [[0, -5], [1, -6], [2, -7]]
    assert [fact.numpy() for fact in facts] == [3, True, False]


def test_an_optional_goes_round_a_loop():
    @tf.function
    def last(iterator):
        kept = tf.experimental.Optional.empty(iterator.element_spec)
        for x in iterator:
            kept = tf.experimental.Optional.from_value(x)
        return kept

    assert not last(iter(Dataset.range(0))).has_value()
    assert last(iter(Dataset.range(4))).get_value() == 3


def test_training_inside_a_loop_over_a_dataset():
    weight = tf.Variable(1.0)

    @tf.function
    def train(dataset):
        for x in dataset:
            with tf.GradientTape() as tape:
                loss = weight * x
            weight.assign_sub(tape.gradient(loss, weight))

    train(Dataset.from_tensor_slices([1.0, 2.0]))
    assert weight.numpy() == -2


def test_a_gradient_passes_through_a_loop_over_a_dataset():
    @tf.function
    def total(weight, dataset):
        result = 0.0
        for x in dataset:
            result += weight * x
        return result

    weight = tf.Variable(1.0)
    with tf.GradientTape() as tape:
        result = total(weight, Dataset.from_tensor_slices([1.0, 2.0]))
    assert tape.gradient(result, weight) == 3


def test_a_python_loop_over_a_traced_dataset_is_refused():
    with pytest.raises(ValueError, match="no end"):
        tf.function(lambda: list(Dataset.range(2)))()


def test_a_mapped_function_is_converted_and_sees_variables_change():
    offset = tf.Variable(0, dtype=tf.int64)
    Pair = collections.namedtuple("Pair", "x y")

    def shift(pair):
        if pair.x > 0:
            return pair.y + offset
        return -pair.y

    dataset = Dataset.range(3).map(lambda x: Pair(x, x + 1)).map(shift)
    assert listed(dataset) == [-1, 2, 3]
    offset.assign(10)
    assert listed(dataset) == [-1, 12, 13]


def test_a_saved_model_keeps_the_datasets_that_its_functions_use(tmp_path):
    model = tf.Module()
    model.scale = tf.Variable(2.0)
    rows = Dataset.from_tensor_slices([1.0, 2.0, 3.0]).shuffle(3).cache()
    model.rows = rows.map(lambda x: x * model.scale)
    model.unused = Dataset.from_generator(list, tf.int32)
    model.table = tf.data.experimental.index_table_from_dataset(Dataset.from_tensors("a"))
    model.total = tf.function(lambda: model.rows.reduce(0.0, tf.add), [])
    model.find = tf.function(lambda: model.table.lookup(tf.constant(["b", "a"])), [])
    tf.saved_model.save(model, tmp_path)
    loaded = tf.saved_model.load(tmp_path)
    assert loaded.total() == 12
    loaded.scale.assign(1)
    assert loaded.total() == 6
    assert loaded.find().numpy().tolist() == [-1, 0]


def test_debug_mode_runs_functions_eagerly(monkeypatch):
    monkeypatch.setattr(tracing, "_is_debugging", False)
    tf.data.experimental.enable_debug_mode()
    seen = []

    def note(x):
        if tf.executing_eagerly():
            seen.append(int(x))
        return {"x": x}

    dataset = Dataset.range(3).map(note, 2).map(lambda e: e["x"]).prefetch(2)
    assert listed(dataset) == seen == [0, 1, 2]


def test_an_out_of_range_error_in_a_function_does_not_pass_for_the_end():
    empty = iter(Dataset.range(0))
    with pytest.raises(tf.errors.InvalidArgumentError, match="OutOfRange"):
        list(Dataset.range(3).map(lambda _: empty.get_next()))


@pytest.mark.parametrize("initial", [None, [0.9, 0.1]])
def test_resampling_reaches_the_target(initial):
    labels = Dataset.range(8000).map(lambda x: tf.cast(x % 10 == 0, tf.int32))
    resample = tf.data.experimental.rejection_resample(lambda x: x, [0.5, 0.5], initial, seed=1)
    classes, values = np.array(listed(labels.apply(resample))).T
    np.testing.assert_array_equal(classes, values)
    assert len(classes) > 1000
    assert abs(classes.mean() - 0.5) < 0.06


def test_fingerprints_follow_stages_functions_and_data():
    def fingerprint(rows=(1, 2), factor=2, size=2, name=None):
        dataset = Dataset.from_tensor_slices(list(rows)).map(lambda x: x * factor, name=name)
        return int(dataset.batch(size).fingerprint())

    assert fingerprint() == fingerprint(name="doubled")
    changed = fingerprint(rows=(1, 3)), fingerprint(factor=3), fingerprint(size=3)
    assert len({fingerprint(), *changed}) == 4


def test_cardinalities_that_differ_from_tensorflow():
    endless = [Dataset.range(2).repeat()] * 2
    assert len(Dataset.choose_from_datasets(endless, Dataset.range(2))) == 2
    assert len(endless[0].skip(-1)) == 0


def test_extreme_sizes():
    largest = np.iinfo(np.int64).max
    assert listed(Dataset.range(largest - 2, largest - 1, largest)) == [largest - 2]
    unknown = Dataset.range(2).filter(lambda _: True)
    assert listed(unknown.shuffle(largest, 1).batch(largest).map(tf.sort)) == [[0, 1]]
    assert listed(unknown.window(largest, 5, largest).flat_map(lambda w: w)) == [0]
    assert listed(unknown.interleave(Dataset.range, largest, largest, 2).prefetch(largest)) == [0]
    with pytest.raises(tf.errors.InvalidArgumentError, match="stages"):
        for _ in range(5000):
            unknown = unknown.take(2)


def test_a_batch_grows_past_its_first_allocation():
    rows = Dataset.range(300).filter(lambda _: True).map(lambda x: tf.fill([1 << 15], x))
    (batch,) = rows.batch(1000)
    np.testing.assert_array_equal(batch[:, -1], np.arange(300))


def test_the_static_batch_size():
    sizes = [compute_batch_size(Dataset.range(9).batch(4, drops)) for drops in (True, False)]
    assert sizes == [4, -1]


def test_a_range_does_not_wrap():
    numbers = iter(tf.data.Dataset.range(254, 258, output_type=tf.uint8))
    assert [int(next(numbers)), int(next(numbers))] == [254, 255]
    with pytest.raises(tf.errors.InvalidArgumentError, match="256 is out of range for uint8"):
        next(numbers)


def test_repeated_calls_keep_iterators_apart():
    @tf.function
    def difference(first, scale, others):
        return {"value": next(first) * scale - next(others["second"])}

    small, large = iter(tf.data.Dataset.range(9)), iter(tf.data.Dataset.range(100, 109))
    two = tf.constant(2, tf.int64)
    calls = [(small, large), (small, large), (large, small), (large, small), (small, small)]
    found = [int(difference(a, two, {"second": b})["value"]) for a, b in calls + calls[:3]]
    assert found == [-100, -99, 202, 203, 3, -92, -91, 204]
    assert difference.experimental_get_tracing_count() == 1
    # Each is dropped at once, so the next may have its address, but another spec.
    take = tf.function(lambda iterator: next(iterator))
    for element in [1, (2, 3), {"a": 4}, 5.5] * 2:
        assert take(iter(tf.data.Dataset.from_tensors(element))) == element


def test_deterministic_is_taken_by_its_truth():
    dataset = tf.data.Dataset.range(3).map(lambda x: x, 2, deterministic="yes")
    assert list(dataset.as_numpy_iterator()) == [0, 1, 2]
