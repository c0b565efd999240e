"""Operands that are long enough to reach the kernels' vectors, blocks and threads."""

import colorsys
import functools

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, ints, table_test

Row = functools.partial(Case, gradients=0)
HALVES = [tf.float16, tf.bfloat16]


def every_half(dtype, seed):
    bits = np.random.default_rng(seed).permutation(1 << 16).astype(np.uint16)
    return bits.view(dtype.as_numpy_dtype)


def assert_same_numbers(result, expected):
    np.testing.assert_array_equal(result.numpy().astype(np.float32), expected.astype(np.float32))


@pytest.mark.parametrize("dtype", HALVES)
@pytest.mark.parametrize(
    ("function", "reference"),
    [
        (tf.add, np.add),
        (tf.subtract, np.subtract),
        (tf.multiply, np.multiply),
        (tf.divide, np.divide),
        (tf.maximum, np.maximum),
        (tf.minimum, np.minimum),
        (tf.math.squared_difference, lambda x, y: np.square(x - y)),
        (lambda x, _: tf.nn.relu(x), lambda x, _: np.maximum(x, 0)),
    ],
)
def test_halves_are_rounded_once(dtype, function, reference):
    x, y = every_half(dtype, 0), every_half(dtype, 1)
    for a, b in [(x, y), (x[:37], y[:37]), (x[:37], y[5:6]), (x[5:6], y[:3])]:
        with np.errstate(all="ignore"):
            expected = reference(a.astype(np.float32), b.astype(np.float32)).astype(x.dtype)
            assert_same_numbers(function(tf.constant(a), tf.constant(b)), expected)


@pytest.mark.parametrize("dtype", HALVES)
def test_max_pool_orders_every_half(dtype):
    x = every_half(dtype, 2)[: 27 * 2400].reshape(2, 30, 40, 27)
    with np.errstate(all="ignore"):
        expected = x.astype(np.float32).reshape(2, 15, 2, 20, 2, 27).max((2, 4))
    assert_same_numbers(tf.nn.max_pool2d(tf.constant(x), 2, 2, "VALID"), expected)


@pytest.mark.parametrize("dtype", [*HALVES, tf.float32, tf.float64])
@pytest.mark.parametrize("width", [1, 3, 19])
def test_only_an_empty_segment_has_the_lowest_finite_maximum(dtype, width):
    data = tf.cast(np.repeat([[-np.inf], [1], [2]], width, 1), dtype)
    expected = np.repeat([[-np.inf], [float(dtype.min)], [2]], width, 1)
    result = tf.math.unsorted_segment_max(data, [0, 2, 2], 3)
    np.testing.assert_array_equal(result.numpy().astype(np.float64), expected)


@pytest.mark.parametrize("dtype", HALVES)
def test_convolution_of_halves_covers_every_image(dtype):
    x, weights = ints(5, 60, 60, 32), ints(1, 1, 32, 3, low=-1, high=2)
    y = x @ weights[0, 0]
    result = tf.nn.conv2d(tf.cast(x, dtype), tf.cast(weights, dtype), 1, "SAME")
    assert_same_numbers(result, y.astype(dtype.as_numpy_dtype))
    result = tf.nn.conv2d_transpose(
        tf.cast(x, dtype), tf.cast(weights.swapaxes(2, 3), dtype), y.shape, 1
    )
    assert_same_numbers(result, y.astype(dtype.as_numpy_dtype))


def test_unique_keeps_the_order_of_many_values():
    x = np.random.default_rng(3).integers(0, 50000, 70000)
    values, numbers = tf.unique(x)
    np.testing.assert_array_equal(values, x[np.sort(np.unique(x, return_index=True)[1])])
    np.testing.assert_array_equal(values.numpy()[numbers], x)


def turned_hue(rgb):
    hsv = [colorsys.rgb_to_hsv(*pixel) for pixel in rgb.reshape(-1, 3)]
    return np.reshape([colorsys.hsv_to_rgb((h + 0.3) % 1, s, v) for h, s, v in hsv], rgb.shape)


def doubled_contrast(images):
    return 2 * images - images.mean((-3, -2), keepdims=True)


def spectra(dtype, *shape):
    return (floats(*shape) + 1j * floats(*shape, low=-1)).astype(dtype)


VALUES = ints(140001, low=0, high=50)
LENGTHS = [1, 2, 4, 5, 13, 300]
SEGMENTS = np.repeat(np.arange(6), LENGTHS)
STARTS = np.cumsum(LENGTHS) - LENGTHS
SORTED = np.sort(ints(77, high=40))

test_long_operands = table_test(
    [
        Row(tf.math.bincount, np.bincount, VALUES, dtype=np.int32, static_shape=False),
        Row(
            tf.math.bincount,
            np.bincount,
            VALUES,
            floats(140001, low=0),
            dtype=np.float32,
            static_shape=False,
        ),
        Row(
            tf.math.bincount,
            np.ones(50, np.int32),
            VALUES,
            options={"binary_output": True},
            static_shape=False,
        ),
        *(
            Row(tf.searchsorted, np.searchsorted, SORTED, ints(1203, high=50), side, dtype=np.int32)
            for side in ("left", "right")
        ),
        *(
            Row(tf.matmul, np.matmul, ints(2, 71, 259, dtype=dtype), ints(259, 19, dtype=dtype))
            for dtype in (np.int32, np.int64)
        ),
        Row(
            lambda a, b: tf.matmul(a, b, transpose_a=True, transpose_b=True),
            lambda a, b: a.T @ b.T,
            ints(259, 71) << 20,
            ints(19, 259) << 9,
        ),
        Row(
            lambda x: tf.math.segment_mean(x, SEGMENTS),
            lambda x: np.add.reduceat(x, STARTS) / np.c_[LENGTHS],
            floats(len(SEGMENTS), 21),
            static_shape=False,
        ),
        Row(
            lambda i: tf.one_hot(i, 5, axis=1),
            lambda i: (i[:, None] == np.c_[:5]).astype(np.float32),
            ints(3001, 3),
            dtype=np.float32,
        ),
        *(
            Row(lambda x: tf.reverse(x, [1]), np.fliplr, floats(3, 23, dtype=dtype))
            for dtype in (np.float32, np.float64)
        ),
        Row(lambda *x: tf.concat(x, 1), lambda *x: np.hstack(x), floats(300, 131), floats(300, 2)),
        Row(lambda x: tf.split(x, [131, 2], 1), lambda x: np.hsplit(x, [131]), floats(300, 133)),
        Row(lambda x: tf.cumsum(x, 1), lambda x: x.cumsum(1), floats(99, 201, 2, dtype=np.float16)),
        Row(lambda x: tf.image.adjust_hue(x, 0.3), turned_hue, floats(9, 15, 3, low=0, high=1)),
        Row(lambda x: tf.image.adjust_contrast(x, 2), doubled_contrast, floats(3, 70, 71, 3)),
        *(
            Row(function, reference, spectra(dtype, 2, 19, 45), tolerance=1e-4)
            for function, reference in [
                (tf.signal.fft2d, np.fft.fft2),
                (tf.signal.ifft2d, np.fft.ifft2),
            ]
            for dtype in (np.complex64, np.complex128)
        ),
    ]
)
