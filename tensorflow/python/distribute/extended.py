"""The part of a strategy that differs from one kind to the next."""

from __future__ import annotations

import abc
import contextlib
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from tensorflow.python.distribute.options import ReduceOp, as_reduce_op
from tensorflow.python.distribute.values import Mirrored, container_of, regroup

if TYPE_CHECKING:
    from tensorflow.python.distribute.strategy import Strategy

Function = Callable[..., Any]


class StrategyExtended(abc.ABC):
    """What optimizers need of a strategy. A kind of strategy defines the abstract methods."""

    experimental_require_static_shapes = False
    _num_workers = 1
    _worker_index = 0

    def __init__(self, container_strategy: Strategy) -> None:
        self._strategy = container_strategy
        self._call_contexts: dict[Any, int] = {}

    @property
    @abc.abstractmethod
    def worker_devices(self) -> tuple[str, ...]:
        """The devices on which this process's replicas run."""

    @property
    def parameter_devices(self) -> tuple[str, ...]:
        """The devices that hold variables."""
        return self.worker_devices

    @property
    def _num_replicas_in_sync(self) -> int:
        return len(self.worker_devices) * self._num_workers

    def _in_multi_worker_mode(self) -> bool:
        return self._num_workers > 1

    def _use_merge_call(self) -> bool:
        """Whether replicas must meet in `merge_call` to update variables."""
        return True

    def variable_created_in_scope(self, v: Any) -> bool:
        """Whether `v` belongs to this strategy."""
        return getattr(v, "_distribute_strategy", None) is self._strategy

    def colocate_vars_with(self, colocate_with_variable: Any) -> Any:
        """Returns a block whose new variables lie on the devices of the given one."""
        if not self.variable_created_in_scope(colocate_with_variable):
            raise ValueError("colocate_vars_with takes a variable made in this strategy's scope.")
        return contextlib.nullcontext()

    def value_container(self, value: Any) -> Any:
        """Returns the distributed variable of which `value` is a copy, or else `value`."""
        return container_of(value)

    def call_for_each_replica(self, fn: Function, args: Any = (), kwargs: Any = None) -> Any:
        """What `Strategy.run` does, without converting `fn` by AutoGraph."""
        self._strategy._require_cross_replica("run")
        with self._strategy.scope():
            return self._call_for_each_replica(fn, args, kwargs or {})

    def reduce_to(self, reduce_op: Any, value: Any, destinations: Any, options: Any = None) -> Any:
        """Combines the replicas' values, and puts the result on the devices of `destinations`."""
        return self.batch_reduce_to(reduce_op, [(value, destinations)], options)[0]

    def batch_reduce_to(
        self, reduce_op: Any, value_destination_pairs: Iterable[Any], options: Any = None
    ) -> list[Any]:
        """`reduce_to` for each pair of a value and its destinations."""
        self._strategy._require_cross_replica("extended.reduce_to")
        pairs = list(value_destination_pairs)
        return self._batch_reduce_to(as_reduce_op(reduce_op), pairs, options)

    def update(
        self, var: Any, fn: Function, args: Any = (), kwargs: Any = None, group: bool = True
    ) -> Any:
        """Calls `fn(copy, *args, **kwargs)` on each copy of a variable.

        Without `group`, the result is a tuple with an item for each copy.
        """
        results = self._update(var, fn, args, kwargs or {})
        return regroup(results, Mirrored) if group else tuple(results)

    @abc.abstractmethod
    def _create_variable(self, next_creator: Function, **kwargs: Any) -> Any:
        """The variable creator that is in force in the strategy's scope."""

    @abc.abstractmethod
    def _call_for_each_replica(self, fn: Function, args: Any, kwargs: Any) -> Any:
        """Runs `fn` as each local replica, and merges the results."""

    @abc.abstractmethod
    def _merge_call(self, merge_fn: Function, args: Any, kwargs: Any) -> Any:
        """Called by each replica: runs `merge_fn` once, in the cross-replica context."""

    @abc.abstractmethod
    def _update(self, var: Any, fn: Function, args: Any, kwargs: Any) -> Sequence[Any]:
        """The result of `fn` for each copy of `var`."""

    @abc.abstractmethod
    def _batch_reduce_to(self, reduce_op: ReduceOp, pairs: list[Any], options: Any) -> list[Any]:
        """Combines merged values, and puts each on its destinations."""

    @abc.abstractmethod
    def _reduce(self, reduce_op: ReduceOp, values: list[Any]) -> list[Any]:
        """Combines merged values, on the current device."""

    @abc.abstractmethod
    def _gather(self, value: Any, axis: int) -> Any:
        """Joins merged values, on the current device."""

    @abc.abstractmethod
    def _all_reduce(self, reduce_op: ReduceOp, value: Any, options: Any) -> Any:
        """Called by each replica, with a structure of tensors."""

    @abc.abstractmethod
    def _all_gather(self, value: Any, axis: int, options: Any) -> Any:
        """Called by each replica, with a structure of tensors."""

    def _distribute_dataset(self, dataset: Any, options: Any) -> Any:
        """Splits each batch among the replicas."""
        from tensorflow.python.distribute.inputs import pipelines

        return pipelines.from_dataset(self, dataset, options)

    def _distribute_datasets_from_function(self, dataset_fn: Function, options: Any) -> Any:
        """Hands the batches of each worker's own dataset to its replicas in turn."""
        from tensorflow.python.distribute.inputs import pipelines

        return pipelines.from_function(self, dataset_fn, options)

    def _local_replica_ids(self) -> Sequence[int]:
        """The numbers, among all replicas, of those in this process."""
        count = self._num_replicas_in_sync // self._num_workers
        return range(self._worker_index * count, (self._worker_index + 1) * count)

    def _from_first_worker(self, value: Any) -> Any:
        """Called by each worker: returns the chief's value."""
        return value

    def _on_any_worker(self, condition: Any) -> Any:
        """Called by each worker: whether a bool tensor is true on one of them."""
        return condition
