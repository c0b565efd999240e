"""The protocol by which an argument tells `tf.function` which calls may share a trace."""

from __future__ import annotations

import abc
from collections.abc import Iterator, Sequence
from typing import Any, Protocol, runtime_checkable


class PlaceholderContext:
    """What a type passes on to the `placeholder_value` of the types of its parts.

    Placeholders are named after `naming_scope`. What a resource or a variant holds is taken from
    `example`, which is a value of the type or None.
    """

    def __init__(self, naming_scope: str = "args", example: Any = None) -> None:
        self.naming_scope, self.example = naming_scope, example


class TraceType(abc.ABC):
    """The type that an object's `__tf_tracing_type__` gives, which decides what shares a trace."""

    __slots__ = ()

    @abc.abstractmethod
    def is_subtype_of(self, other: TraceType) -> bool:
        """Whether a trace made for `other` also serves this type."""

    @abc.abstractmethod
    def most_specific_common_supertype(self, others: Sequence[TraceType]) -> TraceType | None:
        """Returns the narrowest type that covers this one and `others`, if there is one."""

    @abc.abstractmethod
    def placeholder_value(self, placeholder_context: Any) -> Any:
        """Returns what stands for values of this type while tracing."""

    def to_tensors(self, value: Any) -> list[Any]:
        """Returns the tensors of a value, one for each placeholder that this type made."""
        return []

    def from_tensors(self, tensors: Iterator[Any]) -> Any:
        """Builds a value, drawing as many tensors from the iterator as it needs."""
        return self.placeholder_value(PlaceholderContext())

    def flatten(self) -> list[Any]:
        """Returns the specs of the tensors that `to_tensors` gives."""
        return []

    def cast(self, value: Any, cast_context: Any) -> Any:
        """Returns `value` converted to this type."""
        return value


@runtime_checkable
class SupportsTracingProtocol(Protocol):
    """An object that chooses its own type for tracing."""

    def __tf_tracing_type__(self, context: Any) -> TraceType:
        """Returns the type. Objects whose types are equal share a trace."""
