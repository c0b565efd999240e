"""The strategy that is in force outside all scopes: one replica, on the current device."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any

from tensorflow.python.devices.placement import device
from tensorflow.python.distribute import scopes
from tensorflow.python.distribute.extended import Function, StrategyExtended
from tensorflow.python.distribute.options import InputContext, ReduceOp
from tensorflow.python.distribute.replicas import ReplicaContext
from tensorflow.python.distribute.strategy import Strategy


class SingleReplicaExtended(StrategyExtended):
    """With one replica, values are never wrapped, and reductions have nothing to do."""

    @property
    def _num_replicas_in_sync(self) -> int:
        return 1

    def colocate_vars_with(self, colocate_with_variable: Any) -> Any:
        """Returns a block whose ops and variables lie on the device of the given one."""
        name = getattr(colocate_with_variable, "device", None)
        return device(name) if name else contextlib.nullcontext()

    def _call_for_each_replica(self, fn: Function, args: Any, kwargs: Any) -> Any:
        with scopes.running_as(self._strategy, ReplicaContext(self._strategy, 0)):
            return fn(*args, **kwargs)

    def _merge_call(self, merge_fn: Function, args: Any, kwargs: Any) -> Any:
        with scopes.running_as(self._strategy, None):
            return merge_fn(self._strategy, *args, **kwargs)

    def _update(self, var: Any, fn: Function, args: Any, kwargs: Any) -> Sequence[Any]:
        return [fn(var, *args, **kwargs)]

    def _batch_reduce_to(self, reduce_op: ReduceOp, pairs: list[Any], options: Any) -> list[Any]:
        return [value for value, _ in pairs]

    def _reduce(self, reduce_op: ReduceOp, values: list[Any]) -> list[Any]:
        return values

    def _gather(self, value: Any, axis: int) -> Any:
        return value

    def _all_reduce(self, reduce_op: ReduceOp, value: Any, options: Any) -> Any:
        return value

    def _all_gather(self, value: Any, axis: int, options: Any) -> Any:
        return value


class _DefaultExtended(SingleReplicaExtended):
    @property
    def worker_devices(self) -> tuple[str, ...]:
        """Is undefined, since ops run wherever they are placed."""
        raise RuntimeError("The default strategy has no devices of its own.")

    def variable_created_in_scope(self, v: Any) -> bool:
        """Whether `v` belongs to no other strategy."""
        return getattr(v, "_distribute_strategy", None) in (None, self._strategy)

    def _create_variable(self, next_creator: Function, **kwargs: Any) -> Any:
        return next_creator(**kwargs)

    def _distribute_dataset(self, dataset: Any, options: Any) -> Any:
        return dataset

    def _distribute_datasets_from_function(self, dataset_fn: Function, options: Any) -> Any:
        return dataset_fn(InputContext())


class DefaultStrategy(Strategy):
    """There is one instance, which `tf.distribute.get_strategy` returns."""

    def __init__(self) -> None:
        super().__init__(_DefaultExtended(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return scopes.get_strategy, ()
