"""`tf.distribute.Strategy`: the same for every kind, on top of a `StrategyExtended`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from tensorflow.python.distribute import scopes
from tensorflow.python.distribute.extended import Function, StrategyExtended
from tensorflow.python.distribute.options import ReduceOp, ValueContext, as_reduce_op
from tensorflow.python.framework import context, dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.structure import nest
from tensorflow.python.variables.variable import variable_creator_scope


class Strategy:
    """A way to run the steps of a program on one or more replicas."""

    cluster_resolver: Any = None

    def __init__(self, extended: StrategyExtended) -> None:
        self.extended = extended

    @property
    def num_replicas_in_sync(self) -> int:
        """How many replicas take part in a step, in all processes together."""
        return self.extended._num_replicas_in_sync

    def _require_no_other_strategy(self) -> None:
        if scopes.has_strategy() and scopes.get_strategy() is not self:
            raise RuntimeError(f"{self} cannot be used in the scope of {scopes.get_strategy()}.")

    @contextlib.contextmanager
    def scope(self) -> Iterator[Strategy]:
        """Within the block, this is the current strategy, and new variables belong to it."""
        self._require_no_other_strategy()
        if scopes.get_strategy() is self:
            yield self
            return
        with scopes.running_as(self, None), variable_creator_scope(self.extended._create_variable):
            yield self

    def run(self, fn: Function, args: Any = (), kwargs: Any = None, options: Any = None) -> Any:
        """Calls `fn` on each replica, with that replica's part of any distributed argument."""
        if not isinstance(args, (list, tuple)):
            raise ValueError(f"`args` must be a list or a tuple, but is a {type(args).__name__}.")
        if not context.executing_eagerly():
            from tensorflow.python.autograph.api import convert_callback

            fn = convert_callback(fn)
        with self.scope():
            return self.extended._call_for_each_replica(fn, args, kwargs or {})

    def reduce(self, reduce_op: Any, value: Any, axis: Any) -> Any:
        """Sums or averages over the replicas and, unless it is None, over `axis` too."""
        reduce_op = as_reduce_op(reduce_op)
        if axis is None:
            return self.extended._reduce_to(reduce_op, value, None, None)

        def total_of(measure: Function, leaf: Any) -> Any:
            parts = [measure(convert_to_tensor(x)) for x in self.experimental_local_results(leaf)]
            return self.reduce(ReduceOp.SUM, self.extended._merged(parts), None)

        def reduce_leaf(leaf: Any) -> Any:
            total = total_of(lambda x: raw.Sum(x, axis), leaf)
            if reduce_op is ReduceOp.SUM:
                return total
            # Replicas may hold batches of different sizes.
            count = total_of(lambda x: raw.Shape(x, dtypes.int64)[axis], leaf)
            return total / raw.Cast(count, total.dtype)

        return nest.map_structure(reduce_leaf, value)

    def gather(self, value: Any, axis: int) -> Any:
        """Joins the replicas' tensors along `axis`."""
        return self.extended._gather(value, axis)

    def experimental_local_results(self, value: Any) -> tuple[Any, ...]:
        """Returns each local replica's part of `value`."""
        return self.extended._local_results(value)

    def experimental_distribute_dataset(self, dataset: Any, options: Any = None) -> Any:
        """Returns an iterable that splits each batch of `dataset` among the replicas."""
        return self.extended._distribute_dataset(dataset, options)

    def distribute_datasets_from_function(self, dataset_fn: Function, options: Any = None) -> Any:
        """Distributes the datasets that `dataset_fn(input_context)` makes on each worker."""
        return self.extended._distribute_datasets_from_function(dataset_fn, options)

    def experimental_distribute_values_from_function(self, value_fn: Function) -> Any:
        """Returns the values that `value_fn(value_context)` makes for each replica."""
        count, numbers = self.num_replicas_in_sync, self.extended._local_replica_ids()
        return self.extended._merged([value_fn(ValueContext(each, count)) for each in numbers])

    def colocate_vars_with(self, colocate_with_variable: Any) -> Any:
        """An older place for `extended.colocate_vars_with`."""
        return self.extended.colocate_vars_with(colocate_with_variable)

    experimental_distribute_datasets_from_function = distribute_datasets_from_function
    unwrap = experimental_local_results

    def __deepcopy__(self, memo: Any) -> Strategy:
        # Models and optimizers refer to their strategy, and their copies share it.
        return self
