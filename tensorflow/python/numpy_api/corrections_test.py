"""Where upstream is wrong, or refuses what NumPy takes, the answer is NumPy's."""

import numpy as np
import pytest

import tensorflow as tf
import tensorflow.experimental.numpy as tnp

_CUBE = np.arange(24.0).reshape(2, 3, 4)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("around", ([15, 25, 126], -1)),
        ("take_along_axis", (_CUBE, np.array([5, -1]), None)),
        ("hypot", (3e200, 4e200)),
        ("logaddexp", ([np.inf, -np.inf, 1e3], [np.inf, -np.inf, 1e3])),
        ("signbit", ([-0.0, 0.0],)),
        ("heaviside", (np.nan, 0.5)),
        ("isclose", ([np.inf, 1.0, 5], [np.inf, np.inf, 5])),
        ("isnan", ([complex(1, np.nan), 1j],)),
        ("dot", (np.int8([1, 2]), np.int8([3, 4]))),
        ("size", (_CUBE, 1)),
    ],
)
def test_agrees_with_numpy(name, arguments):
    np.testing.assert_allclose(getattr(tnp, name)(*arguments), getattr(np, name)(*arguments))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("moveaxis", ((0, -1), (1, 0))), ("swapaxes", (0, -1)), ("flip", ()), ("tile", ([2, 1],))],
)
def test_unknown_rank(name, arguments):
    traced = tf.function(
        lambda x: getattr(tnp, name)(x, *arguments), [tf.TensorSpec(None, "float64")]
    )
    np.testing.assert_array_equal(traced(_CUBE), getattr(np, name)(_CUBE, *arguments))


def test_long_means_in_half_precision():
    x = np.full(70000, 10, np.float16)
    for result in (tnp.average(x, weights=x), tnp.nanmean(x)):
        assert (result.dtype, result.numpy()) == (tf.float16, 10)
