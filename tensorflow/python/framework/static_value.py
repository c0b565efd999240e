"""The part of the tracing protocol that dtypes and shapes share."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Self


class StaticValue:
    """A value that is its own trace type, and holds no tensors.

    It does not derive from `TraceType`, whose metaclass would slow down `isinstance`.
    """

    __slots__ = ()

    def placeholder_value(self, placeholder_context: Any) -> Self:
        """Returns itself, which is what a trace sees."""
        return self

    def to_tensors(self, value: Any) -> list[Any]:
        """Returns no tensors."""
        return []

    def from_tensors(self, tensors: Iterator[Any]) -> Self:
        """Returns itself, without drawing any tensor."""
        return self

    def flatten(self) -> list[Any]:
        """Returns no specs."""
        return []

    def cast(self, value: Any, cast_context: Any) -> Any:
        """Returns `value` if it is this one, or raises `TypeError`."""
        if self != value:
            raise TypeError(f"{value!r} cannot be cast to {self!r}.")
        return value
