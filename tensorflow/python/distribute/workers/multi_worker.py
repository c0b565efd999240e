"""`tf.distribute.MultiWorkerMirroredStrategy`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tensorflow.python.distribute.cluster_resolvers import (
    TFConfigClusterResolver,
    launch,
    training_tasks,
)
from tensorflow.python.distribute.cross_device_ops import (
    CrossDeviceOps,
    ReductionToOneDevice,
    divided,
)
from tensorflow.python.distribute.extended import Function
from tensorflow.python.distribute.mirrored import (
    MirroredExtended,
    default_cross_device_ops,
    local_devices,
)
from tensorflow.python.distribute.options import (
    CommunicationImplementation,
    CommunicationOptions,
    ReduceOp,
)
from tensorflow.python.distribute.strategy import Strategy
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.training.cluster_spec import ClusterSpec

if TYPE_CHECKING:
    from tensorflow.python.distribute.workers.collectives import Collectives


class _AcrossWorkers(CrossDeviceOps):
    """Adds up each worker's devices, and then the workers."""

    def __init__(self, local: CrossDeviceOps, collectives: Collectives, replicas: int) -> None:
        self._local, self._collectives, self._replicas = local, collectives, replicas

    def batch_reduce_implementation(
        self, reduce_op: ReduceOp, value_destination_pairs: list[Any], options: Any
    ) -> list[Any]:
        values = [value for value, _ in value_destination_pairs]
        if any(len(value.values) > 1 for value in values):
            values = self._local.batch_reduce(ReduceOp.SUM, zip(values, values), options)
        own, collectives = [x.values[0] for x in values], self._collectives.with_options(options)
        sums = iter(collectives.sum([x for x in own if not isinstance(x, IndexedSlices)]))
        results = []
        for part, (_, destinations) in zip(own, value_destination_pairs):
            if isinstance(part, IndexedSlices):
                rows, indices = (collectives.gather(x, 0) for x in (part.values, part.indices))
                total: Any = IndexedSlices(rows, indices, part.dense_shape)
            else:
                total = next(sums)
            result = divided(total, self._replicas) if reduce_op is ReduceOp.MEAN else total
            results.append(self.broadcast(result, destinations))
        return results


class _MultiWorkerExtended(MirroredExtended):
    def __init__(
        self,
        container_strategy: Strategy,
        devices: tuple[str, ...],
        local_ops: CrossDeviceOps,
        place: tuple[int, list[str]],
        options: CommunicationOptions,
    ) -> None:
        from tensorflow.python.distribute.workers import collectives, startup

        group = startup.join_group(*place, collectives.timeout_of(options))
        self._worker_index, self._num_workers = group.rank, group.size
        self._collectives = collectives.Collectives(group, options)
        self._collectives.exchange_bytes(f"making a strategy with {len(devices)} devices", b"")
        ops = _AcrossWorkers(local_ops, self._collectives, len(devices) * group.size)
        super().__init__(container_strategy, devices, ops)

    def _create_variable(self, next_creator: Function, **kwargs: Any) -> Any:
        from tensorflow.python.distribute.workers import keras_backups

        # Keras may be imported after the strategy is made, but not after a model's variables.
        keras_backups.adapt_if_imported()
        return super()._create_variable(next_creator, **kwargs)

    def _from_first_worker(self, value: Any) -> Any:
        if not isinstance(value, IndexedSlices):
            return self._collectives.broadcast(value)
        count = self._collectives.broadcast(raw.Shape(value.indices)[0])
        rows, indices = (self._collectives.gather(x, 0) for x in (value.values, value.indices))
        return IndexedSlices(rows[:count], indices[:count], value.dense_shape)

    def _on_any_worker(self, condition: Any) -> Any:
        own = raw.Cast(convert_to_tensor(condition), dtypes.int32)
        return self._collectives.sum([own], "reading a distributed dataset")[0] > 0

    def _join_workers(self, tensor: Any, axis: int, options: Any) -> Any:
        return self._collectives.with_options(options).gather(tensor, axis)


def _place(resolver: Any) -> tuple[int, list[str]] | None:
    """This worker's index and the addresses of all, or None if it is alone."""
    cluster = ClusterSpec(resolver.cluster_spec())
    tasks, own = training_tasks(cluster), (resolver.task_type, resolver.task_id)
    if unknown := set(cluster.jobs) - {"chief", "worker", "evaluator"}:
        raise ValueError(f"The jobs must be chief, worker or evaluator, not {sorted(unknown)}.")
    if sum(job == "chief" for job, _ in tasks) > 1:
        raise ValueError(f"There must be one chief at most, but the cluster is {cluster}.")
    if own[0] == "evaluator":
        return None
    if tasks and own not in tasks:
        raise ValueError(f"The task {own} is not one of the workers of {cluster}.")
    if len(tasks) > 1:
        return tasks.index(own), [cluster.task_address(*task) for task in tasks]
    if (started := launch()) is not None:
        raise ValueError(f"{started.size} processes were started, but the cluster is {cluster}.")
    return None


class MultiWorkerMirroredStrategy(Strategy):
    """Replicas in several processes: one for each GPU of each worker, or else for its CPU.

    Workers are started by `mpiexec` or `srun`, or separately, each with its TF_CONFIG. Making the
    strategy waits for all of them. A process that was started alone is the only worker.
    """

    def __init__(self, cluster_resolver: Any = None, communication_options: Any = None) -> None:
        self.cluster_resolver = cluster_resolver or TFConfigClusterResolver()
        options = communication_options or CommunicationOptions()
        devices, place = local_devices(None), _place(self.cluster_resolver)
        is_ring = options.implementation is CommunicationImplementation.RING
        ops = ReductionToOneDevice() if is_ring else default_cross_device_ops(devices)
        super().__init__(
            MirroredExtended(self, devices, ops)
            if place is None
            else _MultiWorkerExtended(self, devices, ops, place, options)
        )


class ExperimentalMultiWorkerMirroredStrategy(MultiWorkerMirroredStrategy):
    """The older form of `tf.distribute.MultiWorkerMirroredStrategy`."""

    def __init__(
        self, communication: Any = CommunicationImplementation.AUTO, cluster_resolver: Any = None
    ) -> None:
        super().__init__(cluster_resolver, CommunicationOptions(implementation=communication))
