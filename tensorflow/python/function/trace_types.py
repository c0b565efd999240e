"""What tracing tells apart in an argument: the types of its tensors, and all else by value."""

from __future__ import annotations

import enum
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.trace_type import PlaceholderContext, TraceType
from tensorflow.python.framework.type_spec import TypeSpec
from tensorflow.python.structure.kinds import WRAPPER, Kind, kind_of
from tensorflow.python.variables.resource_variable import ResourceVariable
from tensorflow.python.variables.variable_spec import VariableSpec

_PLAIN = (type(None), bool, int, str, bytes, range, enum.Enum, DType)


class Literal:
    """An argument that is built into the trace. It holds an ordinary object only weakly."""

    __slots__ = ("_hash", "_held", "_is_weak", "by_identity")

    def __init__(self, value: Any, on_death: Callable[[Any], None] | None = None) -> None:
        cls = type(value)
        self.by_identity = cls.__eq__ is object.__eq__ or hasattr(cls, "__tf_tensor__")
        self._is_weak = self.by_identity and not isinstance(value, _PLAIN)
        self._held = value
        if self._is_weak:
            try:
                self._held = weakref.ref(value, on_death)
            except TypeError:
                self._is_weak = False
        try:
            self._hash = id(value) if self.by_identity else hash(self._compared())
        except TypeError:
            raise TypeError(
                f"A tf.function cannot take a {cls.__name__}: it is unhashable, so a change to it "
                "would go unnoticed. Pass something immutable, or define `__tf_tracing_type__`."
            ) from None

    @property
    def value(self) -> Any:
        """The object, or None if it has died."""
        return self._held() if self._is_weak else self._held

    @property
    def is_dead(self) -> bool:
        """Whether no call can pass this object again."""
        return self._is_weak and self._held() is None

    @property
    def is_immutable(self) -> bool:
        """Whether the object at this address always selects the same trace."""
        return self.by_identity or isinstance(self.value, _PLAIN)

    def _compared(self) -> Any:
        """Tells 1 from 1.0 and 0.0 from -0.0, and makes NaN equal itself."""
        value = self.value
        return type(value), repr(value) if isinstance(value, (float, complex)) else value

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Literal) or self.is_dead:
            return self is other
        if self.by_identity or other.by_identity:
            return self.value is other.value
        return bool(self._compared() == other._compared())

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return f"Literal[{self.value!r:.100}]"


def container_kind(value: Any) -> Kind | None:
    """Returns the kind of a structure whose items are traced one by one, or None for a leaf."""
    is_leaf = isinstance(value, (range, bytearray)) or hasattr(type(value), "__tf_tracing_type__")
    return None if is_leaf else kind_of(value, expand_composites=False)


def container_class(value: Any) -> type:
    """Returns the class of a structure, seeing through a tracking wrapper."""
    return type(value.__wrapped__ if container_kind(value) is WRAPPER else value)


def input_type(value: Any, specs_are_inputs: bool = False) -> Any:
    """Returns the type of a leaf that becomes placeholders, or None if it is a literal."""
    if isinstance(value, Tensor):
        return TensorSpec(value.shape, value.dtype)
    if isinstance(value, (*_PLAIN, TensorShape)) and not isinstance(value, np.generic):
        return None
    if isinstance(value, TraceType):
        return value if specs_are_inputs else None
    if type(value) is ResourceVariable:
        return VariableSpec(value.shape, value.dtype, value.trainable)
    if isinstance(value, CompositeTensor) or hasattr(type(value), "__tf_tracing_type__"):
        return value.__tf_tracing_type__(None)
    if hasattr(type(value), "__array__") and not hasattr(type(value), "__tf_tensor__"):
        array = np.asarray(value)
        return TensorSpec(array.shape, array.dtype)
    return None


def placeholder_for(trace_type: TraceType, name: str, example: Any = None) -> Any:
    """Adds the inputs for a type to the current trace, and returns what stands for the argument."""
    # The example is of no use to the specs that a user's own type is made of.
    is_value = isinstance(trace_type, TypeSpec) and not isinstance(example, TypeSpec)
    return trace_type.placeholder_value(PlaceholderContext(name, example if is_value else None))
