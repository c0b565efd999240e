import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test

IDS = np.int64([[4, 1], [0, 4]])


def clipped_rows(table, ids):
    rows = table[ids]
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True) / 0.75, 1)


test_lookup = table_test(
    [
        Case(tf.nn.embedding_lookup, lambda table, ids: table[ids], floats(5, 3), IDS),
        Case(
            lambda x, ids: tf.nn.embedding_lookup([x[:2], x[2:4], x[4:]], ids),
            lambda table, ids: table[ids],
            floats(5, 3),
            IDS,
        ),
        Case(
            lambda x, ids: tf.nn.embedding_lookup(x, ids, max_norm=0.75),
            clipped_rows,
            floats(5, 2),
            IDS,
        ),
    ]
)


def test_sharded_variables_get_sparse_gradients():
    shards = [tf.Variable([[1.0], [2.0]]), tf.Variable([[3.0]])]
    with tf.GradientTape() as tape:
        rows = tf.nn.embedding_lookup(shards, [2, 1, 2])
    assert rows.numpy().tolist() == [[3], [2], [3]]
    assert [each.indices.numpy().tolist() for each in tape.gradient(rows, shards)] == [[1], [0, 0]]


@pytest.mark.parametrize("params", [None, []])
def test_a_table_is_needed(params):
    with pytest.raises(ValueError, match="table"):
        tf.nn.embedding_lookup(params, [0])
