import pytest

import tensorflow as tf
from tensorflow import distribute

(_cpu,) = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(_cpu, [tf.config.LogicalDeviceConfiguration()] * 3)
strategy, Dataset = distribute.MirroredStrategy(["CPU:0", "CPU:1", "CPU:2"]), tf.data.Dataset


def parts(value):
    return [x.numpy().tolist() for x in strategy.experimental_local_results(value)]


def test_batches_are_split_and_the_last_may_leave_a_replica_empty():
    dataset = strategy.experimental_distribute_dataset(Dataset.range(9).batch(7))
    assert isinstance(dataset, distribute.DistributedDataset)
    assert list(map(parts, dataset)) == [[[0, 1, 2], [3, 4, 5], [6]], [[7], [8], []]]
    static = strategy.experimental_distribute_dataset(Dataset.range(9).batch(7, True))
    assert list(map(parts, static)) == [[[0, 1, 2], [3, 4, 5], [6]]]
    assert dataset.cardinality == 2
    with pytest.raises(ValueError, match="batch"):
        strategy.experimental_distribute_dataset(Dataset.range(9))


def from_function():
    def make(context):
        assert (context.num_input_pipelines, context.num_replicas_in_sync) == (1, 3)
        return Dataset.range(8).batch(context.get_per_replica_batch_size(6), True)

    return strategy.distribute_datasets_from_function(make)


def test_a_functions_batches_are_dealt_out():
    iterator = iter(from_function())
    assert isinstance(iterator, distribute.DistributedIterator)
    assert parts(iterator.get_next()) == [[0, 1], [2, 3], [4, 5]]
    assert parts(iterator.get_next_as_optional().get_value()) == [[6, 7], [], []]
    assert not iterator.get_next_as_optional().has_value()
    with pytest.raises(tf.errors.OutOfRangeError):
        iterator.get_next()


@pytest.mark.parametrize(
    "make",
    [from_function, lambda: strategy.experimental_distribute_dataset(Dataset.range(8).batch(6))],
)
def test_iterating_in_a_function(make):
    def add(total, batch):
        return total + strategy.reduce("SUM", batch, 0)

    @tf.function
    def loop(items):
        total = tf.constant(0, tf.int64)
        for batch in items:
            total = add(total, batch)
        return total

    dataset = make()
    assert int(loop(dataset)) == int(loop(iter(dataset))) == 28
    assert int(dataset.reduce(tf.constant(0, tf.int64), add)) == 28
    step = tf.function(lambda batch: add(0, batch), input_signature=[dataset.element_spec])
    assert [int(step(batch)) for batch in dataset] == [15, 13]
    take, iterator = tf.function(lambda iterator: add(0, next(iterator))), iter(dataset)
    assert [int(take(iterator)) for _ in range(2)] == [15, 13]
    with pytest.raises(tf.errors.OutOfRangeError):
        take(iterator)


@pytest.mark.parametrize("is_split", [True, False])
def test_composite_elements(is_split):
    rows = tf.ragged.constant([[1], [2, 3]])
    source = Dataset.from_tensor_slices({"ragged": rows, "sparse": rows.to_sparse()})
    if is_split:
        (batch,) = strategy.experimental_distribute_dataset(source.batch(2))
    else:
        (batch,) = strategy.distribute_datasets_from_function(lambda _: source.batch(1))
    assert [x.to_list() for x in batch["ragged"].values] == [[[1]], [[2, 3]], []]
    dense = [tf.sparse.to_dense(x).numpy().tolist() for x in batch["sparse"].values]
    assert dense == [[[1, 0]], [[2, 3]], []]


def test_a_pipeline_for_each_replica():
    mode = distribute.InputReplicationMode.PER_REPLICA
    dataset = strategy.distribute_datasets_from_function(
        lambda context: Dataset.range(context.input_pipeline_id).batch(1),
        distribute.InputOptions(experimental_replication_mode=mode),
    )
    assert list(map(parts, dataset)) == [[[], [0], [0]], [[], [], [1]]]


def test_a_checkpoint_holds_the_position(tmp_path):
    first, second = iter(from_function()), iter(from_function())
    next(first)
    tf.train.Checkpoint(at=second).restore(tf.train.Checkpoint(at=first).save(tmp_path / "at"))
    assert list(map(parts, second)) == [[[6, 7], [], []]]
