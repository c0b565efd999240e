"""Python's operators on ragged tensors, which call the dispatched public functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import errors
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.ops import arithmetic_ops, comparison_ops, elementary_ops


def _operator(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *other: function(self, *other)


def _both_ways(function: Callable[..., Any]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return _operator(function), lambda self, other: function(other, self)


def _equality(function: Callable[..., Any], if_unlike: bool) -> Callable[..., Any]:
    def compare(self: Any, other: Any) -> Any:
        if other is None:
            return if_unlike
        try:
            return function(self, other)
        except (errors.InvalidArgumentError, ValueError):
            return if_unlike

    return compare


class RaggedOperand(CompositeTensor):
    """The operators of `tf.RaggedTensor`. Shapes that do not broadcast are simply unequal."""

    is_tensor_like = True

    # Makes `array + ragged` use the ragged tensor's operator.
    __array_priority__ = 100

    __add__, __radd__ = _both_ways(arithmetic_ops.add)
    __sub__, __rsub__ = _both_ways(arithmetic_ops.subtract)
    __mul__, __rmul__ = _both_ways(arithmetic_ops.multiply)
    __truediv__, __rtruediv__ = _both_ways(arithmetic_ops.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(arithmetic_ops.floordiv)
    __mod__, __rmod__ = _both_ways(arithmetic_ops.floormod)
    __pow__, __rpow__ = _both_ways(arithmetic_ops.pow)
    __and__, __rand__ = _both_ways(comparison_ops.logical_and)
    __or__, __ror__ = _both_ways(comparison_ops.logical_or)
    __xor__, __rxor__ = _both_ways(comparison_ops.logical_xor)
    __lt__ = _operator(comparison_ops.less)
    __le__ = _operator(comparison_ops.less_equal)
    __gt__ = _operator(comparison_ops.greater)
    __ge__ = _operator(comparison_ops.greater_equal)
    __invert__ = _operator(comparison_ops.logical_not)
    __neg__ = _operator(elementary_ops.negative)
    __abs__ = _operator(elementary_ops.abs)
    __eq__ = _equality(comparison_ops.equal, False)
    __ne__ = _equality(comparison_ops.not_equal, True)

    def __hash__(self) -> int:
        raise TypeError("RaggedTensor is unhashable.")

    def __bool__(self) -> bool:
        raise TypeError("RaggedTensor may not be used as a boolean.")
