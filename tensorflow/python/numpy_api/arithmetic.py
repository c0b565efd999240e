"""Elementwise arithmetic that keeps integers as they are."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.control_flow.loops import while_loop
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.numpy_api.axes import (
    with_rank_at_least,
)
from tensorflow.python.numpy_api.promotion import asarray, promote, promote_inexact
from tensorflow.python.numpy_api.shapes import broadcast_arrays
from tensorflow.python.ops import arithmetic_ops, complex_ops, elementary_ops, join_ops
from tensorflow.python.ops.precision import to_dtype


def _apply(
    on_numbers: Callable[..., Tensor], on_bools: Callable[..., Tensor], *operands: TensorLike
) -> Tensor:
    tensors = promote(*operands)
    return (on_bools if tensors[0].dtype.is_bool else on_numbers)(*tensors)


def _as_numbers(*operands: TensorLike) -> list[Tensor]:
    return [to_dtype(x, dtypes.int8) if x.dtype.is_bool else x for x in promote(*operands)]


def add(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The sum."""
    return _apply(arithmetic_ops.add, raw.LogicalOr, x1, x2)


def multiply(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The product."""
    return _apply(raw.Mul, raw.LogicalAnd, x1, x2)


def maximum(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The larger of each pair."""
    return _apply(raw.Maximum, raw.LogicalOr, x1, x2)


def minimum(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The smaller of each pair."""
    return _apply(raw.Minimum, raw.LogicalAnd, x1, x2)


def bitwise_and(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The bits that both have."""
    return _apply(raw.BitwiseAnd, raw.LogicalAnd, x1, x2)


def bitwise_or(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The bits that either has."""
    return _apply(raw.BitwiseOr, raw.LogicalOr, x1, x2)


def bitwise_xor(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The bits that only one has."""
    return _apply(raw.BitwiseXor, raw.NotEqual, x1, x2)


def bitwise_not(x: TensorLike) -> Tensor:
    """Inverts each bit."""
    return _apply(raw.Invert, raw.LogicalNot, x)


def subtract(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The difference."""
    return raw.Sub(*promote(x1, x2))


def true_divide(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The quotient. Integers give floats."""
    x1, x2 = promote(x1, x2)
    if x1.dtype.is_integer and x1.dtype.size <= 2:
        return raw.RealDiv(to_dtype(x1, dtypes.float32), to_dtype(x2, dtypes.float32))
    return raw.RealDiv(*promote_inexact(x1, x2))


def divide(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The same as `true_divide`."""
    return true_divide(x1, x2)


def floor_divide(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The quotient, rounded down."""
    return raw.FloorDiv(*_as_numbers(x1, x2))


def mod(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The remainder, which has the sign of `x2`."""
    return raw.FloorMod(*_as_numbers(x1, x2))


def remainder(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The same as `mod`."""
    return mod(x1, x2)


def divmod(x1: TensorLike, x2: TensorLike) -> tuple[Tensor, Tensor]:
    """`floor_divide` and `mod`."""
    return floor_divide(x1, x2), mod(x1, x2)


def power(x1: TensorLike, x2: TensorLike) -> Tensor:
    """`x1` to the power of `x2`."""
    return raw.Pow(*_as_numbers(x1, x2))


def float_power(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The same as `power`."""
    return power(x1, x2)


def gcd(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The greatest common divisor, which is never negative."""
    x1, x2 = broadcast_arrays(*promote(x1, x2))
    if not x1.dtype.is_integer:
        raise ValueError(f"gcd and lcm take integers, but got {x1.dtype.name}.")

    def reduce(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
        is_done = raw.Equal(b, 0)
        rest = raw.FloorMod(a, raw.SelectV2(is_done, raw.OnesLike(b), b))
        return raw.SelectV2(is_done, a, b), rest

    def goes_on(a: Tensor, b: Tensor) -> Tensor:
        return raw.Any(raw.Reshape(raw.NotEqual(b, 0), [-1]), 0)

    return while_loop(goes_on, reduce, (absolute(x1), absolute(x2)))[0]


def lcm(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The least common multiple, which is never negative."""
    x1, x2 = promote(x1, x2)
    return absolute(x1) // raw.Maximum(gcd(x1, x2), 1) * absolute(x2)


def absolute(x: TensorLike) -> Tensor:
    """The magnitude."""
    x = asarray(x)
    return x if x.dtype.is_unsigned or x.dtype.is_bool else elementary_ops.abs(x)


def abs(x: TensorLike) -> Tensor:
    """The same as `absolute`."""
    return absolute(x)


def negative(x: TensorLike) -> Tensor:
    """`-x`."""
    return raw.Neg(asarray(x))


def positive(x: TensorLike) -> Tensor:
    """`+x`."""
    return asarray(x)


def square(x: TensorLike) -> Tensor:
    """`x * x`."""
    return raw.Square(asarray(x))


def reciprocal(x: TensorLike) -> Tensor:
    """`1 / x`."""
    return raw.Reciprocal(asarray(x))


def conj(x: TensorLike) -> Tensor:
    """The complex conjugate."""
    return complex_ops.conj(asarray(x))


def conjugate(x: TensorLike) -> Tensor:
    """The same as `conj`."""
    return conj(x)


def real(val: TensorLike) -> Tensor:
    """The real part."""
    return complex_ops.real(asarray(val))


def imag(val: TensorLike) -> Tensor:
    """The imaginary part."""
    return complex_ops.imag(asarray(val))


def sign(x: TensorLike, out: Any = None, where: Any = None, **kwargs: Any) -> Tensor:
    """-1, 0 or 1, or for a complex number the point of the unit circle in its direction."""
    if out is not None or where is not None or kwargs:
        raise ValueError("sign takes no options: out, where and the like must be left out.")
    return raw.Sign(asarray(x))


def clip(a: TensorLike, a_min: TensorLike | None, a_max: TensorLike | None) -> Tensor:
    """Limits elements to a range. One of its ends may be None."""
    if a_min is None and a_max is None:
        raise ValueError("clip: a_min and a_max cannot both be None.")
    raised = a if a_min is None else maximum(a, a_min)
    return raised if a_max is None else minimum(raised, a_max)


def around(a: TensorLike, decimals: int = 0) -> Tensor:
    """Rounds to a number of decimals, which may be negative. Halves go to the even neighbour."""
    a = asarray(a)
    if a.dtype.is_bool or (a.dtype.is_integer and decimals >= 0):
        return a
    if a.dtype.is_complex:
        return complex_ops.complex(around(real(a), decimals), around(imag(a), decimals))
    x = a if a.dtype is dtypes.float32 else to_dtype(a, dtypes.float64)
    scale = 10.0 ** max(decimals, -decimals)
    rounded = raw.Round(x * scale) / scale if decimals >= 0 else raw.Round(x / scale) * scale
    return to_dtype(rounded, a.dtype)


def round(a: TensorLike, decimals: int = 0) -> Tensor:
    """The same as `around`."""
    return around(a, decimals)


def polyval(p: TensorLike, x: TensorLike) -> Tensor:
    """Evaluates the polynomial whose coefficients, from the highest power down, are `p`."""
    p, x = promote(p, x)
    result = raw.ZerosLike(x)
    for coefficient in join_ops.unstack(with_rank_at_least(p, 1)):
        result = result * x + coefficient
    return result
