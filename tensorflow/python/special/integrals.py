"""Functions that integrals define, and their inverses, element by element."""

from __future__ import annotations

import math

from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor, TensorLike


def erfinv(x: TensorLike, name: str | None = None) -> Tensor:
    """The inverse of `erf`."""
    return raw.Erfinv(x, name=name)


def ndtri(x: TensorLike, name: str | None = None) -> Tensor:
    """The quantile of the standard normal distribution at probability `x`."""
    return raw.Ndtri(x, name=name)


def erfcinv(x: TensorLike, name: str | None = None) -> Tensor:
    """The inverse of `erfc`."""
    return raw.Mul(ndtri(raw.Mul(x, 0.5)), -math.sqrt(0.5), name=name)


def dawsn(x: TensorLike, name: str | None = None) -> Tensor:
    """Dawson's function: `exp(-x**2)` times the integral of `exp(t**2)` from 0 to `x`."""
    return raw.Dawsn(x, name=name)


def expint(x: TensorLike, name: str | None = None) -> Tensor:
    """The integral of `exp(t) / t` up to `x`, which must not be negative."""
    return raw.Expint(x, name=name)


def fresnel_cos(x: TensorLike, name: str | None = None) -> Tensor:
    """The integral of `cos(pi * t**2 / 2)` from 0 to `x`."""
    return raw.FresnelCos(x, name=name)


def fresnel_sin(x: TensorLike, name: str | None = None) -> Tensor:
    """The integral of `sin(pi * t**2 / 2)` from 0 to `x`."""
    return raw.FresnelSin(x, name=name)


def spence(x: TensorLike, name: str | None = None) -> Tensor:
    """The integral of `log(t) / (1 - t)` from 1 to `x`."""
    return raw.Spence(x, name=name)
