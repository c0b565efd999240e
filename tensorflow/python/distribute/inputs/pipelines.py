"""From a user's dataset to the one that a worker reads, whose elements are tuples of parts."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

from tensorflow.python.data.base import INFINITE_CARDINALITY
from tensorflow.python.data.dataset import Dataset
from tensorflow.python.data.options import AutoShardPolicy
from tensorflow.python.distribute.inputs import batches, file_shards
from tensorflow.python.distribute.inputs.datasets import DistributedDataset, Reading
from tensorflow.python.distribute.options import InputContext, InputReplicationMode
from tensorflow.python.framework.conversion import get_static_value

if TYPE_CHECKING:
    from tensorflow.python.distribute.extended import Function, StrategyExtended


def _require_dataset(dataset: Any) -> None:
    if not isinstance(dataset, Dataset):
        raise TypeError(f"Only a tf.data.Dataset can be distributed, not {dataset!r:.200}.")


def _is_per_replica(options: Any) -> bool:
    return (
        bool(options) and options.experimental_replication_mode is InputReplicationMode.PER_REPLICA
    )


def _may_end(dataset: Any) -> bool:
    return bool(get_static_value(dataset.cardinality()) != INFINITE_CARDINALITY)


def _policy(dataset: Any, workers: int) -> AutoShardPolicy:
    if workers == 1:
        return AutoShardPolicy.DATA
    policy = dataset.options().experimental_distribute.auto_shard_policy
    if policy is AutoShardPolicy.HINT:
        raise NotImplementedError(
            "AutoShardPolicy.HINT is not supported. Use `distribute_datasets_from_function`."
        )
    if policy in (AutoShardPolicy.OFF, AutoShardPolicy.DATA):
        return policy
    files = file_shards.count_files(dataset)
    if files is not None and not 0 <= files < workers:
        return AutoShardPolicy.FILE
    if policy is AutoShardPolicy.FILE:
        raise ValueError(
            f"Sharding by file needs one chain of stages that reads a file for each of {workers} "
            f"workers, but found {files or 'no'} files. Use AutoShardPolicy.DATA."
        )
    return AutoShardPolicy.DATA


def _whole(dataset: Any, function: Function) -> Function:
    """Passes each element whole, where `map` would spread a tuple."""
    spreads = type(dataset.element_spec) is tuple
    return lambda *items: function(items if spreads else items[0])


def _in_turn(extended: StrategyExtended, sources: list[Any], turns: int, may_end: bool) -> Any:
    """Each source has an element for one replica at a time."""
    pads = may_end and extended._num_replicas_in_sync > 1
    specs = [source.element_spec for source in sources]
    specs = [(batches.any_size(spec) if pads else spec,) for spec in specs]
    described = [source._described_as(spec) for source, spec in zip(sources, specs)]
    return DistributedDataset(described, Reading(extended, turns, pads))


def from_dataset(extended: StrategyExtended, dataset: Any, options: Any) -> DistributedDataset:
    """Splits each batch among the replicas of all workers."""
    _require_dataset(dataset)
    if _is_per_replica(options):
        raise NotImplementedError("PER_REPLICA needs `distribute_datasets_from_function`.")
    count, own = extended._num_replicas_in_sync, extended._local_replica_ids()
    if count == 1:
        return _in_turn(extended, [dataset], 1, False)
    size, may_end = batches.static_size(dataset.element_spec), _may_end(dataset)
    policy = _policy(dataset, extended._num_workers)
    if policy is AutoShardPolicy.DATA:
        parts = dataset.map(_whole(dataset, lambda batch: batches.split(batch, count, own)))
        # Workers read the same batches, so they need not ask each other if sizes are static.
        pads = may_end and size is None and extended._in_multi_worker_mode()
        return DistributedDataset([parts], Reading(extended, 1, pads))
    if policy is AutoShardPolicy.FILE:
        dataset = file_shards.shard_files(dataset, extended._num_workers, extended._worker_index)

    def pieces(batch: Any) -> Any:
        singles = map(Dataset.from_tensors, batches.split(batch, count, range(count)))
        return functools.reduce(Dataset.concatenate, singles)

    return _in_turn(extended, [dataset.flat_map(_whole(dataset, pieces))], len(own), may_end)


def from_function(extended: StrategyExtended, make: Function, options: Any) -> DistributedDataset:
    """Hands out the batches of the worker's own dataset, or of one for each replica."""
    count, own = extended._num_replicas_in_sync, extended._local_replica_ids()
    if _is_per_replica(options):
        contexts, turns = [InputContext(count, number, count) for number in own], 1
    else:
        contexts = [InputContext(extended._num_workers, extended._worker_index, count)]
        turns = len(own)
    sources = list(map(make, contexts))
    for source in sources:
        _require_dataset(source)
    # Another worker's dataset may end even if this one's does not, and all must agree to ask.
    may_end = any(map(_may_end, sources))
    if extended._in_multi_worker_mode():
        may_end = get_static_value(extended._on_any_worker(may_end)) not in (False,)
    return _in_turn(extended, sources, turns, may_end)
