import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import Case, table_test
from tensorflow.python.testing.recorded import recorded_test

test_recorded = recorded_test(__file__, "tables")


def sizes_around_release(keys):
    def table():
        return raw.MutableHashTableV2(tf.int64, tf.int64, shared_name="table_of_a_model")

    raw.LookupTableInsertV2(table(), keys, keys)
    before = raw.LookupTableSizeV2(table())
    raw._ReleaseSharedResources("_of_a_model")
    return tf.stack([before, raw.LookupTableSizeV2(table())])


test_release = table_test([Case(sizes_around_release, np.array([2, 0]), np.array([4, 5]))])

MAKERS = {
    "strings": lambda: tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, -1),
    "integers": lambda: tf.lookup.experimental.MutableHashTable(tf.int64, tf.int64, -1),
    "dense": lambda: tf.lookup.experimental.DenseHashTable(tf.int64, tf.int64, -1, -1, -2, 4),
}


def as_keys(table, numbers):
    numbers = tf.constant(numbers, tf.int64)
    return tf.as_string(numbers) if table.key_dtype == tf.string else numbers


@pytest.mark.parametrize("kind", MAKERS)
def test_random_changes_agree_with_a_dict(kind):
    table, expected = MAKERS[kind](), {}
    random = np.random.default_rng(0)
    universe = np.arange(200) * 16
    for _ in range(200):
        added, removed = random.choice(universe, (2, 20))
        values = random.integers(0, 1000, 20)
        table.insert(as_keys(table, added), values)
        table.remove(as_keys(table, removed))
        expected.update(zip(added, values))
        expected = {key: value for key, value in expected.items() if key not in removed}
        assert table.size() == len(expected)
        found = table.lookup(as_keys(table, universe))
        assert found.numpy().tolist() == [expected.get(key, -1) for key in universe]


@pytest.mark.parametrize("kind", MAKERS)
def test_restoring_replaces_the_entries(kind):
    saved, restored = MAKERS[kind](), MAKERS[kind]()
    saved.insert(as_keys(saved, [1, 2]), [10, 20])
    restored.insert(as_keys(saved, [3]), [30])
    restored._restore_from_tensors(saved._serialize_to_tensors())
    assert restored.lookup(as_keys(saved, [1, 2, 3])).numpy().tolist() == [10, 20, -1]


def test_a_function_changes_a_table_in_program_order():
    table = MAKERS["integers"]()

    @tf.function
    def count(keys):
        table.insert(keys, tf.maximum(table.lookup(keys), 0) + 1)
        counts = table.lookup(keys)
        assert counts.shape == keys.shape
        return counts

    assert count(as_keys(table, [1, 2])).numpy().tolist() == [1, 1]
    assert count(as_keys(table, [2, 3])).numpy().tolist() == [2, 1]


@pytest.mark.parametrize(
    "make",
    [*MAKERS.values(), lambda: tf.lookup.experimental.MutableHashTable("int64", "int64", [0])],
)
def test_a_graph_names_its_table_until_the_name_is_released(make):
    table = make()
    create = tf.function(table._create_resource)
    value = tf.ones([1, *table._value_shape], tf.int64)
    raw.LookupTableInsertV2(create(), as_keys(table, [1]), value)
    assert raw.LookupTableSizeV2(create()) == 1
    raw._ReleaseSharedResources(table._shared_name)
    assert raw.LookupTableSizeV2(create()) == 0


def test_a_session_runs_the_initializers():
    with tf.Graph().as_default() as graph:
        table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a"], [4]), 0)
        found = table.lookup(tf.constant(["a", "b"]))
    with tf.compat.v1.Session(graph=graph) as session:
        with pytest.raises(tf.errors.FailedPreconditionError, match="not initialized"):
            session.run(found)
        session.run(graph.get_collection("table_initializer"))
        assert session.run(found).tolist() == [4, 0]
