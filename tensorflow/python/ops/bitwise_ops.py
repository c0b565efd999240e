"""Operations on the bits of integers, in two's complement. Shapes broadcast."""

from __future__ import annotations

from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor, TensorLike


def bitwise_and(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Keeps the bits that are set in both `x` and `y`."""
    return raw.BitwiseAnd(x, y, name=name)


def bitwise_or(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Keeps the bits that are set in `x`, `y` or both."""
    return raw.BitwiseOr(x, y, name=name)


def bitwise_xor(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Keeps the bits that are set in exactly one of `x` and `y`."""
    return raw.BitwiseXor(x, y, name=name)


def left_shift(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x << y`, with `y` held between zero and one less than the width."""
    return raw.LeftShift(x, y, name=name)


def right_shift(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x >> y`, keeping the sign, with `y` held as in `left_shift`."""
    return raw.RightShift(x, y, name=name)


def invert(x: TensorLike, name: str | None = None) -> Tensor:
    """Flips every bit."""
    return raw.Invert(x, name=name)
