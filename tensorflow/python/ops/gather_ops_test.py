import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import Case, floats, table_test

INVALID = tf.errors.InvalidArgumentError


def at_coordinates(x, indices):
    return x[tuple(np.moveaxis(indices, -1, 0))]


test_gather = table_test(
    [
        Case(tf.gather, lambda x, i: x[i], floats(4, 3), np.int32([[3, 0], [3, 1]])),
        Case(tf.gather, lambda x, i: x[i], floats(4), np.int16(2)),
        Case(tf.gather, lambda x, i: x[i], floats(4, 2), np.int64([])),
        Case(
            lambda x, i, axis: tf.gather(x, i, axis=axis),
            np.take,
            floats(2, 3, 2),
            np.int64([2, 2, 0]),
            np.int32(-2),
            static_shape=False,
        ),
        Case(
            lambda x, i: tf.gather(x, i, batch_dims=-1),
            lambda x, i: np.take_along_axis(x, i, 1),
            floats(2, 3),
            np.int32([[2, 2], [0, 1]]),
        ),
        Case(
            lambda x, i: tf.gather(x, i, axis=2, batch_dims=1),
            lambda x, i: np.stack([part[:, rows] for part, rows in zip(x, i)]),
            floats(2, 2, 3, 2),
            np.int32([[2, 2], [0, 1]]),
        ),
    ]
)

test_gather_nd = table_test(
    [
        Case(
            tf.gather_nd, at_coordinates, floats(2, 3, 2), np.int32([[[1, 2]], [[1, 2]], [[0, 0]]])
        ),
        Case(tf.gather_nd, at_coordinates, floats(3, 2), np.int64([[2], [0]])),
        Case(tf.gather_nd, at_coordinates, floats(3, 2), np.int16([2, 1])),
        Case(tf.gather_nd, lambda x, i: np.stack([x, x]), floats(3), np.zeros([2, 0], np.int32)),
        Case(
            lambda x, i: tf.gather_nd(x, i, batch_dims=1),
            lambda x, i: np.stack([at_coordinates(*pair) for pair in zip(x, i)]),
            floats(2, 3, 2),
            np.int32([[[2], [0]], [[1], [1]]]),
        ),
        Case(
            lambda x, i: tf.gather_nd(x, i, bad_indices_policy="IGNORE"),
            lambda x, i: np.stack([0 * x[0], x[1]]),
            floats(3, 2),
            np.int32([[3], [1]]),
        ),
    ]
)


def test_large_gather():
    random = np.random.default_rng(0)
    table, rows = random.random([3, 500, 9]), random.integers(500, size=7000)
    np.testing.assert_array_equal(tf.gather(table, rows, axis=1), table[:, rows])


def test_strings():
    assert tf.gather(["a", "b"], [1, 1, 0]).numpy().tolist() == [b"b", b"b", b"a"]


@pytest.mark.parametrize("declared", [[3, 2], tf.TensorShape(None)])
@pytest.mark.parametrize(
    ("read", "rows", "is_sparse"),
    [
        (lambda v: tf.gather(v, [[2], [2]]), [[0, 0], [0, 0], [2, 2]], True),
        (lambda v: tf.gather_nd(v, [[1]]), [[0, 0], [1, 1], [0, 0]], True),
        (lambda v: tf.gather_nd(v, [[1, 0]]), [[0, 0], [1, 0], [0, 0]], False),
        (
            lambda v: raw.ResourceGather(v.handle, [1, 0, 1], 1, dtype=v.dtype),
            [[0, 1], [1, 0], [0, 1]],
            False,
        ),
    ],
)
def test_variables(declared, read, rows, is_sparse):
    array = np.float32([[1, 2], [4, 8], [16, 32]])
    variable = tf.Variable(array, shape=declared)
    with tf.GradientTape() as tape:
        values = read(variable)
    gradient = tape.gradient(values, variable)
    assert values.numpy().sum() == (array * rows).sum()
    assert isinstance(gradient, tf.IndexedSlices) == is_sparse
    np.testing.assert_array_equal(tf.convert_to_tensor(gradient), rows)


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (INVALID, r"indices\[1,0\] = 2 is not in \[0, 2\)", lambda: tf.gather([1, 2], [[0], [2]])),
        (INVALID, "indices = -1", lambda: tf.gather([1, 2], -1)),
        (INVALID, r"\[0, 0\)", lambda: tf.gather(tf.zeros([0]), [0])),
        (INVALID, "rank 1 or more", lambda: tf.gather(1, [0])),
        (INVALID, "dtype", lambda: tf.gather([1], [0.0])),
        (INVALID, "axis must be in", lambda: tf.gather([1], [0], axis=1)),
        (INVALID, "batch shapes", lambda: tf.gather([[1]], [0, 0], batch_dims=1)),
        (INVALID, "batch axes", lambda: tf.gather([[1]], [[0]], axis=0, batch_dims=1)),
        (INVALID, r"\[0, 1\] does not index", lambda: tf.gather_nd([[1]], [[0, 1]])),
        (INVALID, "more coordinates", lambda: tf.gather_nd([1], [0, 0])),
        (INVALID, "must be equal", lambda: tf.gather_nd([[1], [2]], [[0]], batch_dims=1)),
        (ValueError, "batch_dims", lambda: tf.gather_nd([[1]], [[0]], batch_dims=2)),
        (tf.errors.NotFoundError, "policy", lambda: tf.gather_nd([1], [0], bad_indices_policy="x")),
    ],
)
def test_bad_input(error, message, call):
    with pytest.raises(error, match=message):
        call()
