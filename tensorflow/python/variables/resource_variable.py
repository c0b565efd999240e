"""The variable that `tf.Variable(...)` makes: a handle to a resource of the runtime."""

from __future__ import annotations

import functools
import weakref
from typing import Any, Self

from tensorflow.python.bindings import _core
from tensorflow.python.framework import dtypes, raw, trace_state
from tensorflow.python.framework.tensor import EagerTensor, Tensor
from tensorflow.python.framework.tensor_shape import TensorShape, as_shape
from tensorflow.python.trackable.base import VARIABLE_VALUE_KEY
from tensorflow.python.variables.variable import (
    Variable,
    VariableAggregation,
    VariableSynchronization,
)

_by_handle: weakref.WeakValueDictionary[int, ResourceVariable] = weakref.WeakValueDictionary()


def is_resource_variable(value: Any) -> bool:
    """Whether `value` has a variable's `handle`, as our variables and Keras's do."""
    return hasattr(value, "_should_act_as_resource_variable")


def variables_of(handles: list[Tensor]) -> list[ResourceVariable]:
    """Returns the living variables that own any of these handles."""
    owners = (_by_handle.get(handle._id) for handle in handles)
    return [owner for owner in owners if owner is not None]


def set_owner(handle: Tensor, variable: Any) -> None:
    """Makes `variables_of` give a variable that wraps the one that owns `handle`."""
    _by_handle[handle._id] = variable


