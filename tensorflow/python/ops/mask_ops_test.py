import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test

INVALID = tf.errors.InvalidArgumentError
MASK = np.array([[True, False, True], [False, False, True]])

test_masks = table_test(
    [
        Case(tf.where, np.argwhere, MASK, static_shape=False),
        Case(tf.where, np.argwhere, np.float32([0, -0.0, np.nan, 2]), static_shape=False),
        Case(
            tf.where,
            np.argwhere,
            np.random.default_rng(0).integers(2, size=[30, 7, 200]),
            static_shape=False,
        ),
        Case(tf.where, np.argwhere, np.zeros([2, 0], bool), static_shape=False),
        Case(tf.where, np.where, MASK, floats(3), floats(), dtype=tf.float32),
        Case(tf.boolean_mask, lambda x, mask: x[mask], floats(2, 3, 2), MASK, static_shape=False),
        Case(
            lambda x, mask: tf.boolean_mask(x, mask, 1),
            lambda x, mask: x[:, mask],
            floats(2, 2, 3),
            MASK,
            static_shape=False,
        ),
        Case(
            tf.boolean_mask,
            lambda x, mask, axis: x[:, mask],
            floats(2, 3),
            MASK[0],
            np.int64(-1),
            static_shape=False,
        ),
        Case(
            tf.sequence_mask,
            np.array([[True, False], [False, False], [True, True]]),
            np.int32([1, -1, 2]),
            static_shape=False,
        ),
        Case(tf.sequence_mask, np.zeros([0, 0], bool), np.int64([])),
        Case(
            lambda n: tf.sequence_mask(n, 3, tf.float32),
            np.float32([[[1, 1, 1], [1, 0, 0]]]),
            np.int64([[2**32, 1]]),
        ),
    ]
)


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (ValueError, "both", lambda: tf.where([True], [1])),
        (INVALID, "dtype", lambda: tf.where(["a"])),
        (ValueError, "does not fit", lambda: tf.boolean_mask([1, 2], [True])),
        (ValueError, "does not fit", lambda: tf.boolean_mask([1], [[True]])),
        (ValueError, "scalar", lambda: tf.sequence_mask([1], [3])),
    ],
)
def test_bad_input(error, message, call):
    with pytest.raises(error, match=message):
        call()
