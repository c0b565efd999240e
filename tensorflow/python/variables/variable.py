"""The class `tf.Variable`, and the stack of creators that calling it runs."""

from __future__ import annotations

import abc
import contextlib
import contextvars
import enum
import functools
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np

from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.operators import Operand
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tracers import top_level_tracer
from tensorflow.python.trackable.base import Trackable


class VariableSynchronization(enum.Enum):
    """When the copies of a distributed variable are combined."""

    AUTO = 0
    NONE = 1
    ON_WRITE = 2
    ON_READ = 3


class VariableAggregation(enum.Enum):
    """How the copies of a distributed variable are combined."""

    NONE = 0
    SUM = 1
    MEAN = 2
    ONLY_FIRST_REPLICA = 3


_creators = contextvars.ContextVar[tuple[Callable[..., Any], ...]]("creators", default=())


@contextlib.contextmanager
def variable_creator_scope(variable_creator: Callable[..., Any]) -> Iterator[None]:
    """Within the block, `tf.Variable(...)` calls `variable_creator(next_creator, **kwargs)`."""
    outer = _creators.get()
    _creators.set((*outer, variable_creator))
    try:
        yield
    finally:
        _creators.set(outer)


def _create(
    initial_value: Any = None,
    trainable: bool | None = None,
    validate_shape: bool = True,
    caching_device: Any = None,
    name: str | None = None,
    variable_def: Any = None,
    dtype: Any = None,
    import_scope: str | None = None,
    constraint: Any = None,
    synchronization: Any = VariableSynchronization.AUTO,
    aggregation: Any = VariableAggregation.NONE,
    shape: Any = None,
    experimental_enable_variable_lifting: bool = True,
    **extras: Any,
) -> Any:
    arguments = dict(locals(), **extras)
    del arguments["extras"]
    from tensorflow.python.variables.resource_variable import ResourceVariable

    creator: Callable[..., Any] = ResourceVariable
    if top_level_tracer() is not None:
        from tensorflow.python.graph.variables import GraphVariable

        if variable_def is not None and initial_value is None:
            return Variable.from_proto(variable_def, import_scope)
        creator = GraphVariable
    for outer in _creators.get():
        creator = functools.partial(outer, creator)
    return creator(**arguments)


