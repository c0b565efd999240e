"""Elementwise functions that turn integers into floats."""

from __future__ import annotations

import math
from collections.abc import Callable

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.numpy_api.arithmetic import absolute
from tensorflow.python.numpy_api.promotion import as_inexact, asarray, promote_inexact
from tensorflow.python.ops import complex_ops
from tensorflow.python.ops.precision import to_dtype


def sin(x: TensorLike) -> Tensor:
    """The sine."""
    return raw.Sin(as_inexact(x))


def cos(x: TensorLike) -> Tensor:
    """The cosine."""
    return raw.Cos(as_inexact(x))


def tan(x: TensorLike) -> Tensor:
    """The tangent."""
    return raw.Tan(as_inexact(x))


def arcsin(x: TensorLike) -> Tensor:
    """The inverse sine."""
    return raw.Asin(as_inexact(x))


def arccos(x: TensorLike) -> Tensor:
    """The inverse cosine."""
    return raw.Acos(as_inexact(x))


def arctan(x: TensorLike) -> Tensor:
    """The inverse tangent."""
    return raw.Atan(as_inexact(x))


def sinh(x: TensorLike) -> Tensor:
    """The hyperbolic sine."""
    return raw.Sinh(as_inexact(x))


def cosh(x: TensorLike) -> Tensor:
    """The hyperbolic cosine."""
    return raw.Cosh(as_inexact(x))


def tanh(x: TensorLike) -> Tensor:
    """The hyperbolic tangent."""
    return raw.Tanh(as_inexact(x))


def arcsinh(x: TensorLike) -> Tensor:
    """The inverse hyperbolic sine."""
    return raw.Asinh(as_inexact(x))


def arccosh(x: TensorLike) -> Tensor:
    """The inverse hyperbolic cosine."""
    return raw.Acosh(as_inexact(x))


def arctanh(x: TensorLike) -> Tensor:
    """The inverse hyperbolic tangent."""
    return raw.Atanh(as_inexact(x))


def exp(x: TensorLike) -> Tensor:
    """e to the power of `x`."""
    return raw.Exp(as_inexact(x))


def expm1(x: TensorLike) -> Tensor:
    """`exp(x) - 1`, accurate near zero."""
    return raw.Expm1(as_inexact(x))


def log(x: TensorLike) -> Tensor:
    """The natural logarithm."""
    return raw.Log(as_inexact(x))


def log1p(x: TensorLike) -> Tensor:
    """`log(1 + x)`, accurate near zero."""
    return raw.Log1p(as_inexact(x))


def sqrt(x: TensorLike) -> Tensor:
    """The square root."""
    return raw.Sqrt(as_inexact(x))


def floor(x: TensorLike) -> Tensor:
    """Rounds down."""
    return raw.Floor(as_inexact(x))


def ceil(x: TensorLike) -> Tensor:
    """Rounds up."""
    return raw.Ceil(as_inexact(x))


def fix(x: TensorLike) -> Tensor:
    """Rounds towards zero."""
    x = as_inexact(x)
    return raw.SelectV2(x < 0, raw.Ceil(x), raw.Floor(x))


def fabs(x: TensorLike) -> Tensor:
    """The absolute value, as a float."""
    return absolute(as_inexact(x))


def exp2(x: TensorLike) -> Tensor:
    """2 to the power of `x`."""
    x = as_inexact(x)
    return raw.Pow(asarray(2, x.dtype), x)


def _in_double(function: Callable[[Tensor], Tensor], x: TensorLike) -> Tensor:
    """Rounds only once, so that results such as log2(8) are exact."""
    x = as_inexact(x)
    wide = dtypes.complex128 if x.dtype.is_complex else dtypes.float64
    return to_dtype(function(to_dtype(x, wide)), x.dtype)


def log2(x: TensorLike) -> Tensor:
    """The logarithm to base 2."""
    return _in_double(lambda x: raw.Log(x) / math.log(2), x)


def log10(x: TensorLike) -> Tensor:
    """The logarithm to base 10."""
    return _in_double(lambda x: raw.Log(x) / math.log(10), x)


def cbrt(x: TensorLike) -> Tensor:
    """The real cube root."""
    return _in_double(lambda x: raw.Sign(x) * raw.Abs(x) ** (1 / 3), x)


def deg2rad(x: TensorLike) -> Tensor:
    """Converts degrees to radians."""
    return raw.Mul(as_inexact(x), math.pi / 180)


def rad2deg(x: TensorLike) -> Tensor:
    """Converts radians to degrees."""
    return raw.Mul(as_inexact(x), 180 / math.pi)


def sinc(x: TensorLike) -> Tensor:
    """`sin(pi x) / (pi x)`, and 1 at zero."""
    x = as_inexact(x)
    is_zero, one = raw.Equal(x, 0), asarray(1, x.dtype)
    turn = raw.SelectV2(is_zero, one, x * math.pi)
    return raw.SelectV2(is_zero, one, raw.Sin(turn) / turn)


def angle(z: TensorLike, deg: bool = False) -> Tensor:
    """The argument of complex numbers, in radians or degrees."""
    radians = complex_ops.angle(as_inexact(z))
    return rad2deg(radians) if deg else radians


def arctan2(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The angle of the point (x2, x1)."""
    return raw.Atan2(*promote_inexact(x1, x2))


def hypot(x1: TensorLike, x2: TensorLike) -> Tensor:
    """`sqrt(x1**2 + x2**2)`, without overflow in the squares."""
    x1, x2 = promote_inexact(x1, x2)
    wide = dtypes.float64 if x1.dtype.real_dtype is dtypes.float64 else dtypes.float32
    sides = (to_dtype(absolute(x) if x.dtype.is_complex else x, wide) for x in (x1, x2))
    return to_dtype(absolute(complex_ops.complex(*sides)), x1.dtype.real_dtype)


def _log_of_sum(x1: TensorLike, x2: TensorLike, log_base: float) -> Tensor:
    x1, x2 = promote_inexact(x1, x2)
    is_first = x1 > x2
    larger, smaller = raw.SelectV2(is_first, x1, x2), raw.SelectV2(is_first, x2, x1)
    # Equal infinities have no difference.
    gap = raw.SelectV2(
        raw.IsInf(larger) & raw.Equal(x1, x2), raw.ZerosLike(larger), smaller - larger
    )
    return larger + raw.Log1p(raw.Exp(gap * log_base)) / log_base


def logaddexp(x1: TensorLike, x2: TensorLike) -> Tensor:
    """`log(exp(x1) + exp(x2))`, without overflow."""
    return _log_of_sum(x1, x2, 1.0)


def logaddexp2(x1: TensorLike, x2: TensorLike) -> Tensor:
    """`log2(2**x1 + 2**x2)`, without overflow."""
    return _log_of_sum(x1, x2, math.log(2))


def heaviside(x1: TensorLike, x2: TensorLike) -> Tensor:
    """0 where `x1` is negative, 1 where it is positive, and `x2` where it is zero."""
    x1, x2 = promote_inexact(x1, x2)
    step = raw.SelectV2(raw.IsNan(x1), raw.StopGradient(x1), to_dtype(x1 > 0, x1.dtype))
    return raw.SelectV2(raw.Equal(x1, 0), x2, step)


def nextafter(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The float next to `x1` in the direction of `x2`."""
    return raw.NextAfter(*promote_inexact(x1, x2))
