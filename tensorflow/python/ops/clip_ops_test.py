import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.ops.clip_ops import global_norm
from tensorflow.python.testing.op_table import Case, floats, ints, table_test


def by_norm(x, limit, axis=None):
    return x * np.minimum(1, limit / np.linalg.norm(x, axis=axis, keepdims=True))


def by_global_norm(x, y, limit):
    norm = np.hypot(np.linalg.norm(x), np.linalg.norm(y))
    return [x * min(1, limit / norm), y * min(1, limit / norm), norm]


def clip_two(x, y, limit):
    return tf.clip_by_global_norm([x, y], limit)


test_clipping = table_test(
    [
        Case(tf.clip_by_value, np.clip, floats(3, 4), floats(4, high=0), floats(low=0)),
        Case(tf.clip_by_value, np.clip, ints(9), -2, 3),
        Case(tf.clip_by_value, [np.nan, 1], np.float32([np.nan, 5]), 0, 1, gradients=0),
        Case(raw.ClipByValue, np.clip, floats(12), floats(12, high=0), floats(low=0)),
        Case(raw.ClipByValue, [3.0, 3], np.float32([1, 5]), np.float32(3), np.float32(2)),
        Case(raw.ClipByValue, np.clip, ints(9), -2, 3),
        Case(raw.ClipByValue, [1 + 0.5j], np.complex64([3 + 0.5j]), 0j, 1 + 1j, gradients=0),
        Case(tf.clip_by_norm, by_norm, floats(3, 4), 1.5),
        Case(tf.clip_by_norm, by_norm, floats(3, 4), 50.0),
        Case(tf.clip_by_norm, by_norm, floats(3, 4), 2.0, 1, name="rows"),
        Case(tf.clip_by_norm, np.zeros(3), np.zeros(3, np.float32), 1.0, name="zero"),
        Case(clip_two, by_global_norm, floats(3), floats(2, 2), 0.5),
        Case(clip_two, by_global_norm, floats(3), floats(2, 2), 50.0),
        Case(clip_two, by_global_norm, floats(3), floats(2, 2), np.inf),
        Case(clip_two, [np.nan, np.nan, np.inf], np.float32(np.inf), floats(), 1.0, gradients=0),
        Case(lambda x: global_norm([x, None, x]), lambda x: np.linalg.norm([x, x]), floats(3)),
    ]
)


def test_sparse_and_absent_gradients_keep_their_kind():
    slices = tf.IndexedSlices(tf.constant([3.0, 4]), tf.constant([0, 5]))
    (clipped, absent), norm = tf.clip_by_global_norm([slices, None], 1.0)
    assert absent is None and norm == 5
    np.testing.assert_allclose(clipped.values, [0.6, 0.8], rtol=1e-6)
    np.testing.assert_allclose(tf.clip_by_norm(slices, 1.0).values, [0.6, 0.8], rtol=1e-6)
    np.testing.assert_array_equal(tf.clip_by_value(slices, 0, 3.5).values, [3, 3.5])
    np.testing.assert_array_equal(tf.clip_by_global_norm([[8.0]], 1.0, use_norm=4.0)[0], [[2]])
    assert global_norm([None]) == 0


def test_mistakes():
    with pytest.raises(ValueError, match="incompatible"):
        tf.clip_by_value([1.0], [0.0, 0.0], 2.0)
    with pytest.raises(ValueError, match="incompatible"):
        tf.clip_by_norm([1.0, 2.0], [[1.0], [2.0]])
    with pytest.raises(TypeError, match="sequence"):
        tf.clip_by_global_norm(tf.constant([1.0]), 1.0)
    with pytest.raises(tf.errors.InvalidArgumentError, match="limit"):
        raw.ClipByValue([1.0, 5.0], [3.0], 4.0)


def test_half_precision_norms_whose_squares_are_out_of_range():
    x = tf.constant([300, 400], tf.float16)
    (scaled,), norm = tf.clip_by_global_norm([x], 5.0)
    assert (norm.dtype, norm.numpy()) == (tf.float16, 500)
    for clipped in (scaled, tf.clip_by_norm(x, 5.0)):
        assert clipped.dtype == tf.float16
        np.testing.assert_allclose(clipped, [3, 4], rtol=2e-3)