class ResourceVariable(Variable):
    """A variable on one device. Reading shares its memory, and a write copies it if it is shared.

    That makes `caching_device` needless, so it has no effect.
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
        if variable_def is not None or import_scope is not None:
            raise ValueError("`variable_def` needs a default tf.Graph, and no `initial_value`.")
        if initial_value is None:
            raise ValueError("The `initial_value` arg to `tf.Variable` must be specified.")
        if constraint is not None and not callable(constraint):
            raise ValueError(f"`constraint` must be None or a callable, not {constraint!r}.")
        self._constraint = constraint
        self._synchronization = VariableSynchronization(synchronization or 0)
        self._aggregation = VariableAggregation(aggregation or 0)
        is_on_read = self._synchronization is VariableSynchronization.ON_READ
        self._trainable = not is_on_read if trainable is None else bool(trainable)
        self._shared_name = _core.name_scope() + (name or "Variable")
        value = self._initial_tensor(initial_value, dtype, experimental_enable_variable_lifting)
        self._dtype = value.dtype
        if shape is None:
            shape = value.shape if validate_shape else None
        self._shape = as_shape(shape)
        self._require_fit(value)
        self._create(value)

    def _initial_tensor(self, initial_value: Any, dtype: Any, may_lift: bool) -> Tensor:
        """Returns the eager value. While tracing, the ops that make it are lifted out and run."""
        value = _core.convert(
            initial_value() if callable(initial_value) else initial_value, dtype, None, None
        )
        if _core.executing_eagerly():
            return value
        if not may_lift:
            raise ValueError(
                "experimental_enable_variable_lifting=False is not supported while tracing."
            )
        trace_state.note_new_variable()
        return trace_state.evaluate_now(value)

    def _create(self, value: Tensor) -> None:
        # A variable outlives the trace in which it is made.
        with _core.TraceScope(None):
            self._adopt(raw.VarHandleOp(self._dtype, self._shape, debug_name=self._shared_name))
            raw.AssignVariableOp(self._handle, value)

    @classmethod
    def _of_handle(
        cls,
        handle: Tensor,
        shape: TensorShape,
        dtype: dtypes.DType,
        trainable: bool,
        name: str = "Variable",
        synchronization: int = 0,
        aggregation: int = 0,
    ) -> Self:
        """Returns a variable over an existing handle, such as a function's placeholder."""
        self = cls.__new__(cls)
        self._shared_name = name
        self._shape, self._dtype, self._trainable, self._constraint = shape, dtype, trainable, None
        self._synchronization = VariableSynchronization(synchronization)
        self._aggregation = VariableAggregation(aggregation)
        self._adopt(handle)
        return self

    def _adopt(self, handle: Tensor) -> None:
        self._handle = handle
        _by_handle.setdefault(handle._id, self)
        if self._trainable:
            _core.set_trainable(handle)

    def _require_fit(self, value: Tensor) -> None:
        if value._dims != self._shape._dims and not self._shape.is_compatible_with(value.shape):
            raise ValueError(
                f"Cannot assign a value of shape {value.shape} to the variable '{self.name}' "
                f"of shape {self._shape}: the shapes are incompatible."
            )

    def _should_act_as_resource_variable(self) -> None:
        """Marks this as something that tapes watch through its `handle`."""

    @property
    def handle(self) -> Tensor:
        """The resource tensor through which ops use the variable."""
        return self._handle

    @property
    def dtype(self) -> dtypes.DType:
        """The type of the elements."""
        return self._dtype

    @property
    def shape(self) -> TensorShape:
        """The shape that every value must fit."""
        return self._shape

    @property
    def name(self) -> str:
        """The name, with its scope."""
        return f"{self._shared_name}:0"

    @property
    def _unique_id(self) -> str:
        """Tells variables of the same name apart. Optimizers key their state by it."""
        return f"{self._shared_name}_{self._handle._id}"

    @property
    def device(self) -> str:
        """The name of the device that holds it."""
        return self._handle.device

    @property
    def trainable(self) -> bool:
        """Whether tapes watch it without being asked."""
        return self._trainable

    @property
    def constraint(self) -> Any:
        """The function that an optimizer applies after each update, or None."""
        return self._constraint

    @property
    def synchronization(self) -> VariableSynchronization:
        """When its copies are combined under a distribution strategy."""
        return self._synchronization

    @property
    def aggregation(self) -> VariableAggregation:
        """How its copies are combined under a distribution strategy."""
        return self._aggregation

    @property
    def initializer(self) -> Any:
        """None: a variable gets its value as it is made, with no op to run."""
        return None

    def set_shape(self, shape: Any) -> None:
        """Adds to what is known of the shape."""
        self._shape = self._shape.merge_with(shape)

    def is_initialized(self, name: str | None = None) -> Tensor:
        """Returns whether it has a value."""
        return raw.VarIsInitializedOp(self._handle, name=name)

    def value(self) -> Tensor:
        """Returns the current value."""
        return raw.ReadVariableOp(self._handle, self._dtype)

    def sparse_read(self, indices: Any, name: str | None = None) -> Tensor:
        """Returns the rows at `indices`. Their gradient is sparse."""
        return raw.ResourceGather(self._handle, indices, dtype=self._dtype, name=name)

    def assign(
        self, value: Any, use_locking: bool = False, name: Any = None, read_value: bool = True
    ) -> Any:
        """Replaces the value. Returns the variable, or None without `read_value`."""
        value = _core.convert(value, self._dtype, None, None)
        self._require_fit(value)
        raw.AssignVariableOp(self._handle, value, name=name)
        return self._after_write(read_value)

    def assign_add(
        self, delta: Any, use_locking: bool = False, name: Any = None, read_value: bool = True
    ) -> Any:
        """Adds `delta`, which has the variable's shape."""
        raw.AssignAddVariableOp(
            self._handle, _core.convert(delta, self._dtype, None, None), name=name
        )
        return self._after_write(read_value)

    def assign_sub(
        self, delta: Any, use_locking: bool = False, name: Any = None, read_value: bool = True
    ) -> Any:
        """Subtracts `delta`, which has the variable's shape."""
        raw.AssignSubVariableOp(
            self._handle, _core.convert(delta, self._dtype, None, None), name=name
        )
        return self._after_write(read_value)

    def _serialize_to_tensors(self) -> dict[str, Any]:
        return {VARIABLE_VALUE_KEY: self.value()}

    def _restore_from_tensors(self, restored_tensors: Any) -> Any:
        return self.assign(restored_tensors[VARIABLE_VALUE_KEY], read_value=False)

    def __repr__(self) -> str:
        head = f"<tf.Variable '{self.name}' shape={self._shape} dtype={self._dtype.name}"
        if not isinstance(self._handle, EagerTensor) or not _core.executing_eagerly():
            return head + ">"
        with _core.TraceScope(None):
            has_value = _core.constant_value(raw.VarIsInitializedOp(self._handle))
            text = self.value()._labelled_text() if has_value else "numpy=<uninitialized>"
        return f"{head}, {text}>"

    def __copy__(self) -> ResourceVariable:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        with _core.TraceScope(None):
            value = self.value()
        rebuild = functools.partial(
            ResourceVariable,
            trainable=self._trainable,
            name=self._shared_name,
            constraint=self._constraint,
            synchronization=self._synchronization,
            aggregation=self._aggregation,
            shape=self._shape,
        )
        return rebuild, (value,)
