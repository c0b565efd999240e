"""Arithmetic on operands of one dtype, whose shapes broadcast."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_matching, convert_to_tensor
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.framework.tensor import Tensor, TensorLike


def add(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x + y`. Strings are joined."""
    if not isinstance(x, Tensor):
        x, y = convert_matching(x, y)
    return (raw.Add if x.dtype is dtypes.string else raw.AddV2)(x, y, name=name)


def subtract(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x - y`."""
    return raw.Sub(x, y, name=name)


def multiply(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x * y`."""
    return raw.Mul(x, y, name=name)


def realdiv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x / y` for floats and complex numbers."""
    return raw.RealDiv(x, y, name=name)


def floordiv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x / y` rounded down, in the operands' dtype."""
    return raw.FloorDiv(x, y, name=name)


def floormod(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns the remainder of `floordiv`, which has the sign of `y`."""
    return raw.FloorMod(x, y, name=name)


mod = floormod


def truncatediv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x / y` rounded towards zero, in the operands' dtype."""
    return raw.TruncateDiv(x, y, name=name)


def truncatemod(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns the remainder of `truncatediv`, which has the sign of `x`."""
    return raw.TruncateMod(x, y, name=name)


def pow(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x ** y`. An integer exponent must not be negative."""
    return raw.Pow(x, y, name=name)


def maximum(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns the larger of each pair of elements, or NaN if either is."""
    return raw.Maximum(x, y, name=name)


def minimum(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns the smaller of each pair of elements, or NaN if either is."""
    return raw.Minimum(x, y, name=name)


def squared_difference(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `abs(x - y) ** 2`."""
    return raw.SquaredDifference(x, y, name=name)


def xdivy(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x / y`, or zero where `x` is zero."""
    return raw.Xdivy(x, y, name=name)


def xlogy(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x * log(y)`, or zero where `x` is zero."""
    return raw.Xlogy(x, y, name=name)


def xlog1py(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x * log1p(y)`, or zero where `x` is zero."""
    return raw.Xlog1py(x, y, name=name)


def atan2(y: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the angle in [-pi, pi] of the point (x, y)."""
    return raw.Atan2(y, x, name=name)


def multiply_no_nan(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x * y`, or zero where `y` is zero, even if `x` is not finite."""
    x = convert_to_tensor(x)
    return raw.MulNoNan(x, convert_to_tensor(y, x.dtype), name=name)


def _as_inexact(x: TensorLike, y: TensorLike) -> tuple[Tensor, Tensor]:
    x, y = convert_matching(x, y)
    if x.dtype is not y.dtype:
        raise TypeError(f"`x` and `y` must have the same dtype, got {x.dtype!r} != {y.dtype!r}.")
    if not x.dtype.is_integer:
        return x, y
    dtype = dtypes.float32 if x.dtype.size <= 2 else dtypes.float64
    return raw.Cast(x, dtype), raw.Cast(y, dtype)


def truediv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x / y`. Integers of up to 16 bits give float32, and wider ones float64."""
    return raw.RealDiv(*_as_inexact(x, y), name=name)


def divide(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x / y`, as `truediv` does."""
    return truediv(x, y, name)


def divide_no_nan(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Returns `x / y` as `truediv` does, but zero where `y` is zero."""
    return raw.DivNoNan(*_as_inexact(x, y), name=name)


def scalar_mul(scalar: TensorLike, x: TensorLike | IndexedSlices, name: str | None = None) -> Any:
    """Multiplies a tensor or `IndexedSlices` by a scalar, and returns the same kind."""
    if isinstance(x, IndexedSlices):
        return IndexedSlices(scalar_mul(scalar, x.values, name), x.indices, x.dense_shape)
    x = convert_to_tensor(x)
    scalar = convert_to_tensor(scalar, x.dtype)
    if scalar.ndim != 0:
        raise ValueError(f"scalar_mul: `scalar` must have rank 0, but has shape {scalar.shape}")
    return raw.Mul(scalar, x, name=name)


def _terms(inputs: Iterable[TensorLike | IndexedSlices], caller: str) -> list[Tensor]:
    terms = [convert_to_tensor(term) for term in inputs] if isinstance(inputs, Iterable) else []
    if not terms:
        raise ValueError(f"{caller}: `inputs` must hold at least one tensor, but is {inputs!r}")
    return terms


def add_n(inputs: Iterable[TensorLike | IndexedSlices], name: str | None = None) -> Tensor:
    """Returns the sum of tensors or `IndexedSlices` of one shape and dtype, as a tensor."""
    return raw.AddN(_terms(inputs, "add_n"), name=name)


def accumulate_n(
    inputs: Iterable[TensorLike],
    shape: Any = None,
    tensor_dtype: Any = None,
    name: str | None = None,
) -> Tensor:
    """Returns `add_n(inputs)`, having checked them against `shape` and `tensor_dtype`."""
    terms = _terms(inputs, "accumulate_n")
    dtype = terms[0].dtype
    if tensor_dtype is not None and dtype != tensor_dtype:
        raise TypeError(
            f"accumulate_n: tensor_dtype is {tensor_dtype}, but the inputs are {dtype.name}"
        )
    for term in terms:
        shape = term.shape.merge_with(shape)
        if term.dtype is not dtype:
            raise ValueError(f"accumulate_n: the dtypes differ: {dtype.name} and {term.dtype.name}")
    return raw.AddN(terms, name=name)
