"""Variables that have a copy for each replica."""

from __future__ import annotations

import copy
import weakref
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from tensorflow.python.bindings import _core
from tensorflow.python.devices.placement import device, requested_device
from tensorflow.python.distribute import scopes
from tensorflow.python.distribute.options import ReduceOp
from tensorflow.python.distribute.values import DistributedValues, Mirrored, PerReplica, select
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.trackable.base import VARIABLE_VALUE_KEY
from tensorflow.python.variables.resource_variable import set_owner
from tensorflow.python.variables.variable import Variable, VariableAggregation

if TYPE_CHECKING:
    from tensorflow.python.distribute.strategy import Strategy

# Applies a value to one copy.
Write = Callable[[Any, Any], Any]


def _of_primary(name: str) -> Any:
    return property(lambda self: getattr(self.values[0], name), doc="That of the first copy.")


class DistributedVariable(Variable, DistributedValues):
    """In a replica, and in `extended.update`, it stands for one of its copies."""

    _distribute_strategy: Any

    def __init__(self, strategy: Strategy, values: Sequence[Any]) -> None:
        self.values, self._distribute_strategy = tuple(values), strategy
        for each in values:
            each._distributed_container = weakref.ref(self)
            set_owner(each.handle, self)
        scopes.with_variables.add(strategy)

    __repr__ = DistributedValues.__repr__

    dtype, shape, name = map(_of_primary, ("dtype", "shape", "name"))
    trainable, constraint = map(_of_primary, ("trainable", "constraint"))
    synchronization, aggregation = map(_of_primary, ("synchronization", "aggregation"))
    initializer, is_initialized = map(_of_primary, ("initializer", "is_initialized"))
    _shared_name, _unique_id = map(_of_primary, ("_shared_name", "_unique_id"))

    def _should_act_as_resource_variable(self) -> None:
        """Marks this as something that tapes watch through its `handle`."""

    @property
    def distribute_strategy(self) -> Strategy:
        """The strategy in whose scope it was made."""
        return self._distribute_strategy

    def _own_copy(self) -> Any:
        """The one copy that the thread may use, or None in the cross-replica context."""
        mode = scopes.current_mode()
        if mode.copy is not None and mode.strategy is self._distribute_strategy:
            return self.values[mode.copy]
        return self.values[0] if scopes.is_exporting() and _core.current_tracer() else None

    def _nearest_copy(self) -> Any:
        if (own := self._own_copy()) is not None:
            return own
        here = requested_device()
        return next((each for each in self.values if each.device == here), self.values[0])

    @property
    def handle(self) -> Tensor:
        """That of the replica's copy or, outside the replicas, of the nearest."""
        return self._nearest_copy().handle

    @property
    def device(self) -> str:
        """That of the replica's copy or, outside the replicas, of the nearest."""
        return self._nearest_copy().device

    def set_shape(self, shape: Any) -> None:
        """Adds to what is known of the shape."""
        for each in self.values:
            each.set_shape(shape)

    def _write(self, write: Write, value: Any, kind: str, read_value: bool = True) -> Any:
        """`kind` is the name of the method, or "scatter"."""
        if (own := self._own_copy()) is None:
            self._write_all(write, value, kind)
        elif scopes.get_replica_context() is None or scopes.is_exporting():
            write(own, value)
        else:
            self._write_as_replica(write, value, own)
        return self._after_write(read_value)

    def _write_all(self, write: Write, value: Any, kind: str) -> None:
        if isinstance(value, PerReplica):
            raise ValueError(
                f"The variable '{self.name}' cannot take a PerReplica value. Reduce it first."
            )
        if isinstance(value, Variable):
            value = value.value()
        for index, each in enumerate(self.values):
            with device(each.device):
                write(each, select(value, index) if isinstance(value, Mirrored) else value)

    def _write_as_replica(self, write: Write, value: Any, own: Any) -> None:
        write(own, value)

    def _assign_by(self, method: str, value: Any, name: Any, read_value: bool) -> Any:
        def write(each: Any, operand: Any) -> None:
            getattr(each, method)(operand, name=name, read_value=False)

        return self._write(write, value, method, read_value)

    def assign(
        self, value: Any, use_locking: bool = False, name: Any = None, read_value: bool = True
    ) -> Any:
        """Replaces the value. Returns the variable, or None without `read_value`."""
        return self._assign_by("assign", value, name, read_value)

    def assign_add(
        self, value: Any, use_locking: bool = False, name: Any = None, read_value: bool = True
    ) -> Any:
        """Adds `value`, which has the variable's shape."""
        return self._assign_by("assign_add", value, name, read_value)

    def assign_sub(
        self, value: Any, use_locking: bool = False, name: Any = None, read_value: bool = True
    ) -> Any:
        """Subtracts `value`, which has the variable's shape."""
        return self._assign_by("assign_sub", value, name, read_value)

    def _write_at(self, op: str, indices: Any, updates: Any, name: str | None) -> Any:
        def write(each: Any, slices: IndexedSlices) -> None:
            each._write_at(op, slices.indices, slices.values, name)

        operands = convert_to_tensor(updates, self.dtype), convert_to_tensor(indices)
        self._require_scatter(op)
        return self._write(write, IndexedSlices(*operands), "scatter")

    def _write_handle(self, write: Callable[[Tensor], Any]) -> Any:
        if (own := self._own_copy()) is not None:
            return write(own.handle)
        extended = self._distribute_strategy.extended
        return extended.update(self, lambda each: write(each.handle), group=False)[0]

    def _require_scatter(self, op: str) -> None:
        raise NotImplementedError(f"A {type(self).__name__} does not support scattering.")

    def _serialize_to_tensors(self) -> dict[str, Any]:
        return {VARIABLE_VALUE_KEY: self.value()}

    def _restore_from_tensors(self, restored_tensors: Any) -> Any:
        # Restoring may be put off until a replica makes the variable, and is for all copies.
        with scopes.running_as(self._distribute_strategy, None):
            return self.assign(restored_tensors[VARIABLE_VALUE_KEY], read_value=False)

    def __copy__(self) -> DistributedVariable:
        return self

    def __deepcopy__(self, memo: Any) -> DistributedVariable:
        copies = []
        for each in self.values:
            with device(each.device):
                copies.append(copy.deepcopy(each, memo))
        return type(self)(self._distribute_strategy, copies)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets an ordinary variable."""
        with _core.TraceScope(None):
            return self.values[0].__reduce__()[0], (self.value(),)

    def _combined(self, parts: Sequence[Any]) -> Any:
        """What the aggregation makes of a value from each local replica, and other workers'."""
        extended = self._distribute_strategy.extended
        if self.aggregation is VariableAggregation.ONLY_FIRST_REPLICA:
            return extended._from_first_worker(parts[0])
        reduce_op = ReduceOp(self.aggregation.name)
        if reduce_op is ReduceOp.MEAN and not (self.dtype.is_floating or self.dtype.is_complex):
            raise ValueError(
                f"The {self.dtype.name} variable '{self.name}' cannot have the aggregation MEAN. "
                "Use a float dtype, or another aggregation."
            )
        return extended._reduce(reduce_op, [PerReplica(parts)])[0]


