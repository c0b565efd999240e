import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test

INVALID = tf.errors.InvalidArgumentError


def reverse_rows(x, lengths):
    return np.stack([np.concatenate([row[:n][::-1], row[n:]]) for row, n in zip(x, lengths)])


test_permute = table_test(
    [
        Case(tf.transpose, np.transpose, floats(2, 3, 4)),
        Case(tf.transpose, np.transpose, floats()),
        Case(tf.transpose, np.transpose, floats(2, 3, 4), np.int64([1, -1, 0]), static_shape=False),
        Case(lambda x: tf.transpose(x, [1, 0, 2]), lambda x: x.swapaxes(0, 1), floats(3, 1, 2)),
        Case(tf.transpose, np.transpose, np.arange(70 * 90, dtype=np.int16).reshape(70, 90)),
        Case(
            lambda x: tf.transpose(x, conjugate=True),
            lambda x: x.conj().T,
            np.complex128([[1j, 2], [3 - 1j, 4]]),
        ),
        Case(tf.math.invert_permutation, np.int32([2, 4, 3, 0, 1]), np.int32([3, 4, 0, 2, 1])),
        Case(tf.reverse, lambda x, axes: x[::-1, :, ::-1], floats(2, 3, 4), np.int32([-1, 0])),
        Case(lambda x: tf.reverse(x, []), lambda x: x, floats(3)),
        Case(
            lambda x, n: tf.reverse_sequence(x, n, 1),
            reverse_rows,
            floats(3, 4, 2),
            np.int32([4, 0, 3]),
        ),
        Case(
            lambda x, n: tf.reverse_sequence(x, n, seq_axis=0, batch_axis=1),
            lambda x, n: reverse_rows(x.T, n).T,
            floats(4, 2),
            np.int64([2, 3]),
        ),
        Case(tf.roll, np.roll, floats(3, 4, 2), np.int32([1, -5, 7]), np.int32([0, -2, 0])),
        Case(lambda x: tf.roll(x, 5, 1), lambda x: np.roll(x, 5, 1), floats(3, 1000)),
        Case(lambda x: tf.roll(x, 2, 0), lambda x: x, floats(0, 2)),
    ]
)


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (INVALID, "twice", lambda: tf.transpose([[1]], [0, 0])),
        (INVALID, "each axis", lambda: tf.transpose([[1]], [0])),
        (INVALID, "must be in", lambda: tf.transpose([[1]], [0, 2])),
        (INVALID, "twice", lambda: tf.math.invert_permutation([0, 0])),
        (INVALID, "is not in", lambda: tf.math.invert_permutation([-1, 0])),
        (INVALID, "twice", lambda: tf.reverse([1], [0, -1])),
        (INVALID, r"seq_lengths\[0\] = 3", lambda: tf.reverse_sequence([[1, 2]], [3], 1)),
        (INVALID, "two axes", lambda: tf.reverse_sequence([[1, 2]], [1], 0)),
        (INVALID, "shift and axis", lambda: tf.roll([[1]], 1, [0, 1])),
    ],
)
def test_bad_input(error, message, call):
    with pytest.raises(error, match=message):
        call()
