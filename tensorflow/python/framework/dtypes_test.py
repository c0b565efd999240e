import copy
import pickle

import ml_dtypes
import numpy as np
import pytest

import tensorflow as tf

NUMPY_NAMES = ["bool", "float16", "float32", "float64", "complex64", "complex128"]
NUMPY_NAMES += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


@pytest.mark.parametrize("name", NUMPY_NAMES)
def test_agrees_with_numpy(name):
    dtype, expected = getattr(tf, name), np.dtype(name)
    for spelling in (name, expected, expected.type, np.zeros(1, name), dtype.as_datatype_enum):
        assert tf.as_dtype(spelling) is dtype
    assert (dtype.name, dtype.size, dtype.as_numpy_dtype) == (
        name,
        expected.itemsize,
        expected.type,
    )
    flags = dtype.is_bool, dtype.is_floating, dtype.is_complex, dtype.is_integer, dtype.is_unsigned
    assert flags == tuple(expected.kind in kinds for kinds in ("b", "f", "c", "iu", "u"))
    assert pickle.loads(pickle.dumps(dtype)) is copy.deepcopy(dtype) is dtype


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        (float, tf.float32),
        ("half", tf.float16),
        ("double", tf.float64),
        (object, tf.string),
        (np.dtype("U3"), tf.string),
        (np.dtype(">f4"), tf.float32),
        (np.longlong, tf.int64),
        (ml_dtypes.bfloat16, tf.bfloat16),
        (np.dtype([("qint8", np.int8)]), tf.qint8),
        (20, tf.resource),
    ],
)
def test_other_spellings(spelling, expected):
    assert tf.as_dtype(spelling) is expected
    assert expected == spelling


@pytest.mark.parametrize("value", [None, int, "f4", 0, 24, [], np.dtype("M8[s]")])
def test_what_is_not_a_dtype(value):
    assert tf.float32 != value
    with pytest.raises(TypeError, match="Cannot convert"):
        tf.as_dtype(value)


def test_ranges():
    assert (tf.int8.min, tf.uint16.max, tf.float16.max) == (-128, 65535, 65504)
    assert float(tf.bfloat16.max) == (2 - 2**-7) * 2.0**127
    assert tf.uint8.limits == (0, 255)
    for dtype in (tf.bool, tf.string, tf.complex64, tf.qint8):
        with pytest.raises(TypeError, match="minimum"):
            _ = dtype.min


def test_text_and_relatives():
    assert (repr(tf.int32), str(tf.int32)) == ("tf.int32", "<dtype: 'int32'>")
    assert (tf.complex64.real_dtype, tf.complex128.real_dtype) == (tf.float32, tf.float64)
    assert tf.bfloat16.as_numpy_dtype is ml_dtypes.bfloat16
    assert tf.DType(9) is tf.int64
