import ml_dtypes
import numpy as np
import pytest
from scipy import special

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import Case, floats, ints, table_test

INTEGERS = [np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64]
RING = [(tf.add, np.add), (tf.subtract, np.subtract), (tf.multiply, np.multiply)]
ORDERED = [(tf.maximum, np.maximum), (tf.minimum, np.minimum), (tf.math.floormod, np.mod)]
FIELD = RING + [
    (raw.Add, np.add),
    (raw.Div, np.divide),
    (tf.realdiv, np.divide),
    (tf.divide, np.divide),
    (tf.truediv, np.divide),
    (tf.math.divide_no_nan, np.divide),
    (tf.math.xdivy, np.divide),
    (tf.math.multiply_no_nan, np.multiply),
    (tf.pow, np.power),
    (tf.math.xlogy, special.xlogy),
    (tf.math.xlog1py, special.xlog1py),
    (tf.math.squared_difference, lambda x, y: np.abs(x - y) ** 2 + 0 * x),
]
REAL = ORDERED + [(tf.atan2, np.arctan2), (tf.truncatemod, np.fmod), (raw.Mod, np.fmod)]


def rows(functions, dtype, gradients):
    x, y = floats(2, 1, 3, low=0.4, dtype=dtype), floats(2, 1, low=0.4, dtype=dtype)
    return [Case(*pair, x, y, gradients=gradients, name=x.dtype.name) for pair in functions]


def truncated(x, y):
    return (x - np.fmod(x, y)) // y


def integer_rows(dtype):
    limits = np.iinfo(dtype)
    x = np.array([limits.min, limits.max, 0, 7, -7 if limits.min else 100], dtype)[:, None]
    y = np.array([limits.max, 1, 2, 7] + ([-1, -2, limits.min] if limits.min else []), dtype)
    division = [
        (tf.math.floordiv, np.floor_divide),
        (tf.truncatediv, truncated),
        (raw.Div, truncated),
    ]
    return [Case(*pair, x, y, name=x.dtype.name) for pair in RING + ORDERED + division]


test_floats = table_test(
    rows(FIELD + REAL, np.float32, 2)
    + rows(FIELD + REAL, np.float64, 0)
    + rows(FIELD + REAL, np.float16, 0)
    + rows(FIELD + REAL, ml_dtypes.bfloat16, 0)
    + rows(FIELD, np.complex64, 2)
    + rows(FIELD, np.complex128, 0)
)

test_integers = table_test(
    [row for dtype in INTEGERS for row in integer_rows(dtype)]
    + [
        Case(tf.pow, np.power, ints(4, 1), ints(6, low=0, high=40)),
        Case(tf.truncatemod, [0, -1, 1], np.int32([-(2**31), -7, 7]), np.int32([-1, 2, -2])),
        Case(tf.math.squared_difference, lambda x, y: (x - y) ** 2, ints(5), ints(5)),
        Case(tf.truediv, np.divide, np.int8([1, 7]), np.int8(2), dtype=tf.float32),
        Case(tf.divide, np.divide, np.int32([1, 7]), 2, dtype=tf.float64),
        Case(tf.math.divide_no_nan, [0, 3.5], np.int32([1, 7]), np.int32([0, 2]), dtype=tf.float64),
    ]
)

test_broadcasting = table_test(
    [
        Case(tf.subtract, np.subtract, floats(*x), floats(*y), gradients=gradients, name=f"{x}{y}")
        for x, y, gradients in [
            ((), (), 2),
            ((3,), (), 2),
            ((1, 1), (3,), 2),
            ((2, 0, 3), (1, 3), 2),
            ((2, 1, 2, 1, 2, 1, 2), (2, 1, 2, 1, 2, 1), 1),
            ((7001, 10), (10,), 0),
            ((7001, 10), (7001, 1), 0),
            ((101, 1), (101, 769), 0),
        ]
    ]
)

ODD = np.float32([np.nan, np.inf, -1, 0])
EXTREME = np.complex128([1e-300, 1e120, 1e300]) * (1 + 1j)
SIGNED = np.float32([[7.5], [-7.5]]), np.float32([2, -2])

