import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test

test_tensordot = table_test(
    [
        Case(tf.tensordot, np.tensordot, floats(2), floats(3, 2), 0),
        Case(tf.tensordot, np.tensordot, floats(2, 2, 3), floats(3, 2), 1),
        Case(tf.tensordot, np.tensordot, floats(2, 3), floats(2, 3), 2),
        Case(tf.tensordot, np.tensordot, floats(3, 2), floats(2, 3), (0, -1)),
        Case(tf.tensordot, np.tensordot, floats(3, 4, 2), floats(2, 2, 3), [[2, 0], [1, -1]]),
        Case(tf.tensordot, np.tensordot, floats(2), floats(3), [[], []]),
        Case(tf.tensordot, np.tensordot, floats(2, 0), floats(0, 3), 1),
        Case(
            tf.tensordot,
            np.tensordot,
            floats(3, 2),
            floats(4, 3),
            np.array([[0], [1]]),
            static_shape=False,
        ),
    ]
)


@pytest.mark.parametrize(
    ("axes", "error"),
    [
        (1, tf.errors.InvalidArgumentError),
        (3, ValueError),
        (-1, ValueError),
        ([[0], [0, 1]], ValueError),
        ([[0, 0], [0, 1]], ValueError),
        ([0, 0, 0], ValueError),
        ([[5], [0]], IndexError),
    ],
)
def test_bad_axes(axes, error):
    with pytest.raises(error):
        tf.tensordot(tf.ones([2, 3]), tf.ones([2, 3]), axes)
