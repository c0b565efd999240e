import tempfile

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


def saved_total():
    with tf.init_scope(), tempfile.TemporaryDirectory() as folder:
        module, numbers = tf.Module(), tf.data.Dataset.range(4)
        module.total = tf.function(lambda: numbers.reduce(np.int64(0), tf.add), [])
        tf.saved_model.save(module, folder)
        return tf.saved_model.load(folder).total()


# A dataset that no attribute holds is saved by an op of our own.
test_untracked_dataset = table_test([Case(saved_total, 6)])
