import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test

INVALID = tf.errors.InvalidArgumentError

test_groups = table_test(
    [
        Case(
            lambda x, labels: tf.dynamic_partition(x, labels, 3),
            lambda x, labels: [x[labels == label] for label in range(3)],
            floats(2, 2, 3),
            np.int32([[2, 0], [0, 2]]),
            static_shape=False,
        ),
        Case(
            lambda i, j, x, y: tf.dynamic_stitch([i, j], [x, y]),
            lambda i, j, x, y: np.stack([y, 0 * y, x[0, 1]]),
            np.int32([[0, 2]]),
            np.int32(0),
            floats(1, 2, 3),
            floats(3),
            dtype=tf.float32,
            static_shape=False,
        ),
        Case(
            lambda x: list(tf.unique(x)),
            [np.int8([4, -1, 2]), np.int32([0, 1, 0, 2])],
            np.int8([4, -1, 4, 2]),
            static_shape=False,
        ),
        Case(
            lambda x: list(tf.unique_with_counts(x, tf.int64)),
            [np.array([True, False]), np.int64([0, 1, 0]), np.int64([2, 1])],
            np.array([True, False, True]),
            static_shape=False,
        ),
    ]
)


@pytest.mark.parametrize("dtype", [np.int64, np.float32, "S4"])
def test_unique_agrees_with_numpy(dtype):
    values = np.random.default_rng(0).integers(3000, size=5000).astype(dtype)
    _, firsts, counts = np.unique(values, return_index=True, return_counts=True)
    found = tf.unique_with_counts(values)
    np.testing.assert_array_equal(found.y.numpy().astype(dtype), values[np.sort(firsts)])
    np.testing.assert_array_equal(found.y.numpy().astype(dtype)[found.idx.numpy()], values)
    np.testing.assert_array_equal(found.count, counts[np.argsort(firsts)])


def test_zeros_are_equal_and_nans_are_not():
    assert tf.unique([np.nan, np.nan, 0.0, -0.0]).idx.numpy().tolist() == [0, 1, 2, 2]


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (INVALID, r"partitions\[1\] = 2", lambda: tf.dynamic_partition([1, 2], [0, 2], 2)),
        (INVALID, "must begin with", lambda: tf.dynamic_partition([1, 2], [0], 2)),
        (INVALID, "positive", lambda: tf.dynamic_partition([1], [0], 0)),
        (INVALID, "is not in", lambda: tf.dynamic_stitch([[-1]], [[1]])),
        (INVALID, "must be equal", lambda: tf.dynamic_stitch([[0], [1]], [[1], [[1]]])),
        (INVALID, "rank 1", lambda: tf.unique([[1]])),
    ],
)
def test_bad_input(error, message, call):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(("size", "count"), [(70_001, 3), (1 << 15, 1), (50_000, 300)])
def test_partitions_keep_their_order_across_blocks(size, count):
    labels = np.random.default_rng(0).integers(count, size=size, dtype=np.int32)
    for number, part in enumerate(tf.dynamic_partition(np.arange(size), labels, count)):
        np.testing.assert_array_equal(part, np.flatnonzero(labels == number))
