"""Gradients that users register under a name."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.graph.operation import Operation

# None stands for a gradient that is absent by design.
_registered: dict[str, Callable[..., Any] | None] = {}


class _RecordedOperation:
    """What a gradient function is told of the op, which may have run eagerly."""

    def __init__(
        self, op_type: str, attributes: dict[str, Any], inputs: list[Tensor], outputs: list[Tensor]
    ) -> None:
        self.name = self.type = op_type
        self.inputs, self.outputs = inputs, outputs
        self._attributes = attributes

    def get_attr(self, name: str) -> Any:
        """Returns an attribute of the op."""
        if name not in self._attributes:
            raise ValueError(f"The op {self.type} has no attr named '{name}'.")
        return self._attributes[name]


def _find(name: str, op_type: str, attributes: dict[str, Any]) -> Any:
    """Returns the override that `name` stands for, or `name` if only an op can have it."""
    if name not in _registered:
        return name
    function = _registered[name]

    def backward(upstream: list[Any], inputs: list[Tensor], outputs: list[Tensor]) -> list[Any]:
        if function is None:
            return [None] * len(inputs)
        given = [
            raw.ZerosLike(y) if g is None and y.dtype.is_floating else g
            for g, y in zip(upstream, outputs)
        ]
        found = function(_RecordedOperation(op_type, attributes, inputs, outputs), *given)
        return list(found) if isinstance(found, (list, tuple)) else [found]

    return _core.python_gradient(backward)


def _checked(op_type: Any) -> str:
    if not isinstance(op_type, str):
        raise TypeError("op_type must be a string")
    return op_type


def _register(name: str, function: Callable[..., Any] | None) -> None:
    find = None if function is None else functools.partial(_find, name)
    if name in _registered or (_core.find_op(name) and not _core.register_gradient(name, find)):
        raise KeyError(f"Registering two gradient with name '{name}'!")
    _registered[name] = function


class RegisterGradient:
    """Decorates `f(op, *output_gradients)`, which returns the gradients of `op.inputs`.

    `op_type` is an op that has no gradient, or a new name for `Graph.gradient_override_map`.
    """

    def __init__(self, op_type: str) -> None:
        self._op_type = _checked(op_type)

    def __call__(self, f: Callable[..., Any]) -> Callable[..., Any]:
        _register(self._op_type, f)
        return f


def no_gradient(op_type: str) -> None:
    """Says that no gradient flows through an op that has none, so that it is not an error."""
    _register(_checked(op_type), None)


def override_gradient(operation: Operation, name: str) -> None:
    """Gives one node the gradient that is registered as `name`, or that of the op so called."""
    find = functools.partial(_find, name)
    _core.override_gradient(operation._native_graph, operation._index, find)
