import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test

INVALID = tf.errors.InvalidArgumentError

test_broadcast_and_tile = table_test(
    [
        Case(
            tf.broadcast_to, np.broadcast_to, floats(3, 1), np.int32([2, 3, 4]), static_shape=False
        ),
        Case(
            tf.broadcast_to,
            np.broadcast_to,
            floats(2, 1, 2, 1, 2, 1),
            np.int64([2, 2, 2, 2, 2, 2]),
            static_shape=False,
        ),
        Case(tf.broadcast_to, np.broadcast_to, floats(1, 3), np.int32([0, 3]), static_shape=False),
        Case(tf.tile, np.tile, floats(2, 1, 3), np.int32([2, 3, 2]), static_shape=False),
        Case(tf.tile, np.tile, floats(2, 3), np.int64([1, 1]), static_shape=False),
        Case(tf.tile, np.tile, floats(2, 3), np.int32([0, 2]), static_shape=False),
    ]
)

test_repeat = table_test(
    [
        Case(tf.repeat, np.repeat, floats(2, 3), np.int32(2), static_shape=False),
        Case(lambda x: tf.repeat(x, 3, -2), lambda x: np.repeat(x, 3, -2), floats(2, 2, 3)),
        Case(
            lambda x, n: tf.repeat(x, n, 1),
            lambda x, n: np.repeat(x, n, 1),
            floats(2, 5),
            np.int32([0, 2, 0, 3, 0]),
            static_shape=False,
        ),
        Case(lambda x: tf.repeat(x, [2, 1], 0), lambda x: x[[0, 0, 1]], floats(2, 3)),
    ]
)


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (INVALID, "cannot be broadcast", lambda: tf.broadcast_to([1, 2], [3])),
        (INVALID, "cannot be broadcast", lambda: tf.broadcast_to([[1]], [3])),
        (INVALID, "negative", lambda: tf.tile([1], [-1])),
        (INVALID, "each axis", lambda: tf.tile([1], [1, 1])),
        (INVALID, "overflows", lambda: tf.tile([1, 2, 3], [2**62])),
        (ValueError, "one for each item", lambda: tf.repeat([1, 2], [1, 2, 3])),
        (ValueError, "axis", lambda: tf.repeat([1, 2], 2, axis=1)),
        (TypeError, "integers", lambda: tf.repeat([1, 2], 1.5)),
    ],
)
def test_bad_input(error, message, call):
    with pytest.raises(error, match=message):
        call()


def test_the_gradient_of_repeat_is_dense():
    x = tf.Variable([1.0, 2.0])
    with tf.GradientTape() as tape:
        y = tf.repeat(x, [1, 2])
    np.testing.assert_array_equal(0.5 * tape.gradient(y, x), [0.5, 1])
