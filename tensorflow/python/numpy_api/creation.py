"""Making arrays from data, from shapes and from ranges."""

from __future__ import annotations

import math
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import get_static_value
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.numpy_api.axes import (
    as_integer,
    as_vector,
    rank_of,
    size_along,
    sliced,
    with_rank_at_least,
)
from tensorflow.python.numpy_api.promotion import (
    asarray,
    default_float,
    promote_inexact,
    result_type,
)
from tensorflow.python.ops import range_ops
from tensorflow.python.ops.precision import to_dtype

_HIGHEST_NDMIN = 32


def array(val: TensorLike, dtype: Any = None, copy: bool = True, ndmin: int = 0) -> Tensor:
    """Converts to a tensor with at least `ndmin` axes. With `copy`, it is on the current device."""
    if ndmin > _HIGHEST_NDMIN:
        raise ValueError(f"array: ndmin may be at most {_HIGHEST_NDMIN}, but is {ndmin}.")
    x = asarray(val, dtype)
    x = raw.Identity(x) if copy else x
    return with_rank_at_least(x, ndmin) if ndmin else x


def asanyarray(a: TensorLike, dtype: Any = None) -> Tensor:
    """The same as `asarray`, since tensors have no subclasses to preserve."""
    return asarray(a, dtype)


def ascontiguousarray(a: TensorLike, dtype: Any = None) -> Tensor:
    """Converts to a tensor with at least one axis."""
    return array(a, dtype, ndmin=1)


def copy(a: TensorLike) -> Tensor:
    """A copy of `a` on the current device."""
    return array(a)


def full(shape: Any, fill_value: TensorLike, dtype: Any = None) -> Tensor:
    """`fill_value`, broadcast to `shape`."""
    return raw.BroadcastTo(asarray(fill_value, dtype), as_vector(shape))


def _or_default(dtype: Any) -> Any:
    return default_float() if dtype is None else dtype


def zeros(shape: Any, dtype: Any = float) -> Tensor:
    """An array of zeros."""
    return full(shape, 0, _or_default(dtype))


def ones(shape: Any, dtype: Any = float) -> Tensor:
    """An array of ones."""
    return full(shape, 1, _or_default(dtype))


def empty(shape: Any, dtype: Any = float) -> Tensor:
    """An array of zeros: tensors cannot be filled in later."""
    return zeros(shape, dtype)


def full_like(
    a: TensorLike,
    fill_value: TensorLike,
    dtype: Any = None,
    order: str = "K",
    subok: bool = True,
    shape: Any = None,
) -> Tensor:
    """`fill_value` in the shape and, unless `dtype` is given, the dtype of `a`."""
    if order != "K" or not subok or shape is not None:
        raise ValueError("full_like: order, subok and shape must keep their defaults.")
    a = asarray(a)
    return full(raw.Shape(a, dtypes.int64), fill_value, a.dtype if dtype is None else dtype)


def zeros_like(a: TensorLike, dtype: Any = None) -> Tensor:
    """Zeros in the shape of `a`."""
    return raw.ZerosLike(asarray(a)) if dtype is None else full_like(a, 0, dtype)


def ones_like(a: TensorLike, dtype: Any = None) -> Tensor:
    """Ones in the shape of `a`."""
    return full_like(a, 1, dtype)


def empty_like(a: TensorLike, dtype: Any = None) -> Tensor:
    """Zeros in the shape of `a`."""
    return zeros_like(a, dtype)


def _diagonal_numbers(rows: Any, columns: Any) -> Tensor:
    """For each element of a matrix, the number of its diagonal."""
    columns = rows if columns is None else columns
    row, column = (range_ops.range(as_integer(n), dtype=dtypes.int64) for n in (rows, columns))
    return column - raw.ExpandDims(row, 1)


def eye(N: Any, M: Any = None, k: Any = 0, dtype: Any = float) -> Tensor:
    """An N by M matrix with ones on diagonal `k`."""
    return asarray(raw.Equal(_diagonal_numbers(N, M), as_integer(k)), _or_default(dtype))


def identity(n: Any, dtype: Any = float) -> Tensor:
    """The n by n identity matrix."""
    return eye(n, dtype=dtype)


