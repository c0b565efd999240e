import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test


def normalized(x, order, axis):
    length = np.linalg.norm(x, order, axis, keepdims=True)
    return x / length, length


test_norms = table_test(
    [
        Case(tf.norm, np.linalg.norm, floats(2, 3, 2)),
        Case(tf.norm, lambda x: np.linalg.norm(x) + 0j, floats(3, dtype=np.complex64)),
        Case(tf.norm, np.linalg.norm, floats(3, dtype=np.complex64), 1, dtype=tf.float32),
        *(
            Case(tf.norm, np.linalg.norm, floats(2, 3), order, -1, True, name=f"vector-{order}")
            for order in (0.5, 1, 2, 3, np.inf)
        ),
        *(
            Case(tf.norm, np.linalg.norm, floats(2, 3, 2), order, (-1, 1), name=f"matrix-{order}")
            for order in ("fro", 1, np.inf)
        ),
        Case(tf.linalg.normalize, normalized, floats(2, 3), 2, 1),
        Case(tf.linalg.normalize, normalized, floats(2, 3), 1, (0, 1)),
    ]
)


@pytest.mark.parametrize(
    ("order", "axis", "error"),
    [
        ("fro", None, ValueError),
        (0, None, ValueError),
        (3, [0, 1], ValueError),
        (1, [0, 0], ValueError),
        (1, [0], ValueError),
    ],
)
def test_bad_arguments(order, axis, error):
    with pytest.raises(error, match="norm"):
        tf.norm(tf.ones([2, 3]), order, axis)


def test_the_gradient_at_the_origin_is_zero():
    rows = tf.Variable([[0.0, 0.0], [3.0, 4.0]])
    with tf.GradientTape() as tape:
        lengths = tf.norm(rows, axis=1)
    np.testing.assert_allclose(tape.gradient(lengths, rows), [[0, 0], [0.6, 0.8]], rtol=1e-6)
