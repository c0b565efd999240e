import ml_dtypes
import numpy as np
import pytest
from scipy import special

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import Case, floats, ints, table_test

# The function, its reference, and a range of real arguments.
ANALYTIC = [
    (tf.negative, np.negative, -2, 2),
    (tf.abs, np.abs, -2, 2),
    (tf.sign, np.sign, -2, 2),
    (tf.square, np.square, -2, 2),
    (tf.sqrt, np.sqrt, 0.3, 4),
    (tf.math.rsqrt, lambda x: 1 / np.sqrt(x), 0.3, 4),
    (tf.math.reciprocal, np.reciprocal, 0.3, 4),
    (tf.math.reciprocal_no_nan, np.reciprocal, 0.3, 4),
    (raw.Inv, np.reciprocal, 0.3, 4),
    (tf.exp, np.exp, -2, 2),
    (tf.math.expm1, np.expm1, -2, 2),
    (tf.math.log, np.log, 0.3, 4),
    (tf.math.log1p, np.log1p, -0.5, 1),
    (tf.sin, np.sin, -4, 4),
    (tf.cos, np.cos, -4, 4),
    (tf.tan, np.tan, -1.2, 1.2),
    (tf.asin, np.arcsin, -0.8, 0.8),
    (tf.acos, np.arccos, -0.8, 0.8),
    (tf.atan, np.arctan, -0.8, 2),
    (tf.sinh, np.sinh, -2, 2),
    (tf.cosh, np.cosh, -2, 2),
    (tf.tanh, np.tanh, -1.2, 1.2),
    (tf.asinh, np.arcsinh, -0.8, 2),
    (tf.acosh, np.arccosh, 1.3, 4),
    (tf.atanh, np.arctanh, -0.8, 0.8),
    (tf.sigmoid, lambda x: 1 / (1 + np.exp(-x)), -2, 2),
]
REAL_ONLY = [
    (tf.math.erf, special.erf, -2, 2),
    (tf.math.erfc, special.erfc, -2, 2),
    (tf.math.log_sigmoid, special.log_expit, -5, 5),
]


def rows(functions, dtype, gradients):
    return [
        Case(
            function,
            reference,
            floats(11, low=low, high=high, dtype=dtype),
            gradients=gradients,
            name=np.dtype(dtype).name,
        )
        for function, reference, low, high in functions
    ]


test_functions = table_test(
    rows(ANALYTIC + REAL_ONLY, np.float32, 2)
    + rows(ANALYTIC + REAL_ONLY, np.float64, 0)
    + rows(ANALYTIC + REAL_ONLY, np.float16, 0)
    + rows(ANALYTIC + REAL_ONLY, ml_dtypes.bfloat16, 0)
    + rows(ANALYTIC, np.complex64, 2)
    + rows(ANALYTIC, np.complex128, 0)
)

TIES = np.float32([-2.5, -1.5, -0.5, -0.2, 0.5, 0.7, 1.5, 2.5, 1e30, np.inf, np.nan])

test_edges = table_test(
    [
        Case(tf.floor, np.floor, TIES, gradients=0),
        Case(tf.math.ceil, np.ceil, TIES, gradients=0),
        Case(tf.round, np.rint, TIES, gradients=0),
        Case(tf.math.rint, np.rint, TIES.astype(np.float64), gradients=0),
        Case(tf.round, np.round, ints(5)),
        Case(tf.abs, np.abs, np.int8([-128, -3, 0, 127])),
        Case(tf.sign, np.sign, ints(20, dtype=np.int64)),
        Case(tf.negative, np.negative, np.int16([-32768, 0, 5])),
        Case(tf.square, np.square, np.uint16([65535, 300, 3])),
        Case(tf.sign, [0j], np.complex64([0]), gradients=0, name="zero"),
        Case(tf.abs, [5e30], np.complex64([3e30 + 4e30j]), gradients=0, name="huge"),
        Case(
            tf.math.reciprocal_no_nan, [0, 0.5], np.float32([0, 2]), dtype=tf.float32, gradients=0
        ),
        Case(tf.math.log_sigmoid, [-1000.0, 0], np.float32([-1000, 1000]), gradients=0),
        Case(tf.exp, np.exp, floats(0, 3), name="empty"),
        Case(tf.tanh, np.tanh, floats(50001, dtype=np.float16), gradients=0, name="long"),
    ]
)

test_gradient_ops = table_test(
    [
        Case(op, reference, floats(5, low=0.5, dtype=dtype), floats(5, dtype=dtype))
        for dtype in (np.float32, np.complex64)
        for op, reference in [
            (raw.TanhGrad, lambda y, dy: dy * (1 - y * y)),
            (raw.SigmoidGrad, lambda y, dy: dy * y * (1 - y)),
            (raw.SqrtGrad, lambda y, dy: dy / 2 / y.conj()),
            (raw.RsqrtGrad, lambda y, dy: -dy / 2 * y.conj() ** 3),
            (raw.ReciprocalGrad, lambda y, dy: -dy * y.conj() ** 2),
            (raw.InvGrad, lambda y, dy: -dy * y.conj() ** 2),
        ]
    ]
)


@pytest.mark.parametrize("function", [tf.math.expm1, tf.math.log1p])
def test_complex_numbers_near_zero_keep_their_digits(function):
    tiny = np.complex64(1e-10 + 2e-10j)
    np.testing.assert_allclose(function(tiny), tiny, rtol=1e-6)


def test_rounding_has_no_gradient():
    x = tf.constant(1.5)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.floor(x) + tf.round(x)
    assert tape.gradient(y, x) is None


def test_integers_have_no_square_root():
    with pytest.raises(tf.errors.InvalidArgumentError, match="Sqrt.*int32"):
        tf.sqrt(4)


def test_round_leaves_unsigned_integers():
    np.testing.assert_array_equal(tf.round(np.uint8([0, 255])), [0, 255])
