import ml_dtypes
import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import Case, floats, table_test

DTYPES = [np.dtype(code) for code in "?bhilBHILefdFD"] + [np.dtype(ml_dtypes.bfloat16)]
LARGEST = float(np.finfo(np.float32).max)


@pytest.mark.parametrize("source", DTYPES, ids=str)
def test_every_pair_of_dtypes(source):
    x = np.tile([0, 1, 2.75, 100], 301).astype(source)
    for target in DTYPES:
        result = tf.cast(x, target)
        assert result.dtype == target
        np.testing.assert_array_equal(result, x.astype(complex).real.astype(target))


def row(function, expected, x, dtype):
    return Case(function, expected, x, tf.as_dtype(dtype), dtype=dtype, gradients=0, tolerance=1e-9)


def truncating(x, dtype):
    return raw.Cast(x, dtype, Truncate=True)


test_casts = table_test(
    [
        Case(tf.cast, lambda x, _: x, floats(3), tf.float64, dtype=tf.float64),
        Case(tf.cast, lambda x, _: x + 0j, floats(3), tf.complex128, dtype=tf.complex128),
        Case(tf.cast, lambda x, _: x.real, floats(3, dtype="F"), tf.float64, dtype=tf.float64),
        row(tf.cast, [0, 127, -128, -1], np.float64([np.nan, 300, -np.inf, -1.9]), tf.int8),
        row(tf.cast, [44, 255], np.int32([300, -1]), tf.uint8),
        row(tf.cast, [True, True, False], np.complex64([1j, np.nan, 0]), tf.bool),
        row(truncating, [1.0, np.nan], np.float32([1.0078, np.nan]), tf.bfloat16),
        row(truncating, [1.0], np.float64([1 + 1e-7]), tf.float32),
        row(tf.saturate_cast, [255, 0, 7], np.int32([300, -1, 7]), tf.uint8),
        row(tf.saturate_cast, [2**63 - 1], np.uint64([2**64 - 1]), tf.int64),
        row(tf.saturate_cast, [2**31 - 128, -(2**31)], np.float32([3e9, -np.inf]), tf.int32),
        row(tf.saturate_cast, [65504.0, -65504], np.float32([np.inf, -1e9]), tf.float16),
        row(tf.saturate_cast, [65504.0, 3], np.int32([10**6, 3]), tf.float16),
        row(tf.saturate_cast, [65280.0], np.array([1e9], ml_dtypes.bfloat16), tf.float16),
        row(tf.saturate_cast, [127], np.complex64([300 + 1j]), tf.int8),
        row(tf.saturate_cast, [1 - LARGEST * 1j], np.complex128([1 - 1e300j]), tf.complex64),
    ]
)


def test_indexed_slices_stay_sparse():
    result = tf.cast(tf.IndexedSlices(tf.constant([1.5]), tf.constant([2])), tf.int32)
    assert (result.values.numpy().tolist(), result.indices.numpy().tolist()) == ([1], [2])


def test_no_gradient_passes_through_integers():
    x = tf.constant(1.5)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.cast(tf.cast(x, tf.int32), tf.float32)
    assert tape.gradient(y, x) is None


def test_strings_are_not_parsed():
    with pytest.raises(tf.errors.UnimplementedError, match="string to float32"):
        tf.cast("1", tf.float32)
