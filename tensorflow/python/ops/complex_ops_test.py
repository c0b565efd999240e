import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import Case, floats, table_test

PARTS = [
    (tf.math.real, np.real),
    (tf.math.imag, np.imag),
    (tf.math.angle, np.angle),
    (tf.math.conj, np.conj),
]

test_complex = table_test(
    [
        Case(*pair, floats(5, dtype=dtype), gradients=gradients, name=dtype)
        for pair in PARTS
        for dtype, gradients in [("complex64", 2), ("complex128", 0), ("float64", 0)]
    ]
    + [
        Case(tf.complex, lambda x, y: x + 1j * y, floats(3), floats(2, 1), dtype=tf.complex64),
        Case(tf.complex, 1 + 2j, np.float64(1), np.float64(2), dtype=tf.complex128),
    ]
)


def test_mistakes():
    with pytest.raises(TypeError, match="int32"):
        tf.complex(1, 2)
    with pytest.raises(TypeError, match="numeric"):
        tf.math.conj("text")
    with pytest.raises(tf.errors.InvalidArgumentError, match="precision"):
        raw.Real(np.complex64(1), Tout=tf.float64)