class VariableMetaclass(abc.ABCMeta):
    """Makes `tf.Variable(...)` run the creators, while its subclasses are built as usual."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        return _create(*args, **kwargs) if cls is Variable else super().__call__(*args, **kwargs)


def _left_to_subclass(self: Any, *args: Any, **kwargs: Any) -> NoReturn:
    raise NotImplementedError(f"{type(self).__name__} does not define this part of tf.Variable.")


class Variable(Operand, Trackable, metaclass=VariableMetaclass):
    """A tensor that can be changed, whose dtype and (unless left unknown) shape are fixed.

    A subclass defines `value` and the assignments. The operators and conversions follow from them.
    """

    def __init__(
        self,
        initial_value: Any = None,
        trainable: bool | None = None,
        validate_shape: bool = True,
        caching_device: Any = None,
        name: str | None = None,
        variable_def: Any = None,
        dtype: Any = None,
        import_scope: str | None = None,
        constraint: Any = None,
        synchronization: Any = VariableSynchronization.AUTO,
        aggregation: Any = VariableAggregation.NONE,
        shape: Any = None,
        experimental_enable_variable_lifting: bool = True,
    ) -> None:
        _left_to_subclass(self)

    def value(self) -> Tensor:
        """Returns the current value."""
        _left_to_subclass(self)

    def read_value(self) -> Tensor:
        """Returns the current value, on the current device."""
        return raw.Identity(self.value())

    def numpy(self) -> Any:
        """Returns a copy of the current value as a NumPy array or scalar."""
        value = self.value()
        if not hasattr(value, "numpy"):
            raise NotImplementedError("numpy() is only available when eager execution is enabled.")
        return value.numpy()

    def assign(
        self, value: Any, use_locking: bool = False, name: Any = None, read_value: bool = True
    ) -> Any:
        """Replaces the value. Returns the variable, or None without `read_value`.

        Every write takes the variable's lock, whatever `use_locking` says.
        """
        _left_to_subclass(self)

    def assign_add(
        self, delta: Any, use_locking: bool = False, name: Any = None, read_value: bool = True
    ) -> Any:
        """Adds `delta`, which has the variable's shape."""
        _left_to_subclass(self)

    def assign_sub(
        self, delta: Any, use_locking: bool = False, name: Any = None, read_value: bool = True
    ) -> Any:
        """Subtracts `delta`, which has the variable's shape."""
        _left_to_subclass(self)

    def initialized_value(self) -> Tensor:
        """An older name for `read_value`."""
        return self.read_value()

    def load(self, value: Any, session: Any = None) -> None:
        """An older way to `assign`."""
        if session is not None:
            raise ValueError("Loading a variable through a session is not supported.")
        self.assign(value, read_value=False)

    def eval(self, session: Any = None) -> NoReturn:
        """Belongs to sessions. Use `numpy` instead."""
        raise RuntimeError("A variable has no eval() in eager mode. Use numpy() to get its data.")

    def count_up_to(self, limit: int) -> Tensor:
        """Adds one and returns the earlier value, or at `limit` raises an OutOfRangeError."""
        from tensorflow.python.variables.counting import count_up_to

        return count_up_to(self, limit)

    def to_proto(self, export_scope: str | None = None) -> Any:
        """Returns the `VariableDef` of a variable of a `tf.Graph`."""
        raise RuntimeError(
            "Only a variable of a tf.Graph has operations for a VariableDef to name."
        )

    @staticmethod
    def from_proto(variable_def: Any, import_scope: str | None = None) -> Any:
        """Returns the variable of the default `tf.Graph` that a `VariableDef` describes."""
        if top_level_tracer() is None:
            raise RuntimeError("A VariableDef names operations, so it needs a default tf.Graph.")
        from tensorflow.python.graph.variables import variable_from_proto

        return variable_from_proto(variable_def, import_scope)

    def set_shape(self, shape: Any) -> None:
        """Adds to what is known of the shape."""
        _left_to_subclass(self)

    def sparse_read(self, indices: Any, name: str | None = None) -> Tensor:
        """Returns the rows at `indices`."""
        return raw.GatherV2(self, indices, 0, name=name)

    def gather_nd(self, indices: Any, name: str | None = None) -> Tensor:
        """Returns the slices at the index tuples in `indices`."""
        return raw.GatherNd(self, indices, name=name)

    def _scatter(self, op: str, sparse_delta: Any, name: str | None) -> Any:
        from tensorflow.python.framework.indexed_slices import IndexedSlices

        if not isinstance(sparse_delta, IndexedSlices):
            raise TypeError(f"`sparse_delta` must be a tf.IndexedSlices, not {sparse_delta!r}.")
        return self._write_at(op, sparse_delta.indices, sparse_delta.values, name)

    def _write_at(self, op: str, indices: Any, updates: Any, name: str | None) -> Any:
        updates = convert_to_tensor(updates, self.dtype)
        getattr(raw, f"ResourceScatter{op}")(self.handle, indices, updates, name=name)
        return self._after_write()

    def _write_handle(self, write: Callable[[Tensor], Any]) -> Any:
        """Applies an op that changes the resource. A distributed variable has several."""
        return write(self.handle)

    def _after_write(self, read_value: bool = True) -> Any:
        """What a write returns. In a graph that must be able to stand for the write."""
        if _core.executing_eagerly():
            return self if read_value else None
        from tensorflow.python.graph.operation import last_operation

        if not read_value:
            return last_operation()
        if not hasattr(_core.current_tracer(), "prunes"):
            return self
        from tensorflow.python.graph.variables import WrittenVariable

        return WrittenVariable(self, last_operation())

    def scatter_update(self, sparse_delta: Any, use_locking: bool = False, name: Any = None) -> Any:
        """Replaces the rows that the `IndexedSlices` name."""
        return self._scatter("Update", sparse_delta, name)

    def scatter_add(self, sparse_delta: Any, use_locking: bool = False, name: Any = None) -> Any:
        """Adds `IndexedSlices` to their rows."""
        return self._scatter("Add", sparse_delta, name)

    def scatter_sub(self, sparse_delta: Any, use_locking: bool = False, name: Any = None) -> Any:
        """Subtracts `IndexedSlices` from their rows."""
        return self._scatter("Sub", sparse_delta, name)

    def scatter_mul(self, sparse_delta: Any, use_locking: bool = False, name: Any = None) -> Any:
        """Multiplies rows by `IndexedSlices`."""
        return self._scatter("Mul", sparse_delta, name)

    def scatter_div(self, sparse_delta: Any, use_locking: bool = False, name: Any = None) -> Any:
        """Divides rows by `IndexedSlices`."""
        return self._scatter("Div", sparse_delta, name)

    def scatter_min(self, sparse_delta: Any, use_locking: bool = False, name: Any = None) -> Any:
        """Lowers rows to `IndexedSlices` where those are smaller."""
        return self._scatter("Min", sparse_delta, name)

    def scatter_max(self, sparse_delta: Any, use_locking: bool = False, name: Any = None) -> Any:
        """Raises rows to `IndexedSlices` where those are larger."""
        return self._scatter("Max", sparse_delta, name)

    def batch_scatter_update(
        self, sparse_delta: Any, use_locking: bool = False, name: str | None = None
    ) -> Any:
        """Like `scatter_update`, where all but the last axis of the indices are batch axes."""
        indices = convert_to_tensor(sparse_delta.indices)
        sizes = raw.Shape(indices, out_type=indices.dtype)
        everywhere = raw.Where(raw.Fill(sizes, True))
        batch = raw.Cast(everywhere[:, :-1], DstT=indices.dtype)
        full = raw.ConcatV2([batch, raw.Reshape(indices, [-1, 1])], 1)
        full = raw.Reshape(full, raw.ConcatV2([sizes, [indices.ndim]], 0))
        return self._write_at("NdUpdate", full, sparse_delta.values, name)

    def scatter_nd_update(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        """Replaces the slices at the index tuples in `indices`."""
        return self._write_at("NdUpdate", indices, updates, name)

    def scatter_nd_add(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        """Adds to the slices at the index tuples in `indices`."""
        return self._write_at("NdAdd", indices, updates, name)

    def scatter_nd_sub(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        """Subtracts from the slices at the index tuples in `indices`."""
        return self._write_at("NdSub", indices, updates, name)

    def scatter_nd_min(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        """Lowers the slices at the index tuples in `indices` to `updates`."""
        return self._write_at("NdMin", indices, updates, name)

    def scatter_nd_max(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        """Raises the slices at the index tuples in `indices` to `updates`."""
        return self._write_at("NdMax", indices, updates, name)

    def __tf_tensor__(self, dtype: Any = None, name: str | None = None) -> Tensor:
        return self.value()

    def __getitem__(self, key: Any) -> Tensor:
        from tensorflow.python.ops.indexing import variable_getitem

        return variable_getitem(self, key)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        if copy is False:
            raise ValueError("A variable cannot become a NumPy array without a copy.")
        return np.asarray(self.numpy(), dtype=dtype)

    def __iter__(self) -> Iterator[Tensor]:
        return iter(self.value())

    def __bool__(self) -> bool:
        return bool(self.value())

    def __int__(self) -> int:
        return int(self.value())

    def __float__(self) -> float:
        return float(self.value())

    def __complex__(self) -> complex:
        return complex(self.value())

    def __format__(self, format_spec: str) -> str:
        return format(self.value(), format_spec) if format_spec else str(self)

    def _refuse_in_place(self, other: Any) -> NoReturn:
        raise RuntimeError(
            "`+=` and its kin would replace a tf.Variable with a tensor. Use `assign_add`, "
            "`assign_sub` or `assign` to change it, or write `result = variable + value`."
        )

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ipow__ = _refuse_in_place
