"""Polynomials, running sums of exponentials, order, and sequences of numbers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike


def polyval(coeffs: Sequence[TensorLike], x: TensorLike, name: str | None = None) -> Tensor:
    """The polynomial at `x`, by Horner's rule, from a list with the highest power's first."""
    if not isinstance(coeffs, list):
        raise ValueError(f"polyval: coeffs must be a list, but is a {type(coeffs).__name__}")
    point = convert_to_tensor(x)
    if not coeffs:
        return raw.ZerosLike(point, name=name)
    total = convert_to_tensor(coeffs[0], dtype_hint=point.dtype)
    for coefficient in coeffs[1:]:
        total = raw.AddV2(total * point, coefficient, name=name)
    return total


def cumulative_logsumexp(
    x: TensorLike,
    axis: TensorLike = 0,
    exclusive: bool = False,
    reverse: bool = False,
    name: str | None = None,
) -> Tensor:
    """`log(cumsum(exp(x)))` without overflow. An empty sum gives `-inf`."""
    return raw.CumulativeLogsumexp(x, axis, exclusive, reverse, name=name)


def is_non_decreasing(x: TensorLike, name: str | None = None) -> Tensor:
    """Whether no element, in row-major order, is less than the one before it."""
    flat = raw.Reshape(x, [-1])
    return raw.All(raw.LessEqual(flat[:-1], flat[1:]), 0, name=name)


def is_strictly_increasing(x: TensorLike, name: str | None = None) -> Tensor:
    """Whether each element, in row-major order, is greater than the one before it."""
    flat = raw.Reshape(x, [-1])
    return raw.All(raw.Less(flat[:-1], flat[1:]), 0, name=name)


def nextafter(x1: TensorLike, x2: TensorLike, name: str | None = None) -> Tensor:
    """The representable number next to `x1` in the direction of `x2`."""
    return raw.NextAfter(x1, x2, name=name)


def sobol_sample(
    dim: TensorLike,
    num_results: TensorLike,
    skip: TensorLike = 0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Points of Sobol's sequence in up to 3667 dimensions, after the origin and `skip` more."""
    return raw.SobolSample(dim, num_results, skip, dtype, name=name)
