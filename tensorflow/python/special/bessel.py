"""Bessel functions of orders 0 and 1, element by element."""

from __future__ import annotations

from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor, TensorLike


def bessel_i0(x: TensorLike, name: str | None = None) -> Tensor:
    """The modified Bessel function of the first kind, of order 0."""
    return raw.BesselI0(x, name=name)


def bessel_i0e(x: TensorLike, name: str | None = None) -> Tensor:
    """`bessel_i0(x) * exp(-abs(x))`, which stays in range for large `x`."""
    return raw.BesselI0e(x, name=name)


def bessel_i1(x: TensorLike, name: str | None = None) -> Tensor:
    """The modified Bessel function of the first kind, of order 1."""
    return raw.BesselI1(x, name=name)


def bessel_i1e(x: TensorLike, name: str | None = None) -> Tensor:
    """`bessel_i1(x) * exp(-abs(x))`, which stays in range for large `x`."""
    return raw.BesselI1e(x, name=name)


def bessel_k0(x: TensorLike, name: str | None = None) -> Tensor:
    """The modified Bessel function of the second kind, of order 0."""
    return raw.BesselK0(x, name=name)


def bessel_k0e(x: TensorLike, name: str | None = None) -> Tensor:
    """`bessel_k0(x) * exp(x)`, which stays in range for large `x`."""
    return raw.BesselK0e(x, name=name)


def bessel_k1(x: TensorLike, name: str | None = None) -> Tensor:
    """The modified Bessel function of the second kind, of order 1."""
    return raw.BesselK1(x, name=name)


def bessel_k1e(x: TensorLike, name: str | None = None) -> Tensor:
    """`bessel_k1(x) * exp(x)`, which stays in range for large `x`."""
    return raw.BesselK1e(x, name=name)


def bessel_j0(x: TensorLike, name: str | None = None) -> Tensor:
    """The Bessel function of the first kind, of order 0."""
    return raw.BesselJ0(x, name=name)


def bessel_j1(x: TensorLike, name: str | None = None) -> Tensor:
    """The Bessel function of the first kind, of order 1."""
    return raw.BesselJ1(x, name=name)


def bessel_y0(x: TensorLike, name: str | None = None) -> Tensor:
    """The Bessel function of the second kind, of order 0."""
    return raw.BesselY0(x, name=name)


def bessel_y1(x: TensorLike, name: str | None = None) -> Tensor:
    """The Bessel function of the second kind, of order 1."""
    return raw.BesselY1(x, name=name)
