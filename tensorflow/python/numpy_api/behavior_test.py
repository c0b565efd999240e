import numpy as np
import pytest

import tensorflow as tf
import tensorflow.experimental.numpy as tnp

_ARRAY = np.arange(120.0).reshape(2, 3, 4, 5)
_ALL = slice(None)


@pytest.fixture(autouse=True)
def numpy_behavior():
    tnp.experimental_enable_numpy_behavior()
    yield
    tnp.experimental_enable_numpy_behavior(dtype_conversion_mode="off")


@pytest.mark.parametrize(
    "key",
    [
        (1, slice(1, None)),
        [1, 0, -1],
        (_ALL, [0, 2], [1, 3]),
        ([[0], [1]], _ALL, [1, -1]),
        (0, _ALL, [1, 2]),
        (..., [4, 0]),
        (None, [1], ..., 2, None),
        (_ALL, np.array([True, False, True]), slice(None, None, -1)),
        _ARRAY[..., 0] % 2 == 0,
        (_ALL, _ARRAY[0, :, :, 0] > 20, 1),
        True,
        [],
    ],
    ids=str,
)
def test_subscripts(key):
    for subscript in (lambda x: x[key], tf.function(lambda x: x[key])):
        for x in (tf.constant(_ARRAY), tf.Variable(_ARRAY)):
            np.testing.assert_array_equal(subscript(x).numpy(), _ARRAY[key], strict=True)


@pytest.mark.parametrize("key", [[0.5], ([0], 0, 0, 0, 0), np.ones(3, bool)], ids=str)
def test_bad_subscripts(key):
    with pytest.raises(IndexError):
        tf.constant(_ARRAY)[key]


def test_operators_promote_as_numpy_does():
    whole, real = np.int32([[1, 2]]), np.float32([[0.5], [4]])
    for operate in (
        lambda a, b: a + b,
        lambda a, b: 1.5 * a,
        lambda a, b: b - 1,
        lambda a, b: a**b,
        lambda a, b: a @ b,
        lambda a, b: a < b,
        lambda a, b: a == 1.0,
    ):
        result = operate(tf.constant(whole), tf.Variable(real))
        np.testing.assert_array_equal(result.numpy(), operate(whole, real), strict=True)
    assert tf.constant("a") + "b" == "ab"


def test_members():
    for use in (
        lambda x: x.T,
        lambda x: x.reshape(6, -1).transpose(1, 0),
        lambda x: x.astype(np.int16).ravel().clip(3, 9),
        lambda x: (+x).flatten().max() + x.min(0) + x.mean() + x.size,
        lambda x: x.tolist(),
    ):
        np.testing.assert_array_equal(use(tf.constant(_ARRAY)), use(_ARRAY))


def test_prefer_float32():
    tnp.experimental_enable_numpy_behavior(prefer_float32=True)
    assert tnp.array(1.0).dtype == tnp.sqrt(4).dtype == tf.float32


@pytest.mark.parametrize(
    ("first", "second", "result", "is_safe"),
    [
        ("int32", "float32", "float32", False),
        ("int16", "float32", "float32", True),
        ("uint8", "int8", "int16", False),
        ("uint8", "int16", "int16", True),
        ("uint64", "int8", "float64", False),
        ("bfloat16", "float16", "float32", False),
        ("float64", "complex64", "complex128", False),
        ("int8", 1, "int8", True),
        ("int8", 1.0, "float64", False),
        ("float16", 1.0, "float16", True),
        ("float32", 1j, "complex64", False),
    ],
)
def test_lattice_modes(first, second, result, is_safe):
    x, y = tf.ones([], first), tf.ones([], second) if isinstance(second, str) else second
    tnp.experimental_enable_numpy_behavior(dtype_conversion_mode="all")
    assert (x + y).dtype == (y * x).dtype == result
    tnp.experimental_enable_numpy_behavior(dtype_conversion_mode="safe")
    if is_safe:
        assert (x + y).dtype == result
    else:
        with pytest.raises(TypeError, match="'safe'"):
            x + y


def test_off_and_unknown_modes():
    tnp.experimental_enable_numpy_behavior(dtype_conversion_mode="off")
    with pytest.raises(tf.errors.InvalidArgumentError):
        tf.constant(1) + tf.constant(1.0)
    with pytest.raises(ValueError, match="dtype_conversion_mode"):
        tnp.experimental_enable_numpy_behavior(dtype_conversion_mode="some")
