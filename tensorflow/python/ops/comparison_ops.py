"""Comparisons, tests and logic. Shapes broadcast, and results are bool."""

from __future__ import annotations

from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor, TensorLike


def equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x == y` for each pair of elements."""
    return raw.Equal(x, y, name=name)


def not_equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x != y` for each pair of elements."""
    return raw.NotEqual(x, y, name=name)


def less(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x < y` for each pair of elements."""
    return raw.Less(x, y, name=name)


def less_equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x <= y` for each pair of elements."""
    return raw.LessEqual(x, y, name=name)


def greater(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x > y` for each pair of elements."""
    return raw.Greater(x, y, name=name)


def greater_equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x >= y` for each pair of elements."""
    return raw.GreaterEqual(x, y, name=name)


def logical_and(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Tells where both `x` and `y` are true."""
    return raw.LogicalAnd(x, y, name=name)


def logical_or(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Tells where `x`, `y` or both are true."""
    return raw.LogicalOr(x, y, name=name)


def logical_xor(x: TensorLike, y: TensorLike, name: str | None = "LogicalXor") -> Tensor:
    """Tells where exactly one of `x` and `y` is true."""
    return raw.LogicalAnd(raw.LogicalOr(x, y), raw.LogicalNot(raw.LogicalAnd(x, y)), name=name)


def logical_not(x: TensorLike, name: str | None = None) -> Tensor:
    """Tells where `x` is false."""
    return raw.LogicalNot(x, name=name)


def is_nan(x: TensorLike, name: str | None = None) -> Tensor:
    """Tells which elements are NaN."""
    return raw.IsNan(x, name=name)


def is_inf(x: TensorLike, name: str | None = None) -> Tensor:
    """Tells which elements are infinite, of either sign."""
    return raw.IsInf(x, name=name)


def is_finite(x: TensorLike, name: str | None = None) -> Tensor:
    """Tells which elements are neither infinite nor NaN."""
    return raw.IsFinite(x, name=name)
