import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test

INVALID = tf.errors.InvalidArgumentError

test_fill = table_test(
    [
        Case(tf.fill, np.full, np.int32([2, 9]), floats(), dtype=tf.float32, static_shape=False),
        Case(tf.fill, np.full, np.int64([3, 20_001]), np.int16(-7), static_shape=False),
        Case(tf.zeros, np.zeros([2, 0], np.float32), np.int32([2, 0]), static_shape=False),
        Case(
            lambda size: tf.ones(size, tf.bool), np.ones(3, bool), np.int32(3), static_shape=False
        ),
        Case(tf.zeros_like, np.zeros_like, floats(2, 3)),
        Case(tf.ones_like, np.ones_like, np.complex64([2j, 3])),
        Case(lambda x: tf.zeros_like(x, tf.int8), np.zeros(2, np.int8), floats(2)),
        Case(lambda x: tf.ones_like(x, tf.float16), np.ones(2, np.float16), np.int32([4, 5])),
    ]
)

test_one_hot = table_test(
    [
        Case(
            lambda i: tf.one_hot(i, 3),
            np.float32([[0, 0, 1], [0, 0, 0], [0, 0, 0]]),
            np.int32([2, -1, 3]),
        ),
        Case(
            lambda i: tf.one_hot(i, 2, 5, -1, axis=0),
            np.int32([[-1, 5, -1], [5, -1, 5]]),
            np.uint8([1, 0, 1]),
        ),
        Case(
            lambda i, depth: tf.one_hot(i, depth, axis=1, dtype=tf.float64),
            lambda i, depth: np.eye(depth)[i].transpose(0, 2, 1),
            np.int64([[0, 3, 1], [2, 2, 0]]),
            np.int32(4),
            static_shape=False,
        ),
    ]
)


def test_strings():
    assert tf.fill([2], "a" * 40).numpy().tolist() == [b"a" * 40] * 2
    assert tf.zeros([2], tf.string).numpy().tolist() == [b"", b""]
    assert tf.zeros_like(["a"]).numpy().tolist() == [b""]
    assert tf.one_hot(1, 2, "on", "off").numpy().tolist() == [b"off", b"on"]


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (INVALID, "negative", lambda: tf.zeros([2, -1])),
        (INVALID, "negative", lambda: tf.zeros(-1)),
        (INVALID, r"2\^63", lambda: tf.ones([2**40, 2**40])),
        (tf.errors.ResourceExhaustedError, "shape", lambda: tf.zeros([2**50])),
        (TypeError, "integers", lambda: tf.zeros([2.5])),
        (INVALID, "scalar", lambda: tf.fill([2], [1, 2])),
        (NotImplementedError, "layout", lambda: tf.zeros_like(1, layout="mesh")),
        (INVALID, "depth", lambda: tf.one_hot([0], -1)),
        (INVALID, "axis", lambda: tf.one_hot([0], 2, axis=2)),
        (TypeError, "agree", lambda: tf.one_hot([0], 2, 5, 1.0)),
    ],
)
def test_bad_input(error, message, call):
    with pytest.raises(error, match=message):
        call()
