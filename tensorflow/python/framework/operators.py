"""What tensors and variables share: Python's operators, and keys that stand for them in dicts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw


class Reference:
    """A hashable stand-in for a tensor or a variable, which `==` would compare by elements."""

    __slots__ = ("__weakref__", "_key", "_wrapped")

    def __init__(self, wrapped: Any, key: Any) -> None:
        self._wrapped = wrapped
        self._key = key

    def deref(self) -> Any:
        """Returns the tensor or the variable."""
        return self._wrapped

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reference) and self._key == other._key

    def __lt__(self, other: Reference) -> bool:
        """An arbitrary but fixed order, so that dicts with such keys can be flattened."""
        return str(self._key) < str(other._key)

    def __repr__(self) -> str:
        return f"<Reference wrapping {self._wrapped!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self._wrapped).ref, (self._wrapped,)


class Operand(_core.Operand):
    """The base of tensors and variables. The operators themselves are native."""

    __slots__ = ()
    # Makes `array + tensor` use the tensor's operator.
    __array_priority__ = 100

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def ref(self) -> Reference:
        """Returns a key for this object, for use in sets and dicts."""
        return Reference(self, ("object", id(self)))

    def experimental_ref(self) -> Reference:
        """An older name for `ref`."""
        return self.ref()

    def get_shape(self) -> Any:
        """Returns the static shape."""
        return self.shape

    def __hash__(self) -> int:
        raise TypeError(f"{type(self).__name__} is unhashable. Instead, use its .ref() as the key.")

    def __round__(self, ndigits: int | None = None) -> Any:
        return raw.Round(self * 10**ndigits) / 10**ndigits if ndigits else raw.Round(self)


def matmul(a: Any, b: Any) -> Any:
    """`a @ b` for operands that are not both matrices."""
    from tensorflow.linalg import matmul

    return matmul(a, b)
