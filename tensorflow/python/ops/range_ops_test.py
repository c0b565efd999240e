import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import Case, floats, table_test

INVALID = tf.errors.InvalidArgumentError

test_range = table_test(
    [
        Case(lambda: tf.range(-7, 300_000, 3), np.arange(-7, 300_000, 3)),
        Case(tf.range, np.int32([0, 1, 2]), np.int32(3), static_shape=False),
        Case(
            tf.range,
            np.int64([5, 3, 1]),
            np.int32(5),
            np.int64(0),
            np.int32(-2),
            static_shape=False,
        ),
        Case(
            lambda n: tf.range(0, n, 0.25),
            np.float32([0, 0.25, 0.5, 0.75]),
            np.int32(1),
            static_shape=False,
        ),
        Case(
            lambda n: tf.range(n, n, dtype=tf.float64),
            np.float64([]),
            np.int32(4),
            static_shape=False,
        ),
        Case(
            tf.range,
            np.int64([-(2**63), -(2**62), 0, 2**62]),
            np.int64(-(2**63)),
            np.int64(2**63 - 1),
            np.int64(2**62),
            static_shape=False,
        ),
    ]
)

test_linspace = table_test(
    [
        Case(
            lambda a, b: tf.linspace(a, b, 5), lambda a, b: np.linspace(a, b, 5), floats(), floats()
        ),
        Case(
            lambda a, b, n: tf.linspace(a, b, n, axis=-2),
            lambda a, b, n: np.linspace(a, b, n, axis=-2),
            floats(2, 1),
            floats(3),
            np.int32(4),
            static_shape=False,
        ),
        Case(
            tf.linspace,
            np.float64([0, 0.5, 1]),
            np.int32(0),
            np.int32(1),
            np.int32(3),
            static_shape=False,
        ),
        Case(lambda n: tf.linspace(2.0, 3.0, n), np.float32([2]), np.int32(1), static_shape=False),
        Case(lambda n: tf.linspace(2.0, 3.0, n), np.float32([]), np.int32(0), static_shape=False),
        Case(
            lambda n: raw.LinSpace(2.0, 3.0, n),
            np.float32([2, 2.5, 3]),
            np.int32(3),
            static_shape=False,
        ),
        Case(lambda n: raw.LinSpace(2.0, 3.0, n), np.float32([2]), np.int64(1), static_shape=False),
    ]
)

test_meshgrid = table_test(
    [
        Case(tf.meshgrid, lambda *xs: list(np.meshgrid(*xs)), floats(2), floats(3), floats(4)),
        Case(
            lambda *xs: tf.meshgrid(*xs, indexing="ij"),
            lambda *xs: list(np.meshgrid(*xs, indexing="ij")),
            floats(2),
            floats(3),
        ),
    ]
)


def test_python_numbers_keep_their_precision():
    steps = tf.range(tf.constant(1.0, tf.float64), 2, 0.3)
    np.testing.assert_array_equal(steps, 1 + 0.3 * np.arange(4))


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (INVALID, "zero", lambda: tf.range(1, 5, 0)),
        (INVALID, "towards limit", lambda: tf.range(5, 1)),
        (INVALID, "towards limit", lambda: tf.range(0, float("nan"))),
        (INVALID, r"2\^63", lambda: tf.range(0, float("inf"))),
        (INVALID, "scalar", lambda: tf.range([1, 2])),
        (TypeError, "int32", lambda: tf.range(3.5, dtype=tf.int32)),
        (TypeError, "integer", lambda: tf.linspace(0.0, 1.0, 2.0)),
        (INVALID, "positive", lambda: raw.LinSpace(0.0, 1.0, 0)),
        (ValueError, "indexing", lambda: tf.meshgrid([1], indexing="x")),
        (TypeError, "sparse", lambda: tf.meshgrid([1], sparse=True)),
    ],
)
def test_bad_input(error, message, call):
    with pytest.raises(error, match=message):
        call()
