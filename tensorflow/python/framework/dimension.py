"""`Dimension`: one size of a shape, which may be unknown."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any


def as_size(value: Any) -> int | None:
    """Checks one size, and returns it as a plain integer, or None if it is unknown."""
    if value is None:
        return None
    if isinstance(value, Dimension):
        return value.value
    try:
        size = int(operator.index(value))
    except TypeError:
        raise TypeError(
            "Dimension value must be integer or None or have an __index__ method, "
            f"got value {value!r} with type {type(value)}"
        ) from None
    if size < 0:
        raise ValueError(f"Dimension {size} must be >= 0")
    return size


def _lift(function: Callable[[int, int], Any], wrap: Callable[[Any], Any]) -> Callable[..., Any]:
    """Makes an operator whose result is unknown when either operand is."""

    def method(self: Dimension, other: Any) -> Any:
        try:
            size = as_size(other)
        except (TypeError, ValueError):
            return NotImplemented
        return wrap(None if self.value is None or size is None else function(self.value, size))

    return method


def _comparison(function: Callable[[int, int], bool]) -> Callable[..., Any]:
    return _lift(function, lambda result: result)


def _arithmetic(function: Callable[[int, int], int]) -> tuple[Callable[..., Any], ...]:
    """Returns an operator and its reflection."""

    def wrap(size: int | None) -> Dimension:
        return Dimension(size)

    return _lift(function, wrap), _lift(lambda a, b: function(b, a), wrap)


class Dimension:
    """A size as `TensorShape.dims` gives it. Operators on an unknown size give unknown results."""

    __slots__ = ("_value",)

    def __init__(self, value: Any) -> None:
        self._value = as_size(value)

    @property
    def value(self) -> int | None:
        """The size, or None if it is unknown."""
        return self._value

    def is_compatible_with(self, other: Any) -> bool:
        """Whether the two sizes may be the same."""
        size = as_size(other)
        return self._value is None or size is None or self._value == size

    def assert_is_compatible_with(self, other: Any) -> None:
        """Raises `ValueError` if the two sizes are known to differ."""
        if not self.is_compatible_with(other):
            raise ValueError(f"Dimensions {self} and {other} are not compatible")

    def merge_with(self, other: Any) -> Dimension:
        """Returns whichever of two compatible sizes is known."""
        self.assert_is_compatible_with(other)
        return Dimension(other if self._value is None else self._value)

    __eq__ = _comparison(operator.eq)
    __ne__ = _comparison(operator.ne)
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)
    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __floordiv__, __rfloordiv__ = _arithmetic(operator.floordiv)
    __mod__, __rmod__ = _arithmetic(operator.mod)

    def __bool__(self) -> bool:
        return bool(self._value)

    def __index__(self) -> int:
        if self._value is None:
            raise TypeError("An unknown Dimension cannot be used as an integer.")
        return self._value

    def __repr__(self) -> str:
        return f"Dimension({self._value})"

    def __str__(self) -> str:
        return "?" if self._value is None else str(self._value)

    def __reduce__(self) -> tuple[Any, ...]:
        return Dimension, (self._value,)


def dimension_value(dimension: Dimension | int | None) -> int | None:
    """Returns a size as an integer or None, whether or not it is a `Dimension`."""
    return dimension.value if isinstance(dimension, Dimension) else dimension
