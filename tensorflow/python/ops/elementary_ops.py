"""Functions of one number, applied to each element."""

from __future__ import annotations

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike


def abs(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the magnitude of each element, which is real even if `x` is complex."""
    x = convert_to_tensor(x)
    if x.dtype.is_complex:
        return raw.ComplexAbs(x, Tout=x.dtype.real_dtype, name=name)
    return raw.Abs(x, name=name)


def negative(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns `-x`."""
    return raw.Neg(x, name=name)


def sign(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x / abs(x)`, or zero where `x` is zero."""
    return raw.Sign(x, name=name)


def floor(x: TensorLike, name: str | None = None) -> Tensor:
    """Rounds each element down to a whole number."""
    return raw.Floor(x, name=name)


def ceil(x: TensorLike, name: str | None = None) -> Tensor:
    """Rounds each element up to a whole number."""
    return raw.Ceil(x, name=name)


def round(x: TensorLike, name: str | None = None) -> Tensor:
    """Rounds to the nearest whole number, and ties to the even one. Integers are unchanged."""
    x = convert_to_tensor(x)
    return x if x.dtype.is_integer else raw.Round(x, name=name)


def rint(x: TensorLike, name: str | None = None) -> Tensor:
    """Rounds floats to the nearest whole number, and ties to the even one."""
    return raw.Rint(x, name=name)


def square(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x * x`."""
    return raw.Square(x, name=name)


def sqrt(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the square root of each element, which is NaN for a negative real one."""
    return raw.Sqrt(x, name=name)


def rsqrt(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns `1 / sqrt(x)`."""
    return raw.Rsqrt(x, name=name)


def reciprocal(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns `1 / x`."""
    return raw.Reciprocal(x, name=name)


def exp(x: TensorLike, name: str | None = None) -> Tensor:
    """Raises e to the power of each element."""
    return raw.Exp(x, name=name)


def expm1(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns `exp(x) - 1`, accurately even for `x` near zero."""
    return raw.Expm1(x, name=name)


def log(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the natural logarithm of each element."""
    return raw.Log(x, name=name)


def log1p(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns `log(1 + x)`, accurately even for `x` near zero."""
    return raw.Log1p(x, name=name)


def sin(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the sine of angles in radians."""
    return raw.Sin(x, name=name)


def cos(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the cosine of angles in radians."""
    return raw.Cos(x, name=name)


def tan(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the tangent of angles in radians."""
    return raw.Tan(x, name=name)


def asin(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the angle in [-pi/2, pi/2] whose sine is `x`."""
    return raw.Asin(x, name=name)


def acos(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the angle in [0, pi] whose cosine is `x`."""
    return raw.Acos(x, name=name)


def atan(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the angle in [-pi/2, pi/2] whose tangent is `x`."""
    return raw.Atan(x, name=name)


def sinh(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the hyperbolic sine of each element."""
    return raw.Sinh(x, name=name)


def cosh(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the hyperbolic cosine of each element."""
    return raw.Cosh(x, name=name)


def tanh(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the hyperbolic tangent of each element."""
    return raw.Tanh(x, name=name)


def asinh(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the inverse hyperbolic sine of each element."""
    return raw.Asinh(x, name=name)


def acosh(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the inverse hyperbolic cosine, which is NaN for a real number below one."""
    return raw.Acosh(x, name=name)


def atanh(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the inverse hyperbolic tangent, which is NaN for a real number outside [-1, 1]."""
    return raw.Atanh(x, name=name)


def sigmoid(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the logistic function, `1 / (1 + exp(-x))`."""
    return raw.Sigmoid(x, name=name)


def erf(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the error function of each element."""
    return raw.Erf(x, name=name)


def erfc(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns `1 - erf(x)`, accurately even for large `x`."""
    return raw.Erfc(x, name=name)


def log_sigmoid(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns `log(sigmoid(x))`, without overflow for very negative `x`."""
    return raw.Neg(raw.Softplus(raw.Neg(x)), name=name)


def reciprocal_no_nan(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns `1 / x`, or zero where `x` is zero."""
    return raw.DivNoNan(1, convert_to_tensor(x), name=name)
