"""What recorded calls cannot check: where upstream is wrong, and random shapes against lists."""

import sys

import numpy as np
import pytest

import tensorflow as tf


def random_rows(generator, depth):
    count = generator.integers(0, 5)
    if depth == 0:
        return generator.integers(0, 100, count).tolist()
    return [random_rows(generator, depth - 1) for _ in range(count + (depth == 2))]


@pytest.mark.parametrize("seed", range(10))
def test_slices_agree_with_lists(seed):
    generator = np.random.default_rng(seed)
    rows = random_rows(generator, 2)
    ragged = tf.ragged.constant(rows, tf.int32, ragged_rank=2)
    for _ in range(20):
        bounds = [generator.choice([None, *range(-6, 6)], 2) for _ in range(3)]
        a, b, c = (slice(*each, generator.choice([None, -2, -1, 1, 3])) for each in bounds)
        assert ragged[a, b, c].to_list() == [[row[c] for row in plane[b]] for plane in rows[a]]


def test_variance_does_not_cancel():
    rows = [[10001.0, 10002.0, 10003.0], [5000.5, 5001.0]]
    got = tf.math.reduce_variance(tf.ragged.constant(rows), axis=1)
    np.testing.assert_allclose(got, [np.var(row) for row in rows], rtol=1e-6)


def test_running_sums_keep_rows_apart():
    ragged = tf.ragged.constant([[1e30, np.inf], [1.0, 2.0, 3.0]])
    assert tf.cumsum(ragged, axis=1).to_list()[1] == [1, 3, 6]


def test_mean_of_many_halves():
    ragged = tf.RaggedTensor.from_row_lengths(tf.fill([5000], np.float16(30)), [5000])
    assert tf.reduce_mean(ragged, axis=1).numpy().tolist() == [30]


def test_log_softmax_is_by_rows():
    got = tf.nn.log_softmax(tf.ragged.constant([[0.0, 0.0], [7.0]]))
    np.testing.assert_allclose(got.flat_values, np.log([0.5, 0.5, 1]))


def test_shapes_that_upstream_refuses_or_mistakes():
    ragged = tf.ragged.constant([[[1.0, 2.0]], [[3.0, 4.0]]], ragged_rank=1)
    assert tf.reduce_sum(ragged, keepdims=True).shape == [1, 1, 1]
    assert tf.matmul(ragged, [[1.0], [10.0]]).to_list() == [[[21]], [[43]]]
    assert (tf.ragged.constant([[1, 2], [3, 4]]) + np.int32([10, 20])).to_list() == [
        [11, 22],
        [13, 24],
    ]


def test_gradient_of_padding():
    padding = tf.constant(0.0)
    with tf.GradientTape() as tape:
        tape.watch(padding)
        dense = tf.ragged.constant([[1.0, 2.0], [], [3.0]]).to_tensor(padding)
    assert tape.gradient(dense, padding) == 3


def test_staged_loop_over_rows():
    @tf.function(input_signature=[tf.RaggedTensorSpec([None, None], tf.int32)])
    def total(ragged):
        result = 0
        for row in ragged:
            result += tf.reduce_sum(row) * tf.size(row)
        return result

    assert total(tf.ragged.constant([[1, 2], [], [3]])) == 9


def test_shapes_cross_functions():
    shape = tf.function(tf.shape)(tf.ragged.constant([[1, 2], []]))
    assert shape.static_lengths() == [2, (2, 0)]
    same = tf.experimental.DynamicRaggedShape.from_lengths([2, (2, 0)])
    assert tf.ones(same).to_list() == tf.ones(shape).to_list() == [[1, 1], []]


def test_datasets_hold_ragged_rows(tmp_path):
    rows = [[[1], [2, 3]], [], [[4]]]
    dataset = tf.data.Dataset.from_tensor_slices(tf.ragged.constant(rows))
    assert [each.to_list() for each in dataset.batch(2)] == [rows[:2], rows[2:]]
    iterator = iter(dataset.shuffle(3, seed=1))
    first = next(iterator).to_list()
    path = tf.train.Checkpoint(iterator=iterator).save(str(tmp_path / "rows"))
    restored = iter(dataset.shuffle(3, seed=1))
    tf.train.Checkpoint(iterator=restored).restore(path)
    assert sorted([first, *(each.to_list() for each in restored)]) == sorted(rows)


def test_vectorized_map_refuses_ragged_rows():
    with pytest.raises(NotImplementedError, match="map_fn"):
        tf.vectorized_map(tf.reduce_sum, tf.ragged.constant([[1, 2], [3]]))


def test_printing(capsys):
    tf.function(lambda x: tf.print("got", x, output_stream=sys.stdout))(tf.ragged.range([8, 1]))
    assert capsys.readouterr().out == "got [[0, 1, 2, ..., 5, 6, 7], [0]]\n"


def test_a_mean_of_integers_does_not_overflow():
    assert tf.reduce_mean(tf.ragged.constant([[2**30] * 3]), 1).numpy() == [2**30]
    assert tf.reduce_mean(tf.ragged.constant([[200, 200]], tf.uint8)).numpy() == 200


def test_softmax_of_a_long_row_in_half_precision():
    row = tf.RaggedTensor.from_row_lengths(tf.zeros([2**17], tf.float16), [2**17])
    assert tf.nn.softmax(row).values[0].numpy() == np.float16(2**-17)
    np.testing.assert_allclose(tf.nn.log_softmax(row).values[0], -17 * np.log(2), rtol=1e-3)