class MirroredVariable(DistributedVariable):
    """Its copies are equal. What replicas write is first combined, as `aggregation` says."""

    def value(self) -> Tensor:
        """Returns the current value."""
        return self._nearest_copy().value()

    def sparse_read(self, indices: Any, name: str | None = None) -> Tensor:
        """Returns the rows at `indices`. Their gradient is sparse."""
        return self._nearest_copy().sparse_read(indices, name)

    def _write_as_replica(self, write: Write, value: Any, own: Any) -> None:
        if self.aggregation is VariableAggregation.NONE:
            return write(own, value)
        if not isinstance(value, IndexedSlices):
            value = convert_to_tensor(value, self.dtype)

        def merge(parts: Sequence[Any]) -> list[None]:
            self._write_all(write, self._combined(parts), "")
            return [None] * len(parts)

        self._distribute_strategy.extended._meet(merge, value)

    def _require_scatter(self, op: str) -> None:
        combines = self.aggregation in (VariableAggregation.SUM, VariableAggregation.MEAN)
        if combines and op not in ("Add", "Sub", "Mul", "Div"):
            raise NotImplementedError(
                f"Scatter{op} needs a mirrored variable whose aggregation is NONE or "
                f"ONLY_FIRST_REPLICA, but that of '{self.name}' is {self.aggregation.name}."
            )


class SyncOnReadVariable(DistributedVariable):
    """Each replica writes its own copy. Reading it elsewhere combines them, on all workers."""

    def value(self) -> Tensor:
        """Returns the replica's copy or, outside the replicas, what `aggregation` makes of all."""
        if (own := self._own_copy()) is not None:
            return own.value()
        if self.aggregation is VariableAggregation.NONE:
            raise ValueError(
                f"The ON_READ variable '{self.name}' has no aggregation, so it can be read only "
                "by a replica."
            )
        return self._combined([each.value() for each in self.values])

    def _write_all(self, write: Write, value: Any, kind: str) -> None:
        if self.aggregation is not VariableAggregation.SUM:
            return super()._write_all(write, value, kind)
        if kind != "assign":
            raise ValueError(
                f"The ON_READ variable '{self.name}' is a sum, so only a replica can call `{kind}`."
            )
        strategy, total = self._distribute_strategy, convert_to_tensor(value, self.dtype)
        count = strategy.num_replicas_in_sync
        share = total // count if self.dtype.is_integer else total / count
        shares = [share] * len(self.values)
        if strategy.extended._local_replica_ids()[0] == 0 and self.dtype.is_integer:
            shares[0] = total - share * (count - 1)
        super()._write_all(write, Mirrored(shares), kind)
