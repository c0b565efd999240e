import ml_dtypes
import numpy as np
import pytest
from scipy import special

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.ops import activation_ops as ops
from tensorflow.python.testing.op_table import Case, floats, ints, table_test

SELU_SCALE, SELU_ALPHA = 1.0507009873554805, 1.6732632423543772


def approximate_gelu(x):
    return ops.gelu(x, approximate=True)


def tanh_gelu(x):
    return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


ACTIVATIONS = [
    (ops.relu, lambda x: np.maximum(x, 0)),
    (ops.relu6, lambda x: np.clip(x, 0, 6)),
    (ops.leaky_relu, lambda x: np.where(x > 0, x, x * np.float32(0.2))),
    (ops.elu, lambda x: np.where(x > 0, x, np.expm1(x))),
    (ops.selu, lambda x: SELU_SCALE * np.where(x > 0, x, SELU_ALPHA * np.expm1(x))),
    (ops.softplus, lambda x: np.logaddexp(0, x)),
    (ops.softsign, lambda x: x / (1 + abs(x))),
    (ops.gelu, lambda x: x * special.ndtr(x)),
    (approximate_gelu, tanh_gelu),
    (ops.silu, lambda x: x * special.expit(x)),
    (ops.crelu, lambda x: np.maximum(np.concatenate([x, -x], -1), 0)),
]
POINTS = np.array([-7, -2.5, -0.75, -0.1, 0.2, 1, 3, 5.5, 6.5])

test_activations = table_test(
    [
        Case(*pair, POINTS.astype(dtype), gradients=gradients, name=np.dtype(dtype).name)
        for pair in ACTIVATIONS
        for dtype, gradients in [("f4", 2), ("f8", 0), ("f2", 0), (ml_dtypes.bfloat16, 0)]
    ]
    + [
        Case(ops.relu, lambda x: np.maximum(x, 0), ints(20)),
        Case(ops.relu6, lambda x: np.clip(x, 0, 6), ints(20, dtype=np.int8)),
        Case(ops.leaky_relu, [1.0, -6], np.int32([1, -3]), 2, dtype=tf.float32),
        Case(ops.leaky_relu, [1.0, -1.5], np.float32([1, -3]), 0.5),
        Case(ops.swish, lambda x, beta: x * special.expit(beta * x), floats(5), floats()),
        Case(ops.crelu, [[1.0, 0], [0, 2]], np.float32([[1, -2]]), 0),
    ]
)

test_gradient_ops = table_test(
    [
        Case(op, lambda g, x, slope=slope: g * slope(x), floats(9), POINTS.astype(np.float32))
        for op, slope in [
            (raw.ReluGrad, lambda x: x > 0),
            (raw.Relu6Grad, lambda x: (x > 0) & (x < 6)),
            (raw.LeakyReluGrad, lambda x: np.where(x > 0, 1, 0.2)),
            (raw.EluGrad, lambda y: np.where(y < 0, y + 1, 1)),
            (raw.SeluGrad, lambda y: np.where(y < 0, y + SELU_SCALE * SELU_ALPHA, SELU_SCALE)),
            (raw.SoftplusGrad, special.expit),
            (raw.SoftsignGrad, lambda x: (1 + abs(x)) ** -2),
            (
                raw._GeluGrad,
                lambda x: special.ndtr(x) + x * np.exp(-x * x / 2) / np.sqrt(2 * np.pi),
            ),
            (raw._ApproximateGeluGrad, lambda x: tanh_gelu(x + 1e-20j).imag * 1e20),
            (raw._SiluGrad, lambda x: special.expit(x) * (1 + x * special.expit(-x))),
        ]
    ]
)


@pytest.mark.parametrize("function", [ops.relu, ops.softplus, ops.gelu, approximate_gelu, ops.silu])
def test_limits(function):
    x = tf.constant([-np.inf, -1e30, 1e30, np.inf, np.nan])
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = function(x)
    np.testing.assert_array_equal(y, np.float32([0, 0, 1e30, np.inf, np.nan]))
    np.testing.assert_array_equal(tape.gradient(y, x).numpy()[:4], [0, 0, 1, 1])


def test_mistakes():
    with pytest.raises(TypeError, match="alpha"):
        ops.leaky_relu([1.0], tf.Variable(0.1))
    with pytest.raises(ValueError, match="int32"):
        ops.gelu([1])
