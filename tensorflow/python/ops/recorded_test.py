import numpy as np

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test
from tensorflow.python.testing.recorded import recorded_test

test_arithmetic = recorded_test(__file__, "arithmetic")
test_state = recorded_test(__file__, "state")
test_functions = recorded_test(__file__, "functions")


def moved_sample(shift):
    def draw(mean):
        return tf.random.stateless_parameterized_truncated_normal(
            [3], [1, 2], mean, 1.0, mean - 1, mean + 2
        )

    return draw(shift) - draw(tf.zeros_like(shift))


# Upstream's gradients of these are absent and wrong.
test_gradients = table_test([
    Case(lambda x: tf.raw_ops.Snapshot(input=x), np.copy, floats(2)),
    Case(moved_sample, np.copy, floats(3), gradients=1),
])  # fmt: skip