def tri(N: Any, M: Any = None, k: Any = 0, dtype: Any = None) -> Tensor:
    """An N by M matrix with ones on and below diagonal `k`."""
    return asarray(_diagonal_numbers(N, M) <= as_integer(k), _or_default(dtype))


def arange(
    start: TensorLike, stop: TensorLike | None = None, step: TensorLike = 1, dtype: Any = None
) -> Tensor:
    """Numbers from `start` up to but without `stop`. There are none if `step` leads away."""
    if get_static_value(step) == 0:
        raise ValueError("arange: step must not be zero.")
    arguments = (0, start, step) if stop is None else (start, stop, step)
    natural = result_type(*arguments)
    dtype = natural if dtype is None else result_type(dtype)
    wide = dtypes.float64 if natural.is_floating or dtype.is_floating else dtypes.int64
    first, limit, delta = (asarray(argument, wide) for argument in arguments)
    limit = raw.SelectV2(delta > 0, raw.Maximum(first, limit), raw.Minimum(first, limit))
    return to_dtype(raw.Range(first, limit, delta), dtype)


def linspace(
    start: TensorLike,
    stop: TensorLike,
    num: Any = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = float,
    axis: int = 0,
) -> Any:
    """`num` evenly spaced values, along a new axis. With `retstep`, also their spacing."""
    first, last = promote_inexact(start, stop)
    count = as_integer(num)
    if isinstance(count, int) and count < 0:
        raise ValueError(f"linspace: num must not be negative, but is {count}.")
    # As upstream, the default keeps the precision of floating-point tensors.
    dtype = first.dtype if dtype is None or dtype is float else result_type(dtype)
    points = count if endpoint else count + 1
    values = range_ops.linspace(first, last, points, axis=axis)
    values = values if endpoint else sliced(values, axis, None, -1)
    values = to_dtype(raw.Floor(values) if dtype.is_integer else values, dtype)
    if not retstep:
        return values
    gaps = asarray(points - 1, first.dtype)
    return values, raw.SelectV2(points > 1, (last - first) / gaps, asarray(math.nan, first.dtype))


def logspace(
    start: TensorLike,
    stop: TensorLike,
    num: Any = 50,
    endpoint: bool = True,
    base: TensorLike = 10.0,
    dtype: Any = None,
    axis: int = 0,
) -> Tensor:
    """`base` to the power of evenly spaced exponents."""
    exponents = linspace(start, stop, num, endpoint, dtype=None, axis=axis)
    return asarray(raw.Pow(asarray(base, exponents.dtype), exponents), dtype)


def geomspace(
    start: TensorLike,
    stop: TensorLike,
    num: Any = 50,
    endpoint: bool = True,
    dtype: Any = None,
    axis: int = 0,
) -> Tensor:
    """Values from `start` to `stop` with a constant ratio. Ends of different signs give NaN."""
    dtype = result_type(start, stop, float) if dtype is None else result_type(dtype)
    wide = dtypes.complex128 if dtype.is_complex else dtypes.float64
    first, last = asarray(start, wide), asarray(stop, wide)
    sign = raw.Sign(first) * raw.OnesLike(last)
    low, high = (raw.Log(end / sign) / math.log(10) for end in (first, last))
    return to_dtype(
        logspace(low, high, num, endpoint, axis=axis) * raw.ExpandDims(sign, axis), dtype
    )


def meshgrid(*xi: TensorLike, **kwargs: Any) -> list[Tensor]:
    """Spreads each vector along its own axis of a grid. Takes `indexing`, "xy" or "ij"."""
    if kwargs.pop("sparse", False) or not kwargs.pop("copy", True):
        raise ValueError("meshgrid: sparse=True and copy=False are not supported.")
    return range_ops.meshgrid(*map(asarray, xi), **kwargs)


def vander(x: TensorLike, N: Any = None, increasing: bool = False) -> Tensor:
    """A matrix whose columns are the first N powers of a vector."""
    x = asarray(x)
    if rank_of(x) != 1:
        raise ValueError(f"vander: x must be a vector, but has shape {x.shape}.")
    count = size_along(x, 0) if N is None else as_integer(N)
    if isinstance(count, int) and count < 0:
        raise ValueError(f"vander: N must not be negative, but is {count}.")
    powers = arange(count) if increasing else arange(count - 1, -1, -1)
    return raw.Pow(raw.ExpandDims(x, 1), to_dtype(powers, x.dtype))
