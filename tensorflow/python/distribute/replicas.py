"""What a function that a strategy runs can ask of the other replicas."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tensorflow.python.distribute import scopes
from tensorflow.python.distribute.options import as_reduce_op
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.structure import nest

if TYPE_CHECKING:
    from tensorflow.python.distribute.strategy import Strategy


def _as_tensors(value: Any) -> Any:
    return nest.map_structure(
        lambda x: x if isinstance(x, IndexedSlices) else convert_to_tensor(x), value
    )


class ReplicaContext:
    """One replica of a strategy. All replicas must make the same calls in the same order."""

    def __init__(self, strategy: Strategy, replica_id_in_sync_group: Any) -> None:
        self.strategy = strategy
        self._replica_id = replica_id_in_sync_group

    @property
    def replica_id_in_sync_group(self) -> Any:
        """The replica's number among those of all workers, which is a tensor under a strategy."""
        return convert_to_tensor(self._replica_id) if scopes.has_strategy() else self._replica_id

    @property
    def num_replicas_in_sync(self) -> int:
        """How many replicas take part in a step."""
        return self.strategy.num_replicas_in_sync

    @property
    def devices(self) -> tuple[str, ...]:
        """The device that this replica's ops ask for, or the empty string."""
        from tensorflow.python.devices.placement import requested_device

        return (requested_device(),)

    def _require_running(self, method: str) -> None:
        if scopes.get_replica_context() is not self:
            raise RuntimeError(f"{method} must be called by the replica that is running.")

    def merge_call(self, merge_fn: Callable[..., Any], args: Any = (), kwargs: Any = None) -> Any:
        """Waits for all replicas, and calls `merge_fn(strategy, *args, **kwargs)` once."""
        self._require_running("merge_call")
        return self.strategy.extended._merge_call(merge_fn, args, kwargs or {})

    def all_reduce(self, reduce_op: Any, value: Any, options: Any = None) -> Any:
        """Returns the sum or the mean, over the replicas, of each tensor of a structure."""
        self._require_running("all_reduce")
        extended = self.strategy.extended
        return extended._all_reduce(as_reduce_op(reduce_op), _as_tensors(value), options)

    def all_gather(self, value: Any, axis: int, options: Any = None) -> Any:
        """Returns the replicas' tensors joined along `axis`."""
        self._require_running("all_gather")
        if any(isinstance(leaf, IndexedSlices) for leaf in nest.flatten(value)):
            raise NotImplementedError("all_gather does not support IndexedSlices.")
        return self.strategy.extended._all_gather(_as_tensors(value), axis, options)
