import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.ops.normalization_ops import fused_batch_norm
from tensorflow.python.testing.op_table import Case, floats, ints, table_test

test_bias = table_test(
    [
        Case(tf.nn.bias_add, np.add, floats(3, 5), floats(5)),
        Case(tf.nn.bias_add, np.add, ints(2, 3, 5), ints(5), options={"data_format": "NWC"}),
        Case(tf.nn.bias_add, np.add, floats(0, 2), floats(2)),
        Case(tf.nn.bias_add, lambda x, b, _: x + b[:, None], floats(2, 3, 4), floats(3), "NCW"),
        Case(raw.BiasAddGrad, lambda g, _: g.sum((0, 2, 3)), floats(2, 3, 4, 5), "NCHW"),
    ]
)


def moments(x, axes, keepdims=False):
    return x.mean(tuple(axes), keepdims=keepdims), x.var(tuple(axes), keepdims=keepdims)


def weighted_moments(x, axes, weights):
    weights = np.broadcast_to(weights, x.shape)
    mean = np.average(x, tuple(axes), weights, keepdims=True)
    return mean.squeeze(tuple(axes)), np.average((x - mean) ** 2, tuple(axes), weights)


def through_statistics(x, axes, shift=None):
    return tf.nn.normalize_moments(*tf.nn.sufficient_statistics(x, axes, shift))


def normalized(x, mean, variance, offset, scale, epsilon):
    y = (x - mean) / np.sqrt(variance + epsilon)
    return y if scale is None else y * scale + offset


test_moments = table_test(
    [
        Case(tf.nn.moments, moments, floats(3, 4, 5), [0, -1]),
        Case(tf.nn.moments, moments, floats(200, 3) + 1000, [0], gradients=0),
        Case(tf.nn.moments, moments, floats(5000, 2, low=0, high=100, dtype=np.float16), [0]),
        Case(
            tf.nn.moments,
            lambda x, axes: moments(x, axes, True),
            floats(3, 4),
            [1],
            options={"keepdims": True},
        ),
        Case(
            tf.nn.weighted_moments, weighted_moments, floats(4, 3, 2), [0, 1], floats(3, 1, low=0)
        ),
        Case(tf.nn.weighted_moments, (0, 0), floats(3), [0], [0, 0, 0]),
        Case(through_statistics, moments, floats(3, 4, 5), [0, -1]),
        Case(through_statistics, lambda x, a, _: moments(x, a), floats(3, 4), [0], floats(4)),
        Case(
            tf.nn.sufficient_statistics,
            (2, [[1], [5]], [[1], [13]], 1),
            np.float32([[1, 2], [3, 4]]),
            [1],
            1.0,
            True,
        ),
        Case(
            tf.nn.batch_normalization,
            normalized,
            *[floats(4, 3), floats(3), floats(3, low=0.1), floats(3), floats(3), 1e-3],
        ),
        Case(
            tf.nn.batch_normalization,
            normalized,
            *[floats(4, 3) + 1e5, floats(3) + 1e5, floats(3, low=0.1), None, None, 1e-3],
            gradients=0,
        ),
    ]
)


def fused_case(shape, data_format="NHWC", is_training=True, factor=1.0, dtype=np.float32):
    axis = data_format.index("C")

    def reference(x, scale, offset, mean, variance):
        x = np.moveaxis(x, axis, -1)
        used = moments(x, range(x.ndim - 1)) if is_training else (mean, variance)
        y = np.moveaxis(normalized(x, *used, offset, scale, 2**-7), -1, axis)
        if not is_training:
            return y, mean, variance
        unbiased = x.var(tuple(range(x.ndim - 1)), ddof=1)
        return y, mean + factor * (used[0] - mean), variance + factor * (unbiased - variance)

    wide = np.promote_types(dtype, np.float32)
    vectors = [floats(shape[axis], low=0.5, dtype=wide) for _ in range(4)]
    options = {
        "epsilon": 2**-7,
        "data_format": data_format,
        "is_training": is_training,
        "exponential_avg_factor": factor,
    }
    x = floats(*shape, dtype=dtype)
    return Case(fused_batch_norm, reference, x, *vectors, options=options, gradients=3)


test_fused_batch_norm = table_test(
    [
        fused_case((2, 3, 4, 13)),
        fused_case((2, 3, 4, 5), "NCHW", factor=0.25),
        fused_case((2, 3, 4, 5), is_training=False),
        fused_case((2, 3, 2, 2, 3), "NCDHW", is_training=False),
        fused_case((2, 3, 2, 2, 3), "NDHWC", dtype=np.float64),
        fused_case((2, 3, 4, 9), dtype=np.float16),
    ]
)

X, ONES = floats(1, 2, 2, 3), np.ones(3, np.float32)


def test_an_empty_batch_has_nan_moments_and_zero_gradients():
    scale = tf.Variable(ONES)
    with tf.GradientTape() as tape:
        y, mean, variance = fused_batch_norm(X[:0], scale, ONES)
    assert y.shape == (0, 2, 2, 3)
    assert np.isnan([mean, variance]).all()
    np.testing.assert_array_equal(tape.gradient(y, scale), [0, 0, 0])


INVALID = tf.errors.InvalidArgumentError


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tf.nn.bias_add(X, ONES[:1]), INVALID, "3 channels but the bias has 1"),
        (lambda: tf.nn.bias_add(ONES, ONES), INVALID, "the value"),
        (lambda: tf.nn.bias_add(X, ONES, "HWC"), ValueError, "data_format"),
        (lambda: fused_batch_norm(X, ONES, ONES[:2]), INVALID, "offset has 2 elements"),
        (lambda: fused_batch_norm(X[0], ONES, ONES), INVALID, "x must"),
        (lambda: fused_batch_norm(np.float64(X), ONES, ONES), INVALID, "must be float64"),
        (lambda: fused_batch_norm(X, ONES, ONES, is_training=False), ValueError, "are needed"),
        (lambda: fused_batch_norm(X, ONES, ONES, [], [], is_training=False), INVALID, "mean has 0"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call()
