"""Sums, extremes and statistics along axes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import is_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.numpy_api.axes import (
    as_vector,
    checked_axis,
    flat_if_none,
    rank_of,
    sliced,
    with_rank_at_least,
)
from tensorflow.python.numpy_api.comparisons import isnan
from tensorflow.python.numpy_api.promotion import (
    Settings,
    as_inexact,
    asarray,
    promote_inexact,
    result_type,
)
from tensorflow.python.numpy_api.selection import diagonal
from tensorflow.python.numpy_api.shapes import moveaxis
from tensorflow.python.ops import complex_ops, reduction_ops
from tensorflow.python.ops.precision import to_dtype, widen_half


def _refuse_out(out: Any) -> None:
    if out is not None:
        raise ValueError("Tensors are immutable, so `out` must be None.")


def _reduce(function: Callable[..., Tensor], a: Tensor, axis: Any, keepdims: bool | None) -> Tensor:
    return function(a, as_vector(axis) if is_tensor(axis) else axis, bool(keepdims))


def _accumulable(a: TensorLike, dtype: Any) -> Tensor:
    """Converts to `dtype` or, without one, widens small integers and bools."""
    a = asarray(a, dtype)
    if dtype is not None or not (a.dtype.is_integer or a.dtype.is_bool):
        return a
    bits = 32 if Settings.uses_lattice() and a.dtype.size <= 4 else 64
    return asarray(a, f"uint{bits}" if a.dtype.is_unsigned else f"int{bits}")


def all(a: TensorLike, axis: Any = None, keepdims: bool | None = None) -> Tensor:
    """Whether no element is zero."""
    return _reduce(reduction_ops.reduce_all, asarray(a, bool), axis, keepdims)


def any(a: TensorLike, axis: Any = None, keepdims: bool | None = None) -> Tensor:
    """Whether some element is not zero."""
    return _reduce(reduction_ops.reduce_any, asarray(a, bool), axis, keepdims)


def sum(a: TensorLike, axis: Any = None, dtype: Any = None, keepdims: bool | None = None) -> Tensor:
    """The sum. Small integers are widened first."""
    a = _accumulable(a, dtype)
    return _reduce(
        reduction_ops.reduce_any if a.dtype.is_bool else reduction_ops.reduce_sum, a, axis, keepdims
    )


def prod(
    a: TensorLike, axis: Any = None, dtype: Any = None, keepdims: bool | None = None
) -> Tensor:
    """The product. Small integers are widened first."""
    a = _accumulable(a, dtype)
    return _reduce(
        reduction_ops.reduce_all if a.dtype.is_bool else reduction_ops.reduce_prod,
        a,
        axis,
        keepdims,
    )


def _scannable(a: TensorLike, axis: Any, dtype: Any) -> tuple[Tensor, Any]:
    a = asarray(a, dtype)
    if dtype is None and (a.dtype.is_integer or a.dtype.is_bool) and a.dtype.size < 8:
        a = to_dtype(a, dtypes.int64)
    return flat_if_none(a, axis)


def cumsum(a: TensorLike, axis: Any = None, dtype: Any = None) -> Tensor:
    """The running sum, along an axis or the flattened array."""
    return reduction_ops.cumsum(*_scannable(a, axis, dtype))


def cumprod(a: TensorLike, axis: Any = None, dtype: Any = None) -> Tensor:
    """The running product, along an axis or the flattened array."""
    return reduction_ops.cumprod(*_scannable(a, axis, dtype))


def amax(a: TensorLike, axis: Any = None, out: Any = None, keepdims: bool | None = None) -> Tensor:
    """The largest element."""
    _refuse_out(out)
    a = asarray(a)
    return _reduce(
        reduction_ops.reduce_any if a.dtype.is_bool else reduction_ops.reduce_max, a, axis, keepdims
    )


def amin(a: TensorLike, axis: Any = None, out: Any = None, keepdims: bool | None = None) -> Tensor:
    """The smallest element."""
    _refuse_out(out)
    a = asarray(a)
    return _reduce(
        reduction_ops.reduce_all if a.dtype.is_bool else reduction_ops.reduce_min, a, axis, keepdims
    )


def max(a: TensorLike, axis: Any = None, keepdims: bool | None = None) -> Tensor:
    """The largest element."""
    return amax(a, axis, keepdims=keepdims)


def min(a: TensorLike, axis: Any = None, keepdims: bool | None = None) -> Tensor:
    """The smallest element."""
    return amin(a, axis, keepdims=keepdims)


def ptp(a: TensorLike, axis: Any = None, keepdims: bool | None = None) -> Tensor:
    """The largest element less the smallest."""
    return max(a, axis, keepdims) - min(a, axis, keepdims)


def argmax(a: TensorLike, axis: int | None = None) -> Tensor:
    """The index of the first largest element, along an axis or in the flattened array."""
    return reduction_ops.argmax(*flat_if_none(asarray(a), axis))


def argmin(a: TensorLike, axis: int | None = None) -> Tensor:
    """The index of the first smallest element, along an axis or in the flattened array."""
    return reduction_ops.argmin(*flat_if_none(asarray(a), axis))


def count_nonzero(a: TensorLike, axis: Any = None) -> Tensor:
    """How many elements are not zero."""
    return sum(asarray(a, bool), axis, np.int64)


def mean(
    a: TensorLike,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool | None = None,
) -> Tensor:
    """The arithmetic mean."""
    _refuse_out(out)
    a = as_inexact(a) if dtype is None else asarray(a, dtype)
    return _reduce(reduction_ops.reduce_mean, a, axis, keepdims)


def _count(a: Tensor, axis: Any) -> Tensor:
    """How many elements go into each result of a reduction."""
    if axis is None:
        return raw.Size(a, dtypes.int64)
    return raw.Prod(
        raw.GatherV2(
            raw.Shape(a, dtypes.int64), as_vector(axis) % to_dtype(raw.Rank(a), dtypes.int64), 0
        ),
        0,
    )


def var(
    a: TensorLike,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    ddof: Any = 0,
    keepdims: bool | None = None,
) -> Tensor:
    """The squared deviations from the mean, summed and divided by their number less `ddof`."""
    _refuse_out(out)
    a = as_inexact(a if dtype is None else asarray(a, result_type(a, dtype)))
    wide = widen_half(a)
    deviations = wide - mean(wide, axis, keepdims=True)
    squares = complex_ops.real(deviations * complex_ops.conj(deviations))
    freedom = raw.Maximum(
        to_dtype(_count(a, axis), squares.dtype) - asarray(ddof, squares.dtype), 0
    )
    return asarray(
        sum(squares, axis, keepdims=keepdims) / freedom,
        a.dtype.real_dtype if dtype is None else dtype,
    )


def std(a: TensorLike, axis: Any = None, keepdims: bool | None = None) -> Tensor:
    """The standard deviation."""
    return raw.Sqrt(var(a, axis, keepdims=keepdims))


def average(
    a: TensorLike,
    axis: int | None = None,
    weights: TensorLike | None = None,
    returned: bool = False,
) -> Any:
    """The weighted mean. With `returned`, also the sum of the weights."""
    if weights is None:
        a = as_inexact(a)
        result, total = mean(a, axis), to_dtype(_count(a, axis), a.dtype)
    else:
        a, weights = promote_inexact(a, weights)
        if axis is not None and weights.ndim == 1 and rank_of(a) > 1:
            weights = moveaxis(with_rank_at_least(weights, rank_of(a)), -1, axis)
        elif not weights.shape.is_compatible_with(a.shape):
            raise ValueError(f"average: weights of shape {weights.shape} do not suit {a.shape}.")
        total = sum(widen_half(weights), axis)
        result = to_dtype(sum(widen_half(a) * widen_half(weights), axis) / total, a.dtype)
        total = to_dtype(total, a.dtype)
    return (result, raw.BroadcastTo(total, raw.Shape(result))) if returned else result


def _without_nan(a: TensorLike, replacement: int) -> Tensor:
    a = asarray(a)
    return raw.SelectV2(isnan(a), asarray(replacement, a.dtype), a)


def nansum(a: TensorLike, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Tensor:
    """The sum of the elements that are not NaN."""
    return sum(_without_nan(a, 0), axis, dtype, keepdims)


def nanprod(a: TensorLike, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Tensor:
    """The product of the elements that are not NaN."""
    return prod(_without_nan(a, 1), axis, dtype, keepdims)


def nanmean(
    a: TensorLike, axis: Any = None, dtype: Any = None, keepdims: bool | None = None
) -> Tensor:
    """The mean of the elements that are not NaN."""
    a = as_inexact(a)
    terms = asarray(_without_nan(a, 0), dtype)
    total = sum(widen_half(terms), axis, keepdims=keepdims)
    result = total / to_dtype(sum(~isnan(a), axis, keepdims=keepdims), total.dtype)
    return to_dtype(result, terms.dtype) if terms.dtype.is_floating else result


def trace(
    a: TensorLike, offset: Any = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None
) -> Tensor:
    """The sum along a diagonal."""
    return raw.Sum(diagonal(asarray(a, dtype), offset, axis1, axis2), -1)


def diff(a: TensorLike, n: int = 1, axis: int = -1) -> Tensor:
    """The differences between neighbours, taken `n` times."""
    if n < 0:
        raise ValueError(f"diff: n must not be negative, but is {n}.")
    a = asarray(a)
    axis = checked_axis(axis, rank_of(a))
    difference = raw.NotEqual if a.dtype.is_bool else raw.Sub
    for _ in range(n):
        a = difference(sliced(a, axis, 1, None), sliced(a, axis, None, -1))
    return a
