import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import Case, floats, table_test

INVALID = tf.errors.InvalidArgumentError

test_shapes = table_test(
    [
        Case(tf.shape, np.int32([2, 0, 3]), floats(2, 0, 3)),
        Case(lambda x: tf.shape(x, tf.int64), np.int64([]), floats()),
        Case(
            lambda x, y: tf.shape_n([x, y]),
            [np.int32([2]), np.int32([1, 3])],
            floats(2),
            floats(1, 3),
        ),
        Case(tf.size, np.int32(6), floats(2, 3)),
        Case(lambda x: tf.size(x, tf.float32), np.float32(6), np.zeros([2, 3], np.int8)),
        Case(tf.rank, np.int32(3), floats(1, 1, 2)),
        Case(
            tf.broadcast_dynamic_shape, np.int32([4, 0, 3]), np.int32([4, 1, 3]), np.int32([0, 1])
        ),
        Case(
            lambda x, y: list(raw.BroadcastGradientArgs(x, y)),
            [np.int32([1, 2]), np.int32([0, 1])],
            np.int32([2, 1, 1]),
            np.int32([1, 3]),
            static_shape=False,
        ),
    ]
)

test_views = table_test(
    [
        Case(tf.reshape, np.reshape, floats(2, 6), np.int32([3, -1, 2]), static_shape=False),
        Case(lambda x: tf.reshape(x, []), np.squeeze, floats(1, 1)),
        Case(
            lambda x: tf.reshape(x, [tf.shape(x)[0], -1]),
            lambda x: x.reshape(2, 12),
            floats(2, 3, 4),
        ),
        Case(lambda x: tf.reshape(x, [0, -1]), lambda x: x.reshape(0, 12), floats(0, 3, 4)),
        Case(
            tf.expand_dims,
            lambda x, axis: x[:, None],
            floats(2, 3),
            np.int32(-2),
            static_shape=False,
        ),
        Case(tf.squeeze, np.squeeze, floats(1, 3, 1)),
        Case(lambda x: tf.squeeze(x, -1), lambda x: x[..., 0], floats(1, 3, 1)),
        Case(lambda x: tf.ensure_shape(x, [None, 3]), lambda x: x, floats(2, 3)),
        Case(
            lambda x: tf.bitcast(x, tf.uint8),
            lambda x: x[:, None].view(np.uint8),
            np.int32([1, -2]),
        ),
        Case(
            lambda x: tf.bitcast(x, tf.float64),
            lambda x: x.view(np.float64)[:, 0],
            np.int32([[1, 2]]),
        ),
    ]
)


def test_bitcast_of_a_misaligned_view():
    data = np.arange(2049).astype(np.uint8)
    wide = tf.bitcast(tf.reshape(tf.constant(data)[1:], [-1, 8]), tf.int64)
    np.testing.assert_array_equal(wide, data[1:].copy().view(np.int64))


def test_broadcast_static_shape():
    shapes = tf.TensorShape([None, 1, None, 1]), tf.TensorShape([2, 3, None, 1, 1])
    assert tf.broadcast_static_shape(*shapes).as_list() == [2, 3, None, None, 1]
    assert tf.broadcast_static_shape(shapes[0], tf.TensorShape(None)).rank is None


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (INVALID, "cannot take the shape", lambda: tf.reshape([1, 2, 3], [2, -1])),
        (INVALID, "cannot take the shape", lambda: tf.reshape([1, 2, 3], [0, -1])),
        (INVALID, "one size may be -1", lambda: tf.reshape([1, 2], [-1, -1])),
        (INVALID, "must be non-negative", lambda: tf.reshape([1, 2], [-(2**31), 2])),
        (INVALID, r"2\^63", lambda: tf.reshape([1], [2**40, 2**40, -1])),
        (INVALID, "at most 254 axes", lambda: tf.reshape([1], [1] * 300)),
        (ValueError, "scalar", lambda: tf.reshape([1], -1)),
        (INVALID, "axis must be in", lambda: tf.expand_dims([1], 2)),
        (ValueError, "None", lambda: tf.expand_dims([1], None)),
        (INVALID, "size 1", lambda: tf.squeeze([1, 2], 0)),
        (INVALID, "not compatible", lambda: tf.ensure_shape([1, 2], [3])),
        (INVALID, "last axis", lambda: tf.bitcast([1, 2, 3], tf.int64)),
        (INVALID, "int64", lambda: tf.shape(tf.zeros([0, 2**40]))),
        (INVALID, "Incompatible", lambda: tf.broadcast_dynamic_shape([2], [3])),
        (ValueError, "Incompatible", lambda: tf.broadcast_static_shape([2], [3])),
    ],
)
def test_bad_input(error, message, call):
    with pytest.raises(error, match=message):
        call()