test_edges = table_test(
    [
        Case(function, np.zeros(4), *operands, gradients=0)
        for function, operands in [
            (tf.math.divide_no_nan, (ODD, 0)),
            (tf.math.multiply_no_nan, (ODD, 0)),
            (tf.math.xdivy, (0, ODD)),
            (tf.math.xlogy, (0, ODD)),
            (tf.math.xlog1py, (0, ODD)),
        ]
    ]
    + [Case(tf.pow, np.power, floats(9), exponent) for exponent in (0, 1, 2, 3, 7)]
    + [Case(tf.pow, np.power, floats(9, low=0.5), exponent) for exponent in (-2, -1, -0.5, 0.5)]
    + [
        Case(tf.maximum, np.maximum, ODD[:, None], ODD, gradients=0),
        Case(tf.minimum, np.minimum, ODD[:, None], ODD, gradients=0),
        Case(tf.math.floordiv, np.floor_divide, *SIGNED, gradients=0),
        Case(tf.truncatediv, truncated, *SIGNED, gradients=0),
        Case(tf.math.mod, np.mod, *SIGNED),
        Case(tf.truncatemod, np.fmod, *SIGNED),
        Case(
            tf.pow,
            np.power,
            np.complex64([0, 0, 1j, 2j]),
            np.complex64([0, 2.5, 2, -3]),
            gradients=0,
        ),
        Case(tf.math.xdivy, np.divide, np.float32([0, 1]), np.float32([2, 3]), name="zero"),
        Case(tf.divide, [0.5j] * 3, EXTREME * 1j, EXTREME * 2, gradients=0, name="extreme"),
        Case(tf.add, [b"ac", b"bc"], np.array([b"a", b"b"]), "c"),
    ]
)


def sum_of(*terms):
    return tf.add_n(terms)


test_sums = table_test(
    [
        Case(sum_of, lambda x: x, floats(3)),
        Case(sum_of, lambda *terms: sum(terms), *floats(4, 2, 3)),
        Case(sum_of, lambda *terms: sum(terms), *floats(3, 40001), gradients=0),
        Case(sum_of, np.add, *ints(2, 5)),
        Case(sum_of, 2052.0, *np.float16([2048, 1, 1, 1, 1]), gradients=0, tolerance=1e-9),
        Case(lambda x: tf.math.accumulate_n([x, x], [3], x.dtype), lambda x: 2 * x, floats(3)),
        Case(tf.scalar_mul, np.multiply, floats(), floats(3), needs="rank"),
    ]
)


def test_indexed_slices():
    slices = tf.IndexedSlices(tf.constant([1.0, 2]), tf.constant([2, 2]), tf.constant([3]))
    doubled = tf.scalar_mul(2, slices)
    assert isinstance(doubled, tf.IndexedSlices)
    np.testing.assert_array_equal(tf.add_n([doubled, slices, [1.0, 1, 1]]), [1, 1, 10])


def test_derivatives_of_a_whole_power_are_finite_at_zero():
    t = tf.constant([0.0, 3.0])

    def derivative(order):
        if order == 0:
            return t**2
        with tf.GradientTape() as tape:
            tape.watch(t)
            lower = derivative(order - 1)
        return tape.gradient(lower, t)

    for order, expected in enumerate([[0, 9], [0, 6], [2, 2], [0, 0], [0, 0]]):
        np.testing.assert_array_equal(derivative(order), expected)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tf.math.floordiv([1, 2], [1, 0]), tf.errors.InvalidArgumentError, "by zero"),
        (lambda: tf.math.mod(np.ones(99999, int), 0), tf.errors.InvalidArgumentError, "by zero"),
        (lambda: tf.pow(2, -1), tf.errors.InvalidArgumentError, "negative integer powers"),
        (lambda: tf.add([1, 2], [1, 2, 3]), tf.errors.InvalidArgumentError, "Incompatible"),
        (lambda: tf.add(tf.constant(1), tf.constant(1.0)), tf.errors.InvalidArgumentError, "int32"),
        (lambda: tf.divide(tf.constant(1), tf.constant(1.0)), TypeError, "same dtype"),
        (lambda: tf.add_n([]), ValueError, "at least one"),
        (lambda: tf.add_n([[1], [1, 2]]), tf.errors.InvalidArgumentError, "shapes"),
        (lambda: tf.math.accumulate_n([1], tensor_dtype=tf.float32), TypeError, "tensor_dtype"),
        (lambda: tf.math.accumulate_n([1], shape=[2]), ValueError, "compatible"),
        (lambda: tf.scalar_mul([1, 2], 1), ValueError, "rank 0"),
    ],
)
def test_mistakes(call, error, message):
    with pytest.raises(error, match=message):
        call()
