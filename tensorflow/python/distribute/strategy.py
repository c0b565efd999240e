"""`tf.distribute.Strategy`: the same for every kind, on top of a `StrategyExtended`."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterator
from typing import Any

from tensorflow.python.distribute import scopes
from tensorflow.python.distribute.extended import Function, StrategyExtended
from tensorflow.python.distribute.options import (
    InputOptions,
    InputReplicationMode,
    ReduceOp,
    ValueContext,
    as_reduce_op,
)
from tensorflow.python.distribute.values import PerReplica, regroup, unpack
from tensorflow.python.framework import context, dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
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

    def _require_cross_replica(self, method: str) -> None:
        self._require_no_other_strategy()
        if scopes.has_strategy() and not scopes.in_cross_replica_context():
            raise RuntimeError(
                f"`{method}` needs the cross-replica context, but a replica called it. Use "
                "`tf.distribute.get_replica_context().merge_call`."
            )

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
        return self.extended.call_for_each_replica(fn, args, kwargs)

    def reduce(self, reduce_op: Any, value: Any, axis: Any) -> Any:
        """Sums or averages over the replicas and, unless it is None, over `axis` too."""
        reduce_op = as_reduce_op(reduce_op)
        self._require_cross_replica("reduce")
        leaves = nest.flatten(value)
        if axis is None:
            return nest.pack_sequence_as(value, self.extended._reduce(reduce_op, leaves))
        if reduce_op is ReduceOp.MEAN and not isinstance(axis, int):
            raise TypeError(f"`axis` must be an integer to take a mean, but is {axis!r}.")

        def measured(measure: Function, leaf: Any) -> Any:
            parts = [measure(self._with_rows(convert_to_tensor(x))) for x in unpack(leaf)]
            count = len(self.extended._local_replica_ids())
            return regroup(parts) if len(parts) == count else PerReplica(parts * count)

        totals = [measured(lambda x: raw.Sum(x, axis), leaf) for leaf in leaves]
        if reduce_op is ReduceOp.SUM:
            return nest.pack_sequence_as(value, self.extended._reduce(reduce_op, totals))
        # Replicas may hold batches of different sizes.
        counts = [measured(lambda x: raw.Shape(x, dtypes.int64)[axis], leaf) for leaf in leaves]
        sums = self.extended._reduce(ReduceOp.SUM, totals + counts)
        means = [x / raw.Cast(count, x.dtype) for x, count in zip(sums, sums[len(leaves) :])]
        return nest.pack_sequence_as(value, means)

    def _with_rows(self, tensor: Tensor) -> Tensor:
        """With several workers, Keras reduces its scalar logs along axis 0."""
        is_log = tensor.shape.rank == 0 and self.extended._in_multi_worker_mode()
        return raw.ExpandDims(tensor, 0) if is_log else tensor

    def gather(self, value: Any, axis: int) -> Any:
        """Joins the replicas' tensors along `axis`."""
        self._require_cross_replica("gather")
        return self.extended._gather(value, axis)

    def experimental_local_results(self, value: Any) -> tuple[Any, ...]:
        """Returns each local replica's part of `value`."""
        return unpack(value)

    def experimental_distribute_dataset(self, dataset: Any, options: Any = None) -> Any:
        """Returns an iterable that splits each batch of `dataset` among the replicas."""
        return self.extended._distribute_dataset(dataset, options)

    def distribute_datasets_from_function(self, dataset_fn: Function, options: Any = None) -> Any:
        """Distributes the datasets that `dataset_fn(input_context)` makes on each worker."""
        return self.extended._distribute_datasets_from_function(dataset_fn, options)

    def experimental_distribute_values_from_function(self, value_fn: Function) -> Any:
        """Returns the values that `value_fn(value_context)` makes for each replica."""
        count, numbers = self.num_replicas_in_sync, self.extended._local_replica_ids()
        parts = [value_fn(ValueContext(each, count)) for each in numbers]
        return parts[0] if len(parts) == 1 else nest.map_structure(lambda *x: PerReplica(x), *parts)

    def colocate_vars_with(self, colocate_with_variable: Any) -> Any:
        """An older place for `extended.colocate_vars_with`."""
        return self.extended.colocate_vars_with(colocate_with_variable)

    def group(self, value: Any, name: str | None = None) -> Any:
        """An older way to `tf.group` the replicas' parts of `value`."""
        from tensorflow.python.graph.dependencies import group

        return group(*nest.flatten(unpack(value)), name=name)

    def make_dataset_iterator(self, dataset: Any) -> Any:
        """An older way to iterate over `experimental_distribute_dataset(dataset)`."""
        return iter(self.experimental_distribute_dataset(dataset))

    def make_input_fn_iterator(
        self, input_fn: Function, replication_mode: Any = InputReplicationMode.PER_WORKER
    ) -> Any:
        """An older way to iterate over `distribute_datasets_from_function(input_fn)`."""
        options = InputOptions(experimental_replication_mode=replication_mode)
        return iter(self.distribute_datasets_from_function(input_fn, options))

    def experimental_run(self, fn: Function, input_iterator: Any = None) -> Any:
        """An older way to `run` a function on the next element of an iterator."""
        return self.run(fn, () if input_iterator is None else (input_iterator.get_next(),))

    def configure(
        self,
        session_config: Any = None,
        cluster_spec: Any = None,
        task_type: Any = None,
        task_id: Any = None,
    ) -> None:
        """Belongs to sessions. A strategy's cluster is fixed as it is made."""
        if any(each is not None for each in (cluster_spec, task_type, task_id)):
            raise NotImplementedError("Give the cluster to the strategy's constructor.")

    def update_config_proto(self, config_proto: Any) -> Any:
        """Returns a copy of a session's settings. No strategy needs to change them."""
        return copy.deepcopy(config_proto)

    experimental_distribute_datasets_from_function = distribute_datasets_from_function
    unwrap = experimental_local_results

    def __deepcopy__(self, memo: Any) -> Strategy:
        # Models and optimizers refer to their strategy, and their copies share it.
        return self
