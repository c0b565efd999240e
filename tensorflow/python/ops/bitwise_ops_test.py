import numpy as np

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import Case, ints, table_test


def rows(dtype):
    x, y = ints(20, low=-999, high=999, dtype=dtype), ints(2, 1, low=-99, high=99, dtype=dtype)
    widest = 8 * x.itemsize - 1
    distances = np.array([[-1], [0], [3], [widest], [widest + 1], [100]]).astype(dtype)
    return [
        Case(tf.bitwise.bitwise_and, np.bitwise_and, x, y),
        Case(tf.bitwise.bitwise_or, np.bitwise_or, x, y),
        Case(tf.bitwise.bitwise_xor, np.bitwise_xor, x, y),
        Case(tf.bitwise.invert, np.invert, x),
        Case(tf.bitwise.left_shift, x << distances.clip(0, widest), x, distances),
        Case(tf.bitwise.right_shift, x >> distances.clip(0, widest), x, distances),
        Case(raw.PopulationCount, np.bitwise_count(x.view(f"u{x.itemsize}")), x, dtype=tf.uint8),
    ]


test_bitwise = table_test([row for kind in "iu" for size in "1248" for row in rows(kind + size)])
