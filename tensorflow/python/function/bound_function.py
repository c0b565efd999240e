"""A `tf.function` as the method of one object."""

from __future__ import annotations

import functools
import inspect
from typing import Any, Self

from tensorflow.python.framework.introspection import signature_of


def _bind(function: Any, instance: Any) -> Any:
    return function.__get__(instance)


class BoundFunction(functools.partial[Any]):
    """An object's own copy of a method, which holds the object weakly. This keeps it alive."""

    __self__: Any

    def __getattr__(self, name: str) -> Any:
        value = getattr(self.func, name)
        if not inspect.ismethod(value) or value.__self__ is not self.func:
            return value
        method = BoundFunction(value)
        vars(method).update(__self__=self.__self__, __doc__=value.__doc__)
        return method

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.func, name, value)

    def __get__(self, instance: Any, owner: type | None = None) -> Self:
        # From Python 3.14 a partial in a class would be bound once more.
        return self

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.func)

    @property
    def __signature__(self) -> inspect.Signature:
        return signature_of(self.python_function)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BoundFunction) and self.func is other.func

    def __hash__(self) -> int:
        return id(self.func)

    def __reduce__(self) -> tuple[Any, ...]:
        return _bind, (self.func, self.__self__)
