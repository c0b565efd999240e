import ml_dtypes
import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import Case, floats, ints, table_test


def pooled(x, reduce, sizes, strides, padding):
    """Reduces each window, clipped to `x`. The arguments have an entry for every axis."""
    for axis, (size, stride) in enumerate(zip(sizes, strides)):
        length = x.shape[axis]
        if padding == "SAME":
            total = max((-(-length // stride) - 1) * stride + size - length, 0)
            before, after = total // 2, total - total // 2
        else:
            before, after = (0, 0) if padding == "VALID" else padding[axis]
        starts = range(-before, length + after - size + 1, stride)
        windows = [range(max(start, 0), min(start + size, length)) for start in starts]
        x = np.stack([reduce(x.take(window, axis), axis) for window in windows], axis)
    return x


def case(function, x, sizes, strides, padding, data_format=None, **settings):
    reduce = np.max if function.__name__.startswith("max") else np.mean
    options = {"ksize": sizes, "strides": strides, "padding": padding}
    if data_format:
        options["data_format"] = data_format
    if len(sizes) < x.ndim:
        first = (data_format or "").startswith("NC")
        sizes, strides = ([1, 1, *s] if first else [1, *s, 1] for s in (sizes, strides))
    reference = pooled(
        x.astype(np.float64) if x.dtype.kind != "i" else x, reduce, sizes, strides, padding
    )
    return Case(function, reference, x, options=options, **settings)


def both(name, *arguments, **settings):
    return [case(getattr(tf.nn, kind + name), *arguments, **settings) for kind in ("max_", "avg_")]


PADDING = [[0, 0], [1, 2], [0, 1], [0, 0]]

test_pooling = table_test(
    [
        *both("pool2d", floats(2, 6, 7, 13), [2, 2], [2, 2], "VALID"),
        *both("pool2d", floats(2, 7, 6, 3), [3, 2], [2, 1], "SAME"),
        *both("pool2d", floats(2, 3, 7, 6), [1, 1, 2, 3], [1, 1, 3, 2], "SAME", "NCHW"),
        *both("pool2d", floats(1, 3, 3, 2), [9, 9], [1, 1], "SAME"),
        *both("pool2d", floats(1, 20, 20, 9), [20, 20], [1, 1], "VALID"),
        *both("pool2d", floats(1, 4, 5, 9, dtype=np.float16), [2, 2], [1, 2], "SAME", gradients=0),
        *both("pool1d", floats(2, 9, 5), [3], [2], "SAME"),
        *both("pool1d", floats(2, 5, 9), [3], [2], "VALID", "NCW"),
        *both("pool3d", floats(2, 4, 5, 3, 5), [2, 3, 2], [1, 2, 2], "SAME"),
        *both("pool", floats(2, 3, 4, 5, 3), [2, 3, 2], [2, 1, 1], "VALID", "NCDHW"),
        *both("pool", floats(2, 7, 3), [2], [2], "SAME", needs="rank"),
        *both("pool", floats(2, 5, 5, 3), [2, 2], [2, 2], "SAME", needs="rank"),
        case(tf.nn.max_pool2d, floats(2, 5, 4, 3), [3, 2], [2, 1], PADDING, gradients=3),
        case(tf.nn.max_pool1d, floats(2, 5, 3), [3], [1], [[0, 0], [2, 1], [0, 0]]),
        case(tf.nn.max_pool2d, floats(2, 2, 3, 6), [1, 1, 1, 3], [1, 1, 1, 3], "VALID"),
        case(tf.nn.max_pool2d, floats(2, 4, 3, 2), [1, 2, 1, 1], [1, 2, 1, 1], "SAME", "NCHW"),
        case(tf.nn.max_pool2d, ints(1, 4, 5, 7, dtype=np.int8), [2, 2], [2, 2], "SAME"),
        case(tf.nn.max_pool2d, ints(1, 4, 5, 7, dtype=np.int64) + 2**62, [2, 2], [2, 2], "SAME"),
        case(
            tf.nn.max_pool2d,
            floats(1, 3, 4, 4, dtype=ml_dtypes.bfloat16),
            [2, 2],
            [2, 2],
            "VALID",
            "NCHW",
            gradients=0,
        ),
    ]
)


def gradient_of_sum(pool, x, *arguments):
    x = tf.constant(x)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = pool(x, *arguments)
    return y.numpy(), tape.gradient(y, x).numpy()


@pytest.mark.parametrize("channels", [1, 13])
def test_the_first_nan_or_else_the_first_maximum_wins(channels):
    nan, inf = np.nan, np.inf
    windows = [[nan, nan, nan], [1, nan, 5], [nan, inf, 1], [2, 7, 7], [-inf, -inf, -inf]]
    x = np.float32(windows)[..., None].repeat(channels, 2)
    y, gradient = gradient_of_sum(tf.nn.max_pool1d, x, 3, 3, "VALID")
    np.testing.assert_array_equal(y, x.max(1, keepdims=True))
    np.testing.assert_array_equal(gradient[..., -1], np.eye(3)[[0, 1, 0, 1, 0]])


@pytest.mark.parametrize("pool", [tf.nn.max_pool2d, tf.nn.avg_pool2d])
@pytest.mark.parametrize(
    ("shape", "result"),
    [((0, 4, 4, 2), (0, 2, 2, 2)), ((1, 4, 4, 0), (1, 2, 2, 0)), ((1, 2, 4, 2), (1, 0, 2, 2))],
)
def test_empty_results(pool, shape, result):
    y, gradient = gradient_of_sum(pool, np.ones(shape, np.float32), 3, 1, "VALID")
    assert y.shape == result
    np.testing.assert_array_equal(gradient, np.zeros(shape))


def test_a_huge_window_costs_only_what_it_covers():
    x = floats(1, 2, 3, 2, 1)
    np.testing.assert_array_equal(tf.nn.max_pool3d(x, 2**31 - 1, 1, "SAME"), x * 0 + x.max())


X = floats(1, 2, 3, 4)
INVALID, UNIMPLEMENTED = tf.errors.InvalidArgumentError, tf.errors.UnimplementedError
WINDOW = [1, 2, 2, 1], [1, 1, 1, 1], "VALID"


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tf.nn.max_pool(X, 4, 1, "VALID"), INVALID, "spans 4"),
        (lambda: tf.nn.max_pool(X, 0, 1, "VALID"), INVALID, "ksize must be positive"),
        (lambda: tf.nn.avg_pool(X, 1, -1, "VALID"), INVALID, "strides must be positive"),
        (lambda: tf.nn.max_pool(X, [2, 1, 1, 1], 1, "VALID"), UNIMPLEMENTED, "batch"),
        (lambda: tf.nn.avg_pool(X, [1, 1, 1, 2], 1, "VALID"), UNIMPLEMENTED, "channel"),
        (lambda: tf.nn.max_pool(X, [1, 1, 1, 2], 1, "VALID"), UNIMPLEMENTED, "across channels"),
        (lambda: tf.nn.max_pool(X, [1, 1, 1, 3], [1, 1, 1, 3], "SAME"), UNIMPLEMENTED, "divide"),
        (lambda: tf.nn.max_pool(X, [1, 1, 1], 1, "VALID"), ValueError, "length 1, 2 or 4"),
        (lambda: tf.nn.max_pool(X, 1, 1, "same"), INVALID, "padding"),
        (lambda: tf.nn.max_pool(X, 2, 1, PADDING), INVALID, "only padding"),
        (lambda: tf.nn.max_pool(X, 2, 1, [[1, 0]] * 4), INVALID, "batch and channel"),
        (lambda: tf.nn.max_pool(X, 2, 1, [1, 0]), ValueError, "pairs"),
        (lambda: tf.nn.avg_pool(X, 3, 1, PADDING), TypeError, "'SAME' or 'VALID'"),
        (lambda: tf.nn.max_pool2d(X[0], 1, 1, "SAME"), INVALID, "the input"),
        (lambda: tf.nn.max_pool(X[0, 0], 1, 1, "SAME"), ValueError, "3, 4 or 5"),
        (lambda: raw.MaxPoolGrad(X, X, X, *WINDOW), INVALID, "orig_output must have"),
        (lambda: raw.AvgPoolGrad(X.shape, X, *WINDOW), INVALID, "grad must have"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call()


test_pool = table_test(
    [
        Case(tf.nn.pool, lambda x, *_: (x[:, 1:] + x[:, :-1]) / 2, floats(1, 4, 2), [2], "AVG"),
        Case(
            tf.nn.pool,
            lambda x, *_: np.max(
                [x[:, :, i : i + 2, j : j + 2] for i in (0, 2) for j in (0, 1)], 0
            ),
            floats(1, 2, 4, 3),
            [2, 2],
            "MAX",
            options={"dilations": [2, 1], "data_format": "NCHW"},
        ),
    ]
)
