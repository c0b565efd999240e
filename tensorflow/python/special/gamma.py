"""The gamma function and its kin, element by element."""

from __future__ import annotations

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike


def lgamma(x: TensorLike, name: str | None = None) -> Tensor:
    """The logarithm of the absolute value of the gamma function."""
    return raw.Lgamma(x, name=name)


def digamma(x: TensorLike, name: str | None = None) -> Tensor:
    """The derivative of `lgamma`."""
    return raw.Digamma(x, name=name)


def polygamma(a: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """Derivative number `a` of `digamma`, for a whole `a` that is not negative."""
    return raw.Polygamma(a, x, name=name)


def zeta(x: TensorLike, q: TensorLike, name: str | None = None) -> Tensor:
    """Hurwitz's zeta function: the sum of `(q + k) ** -x` for `k` from zero on."""
    return raw.Zeta(x, q, name=name)


def igamma(a: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """The regularized lower incomplete gamma function, a gamma variable's distribution."""
    return raw.Igamma(a, x, name=name)


def igammac(a: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """`1 - igamma(a, x)`, without the cancellation."""
    return raw.Igammac(a, x, name=name)


def betainc(a: TensorLike, b: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """The regularized incomplete beta function, a beta variable's distribution."""
    return raw.Betainc(a, b, x, name=name)


def lbeta(x: TensorLike, name: str | None = None) -> Tensor:
    """The logarithm of the absolute multivariate beta function of the last axis."""
    values = convert_to_tensor(x)
    # The two terms nearly cancel where one element is large.
    wide = raw.Cast(values, dtypes.float64) if values.dtype.is_floating else values
    difference = raw.Sum(lgamma(wide), -1) - lgamma(raw.Sum(wide, -1))
    return raw.Cast(difference, values.dtype, name=name)
