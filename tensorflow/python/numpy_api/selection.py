"""Picking elements: by index, by condition, by diagonal and by order."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.numpy_api.axes import (
    as_integer,
    as_vector,
    flat_if_none,
    rank_of,
    reshaped,
    size_along,
    sizes_of,
    with_rank_at_least,
)
from tensorflow.python.numpy_api.creation import arange, tri
from tensorflow.python.numpy_api.promotion import asarray, promote
from tensorflow.python.numpy_api.shapes import moveaxis, ravel
from tensorflow.python.ops import join_ops, mask_ops, matrix_ops, sort_ops
from tensorflow.python.ops.precision import to_dtype


def take(
    a: TensorLike, indices: TensorLike, axis: int | None = None, out: Any = None, mode: str = "clip"
) -> Tensor:
    """Gathers along an axis. Indices out of range are clipped, or wrap around with "wrap"."""
    if out is not None or mode not in ("clip", "wrap"):
        raise ValueError(f"take: out must be None, and mode 'clip' or 'wrap', but it is {mode!r}.")
    a, axis = flat_if_none(asarray(a), axis)
    indices, length = asarray(indices, dtypes.int64), size_along(a, axis)
    if mode == "wrap":
        return raw.GatherV2(a, indices % length, axis)
    return raw.GatherV2(a, raw.Maximum(raw.Minimum(indices, length - 1), 0), axis)


def take_along_axis(arr: TensorLike, indices: TensorLike, axis: int | None) -> Tensor:
    """Looks up each line of `indices` in the matching line of `arr`. Other axes broadcast."""
    arr, axis = flat_if_none(asarray(arr), axis)
    indices = asarray(indices, dtypes.int64)
    rank = rank_of(arr)
    if rank_of(indices) != rank:
        raise ValueError(f"take_along_axis: the ranks of {arr.shape} and {indices.shape} differ.")
    arr, indices = moveaxis(arr, axis, -1), moveaxis(indices, axis, -1)
    indices = raw.SelectV2(indices < 0, indices + size_along(arr, -1), indices)
    batch = raw.BroadcastArgs(*(as_vector(sizes_of(x)[:-1]) for x in (arr, indices)))
    arr, indices = (
        raw.BroadcastTo(x, raw.ConcatV2([batch, as_vector([size_along(x, -1)])], 0))
        for x in (arr, indices)
    )
    return moveaxis(raw.GatherV2(arr, indices, rank - 1, batch_dims=rank - 1), -1, axis)


def compress(condition: TensorLike, a: TensorLike, axis: int | None = None) -> Tensor:
    """The slices along an axis at which a vector is true. It may be shorter than the axis."""
    condition = asarray(condition, bool)
    if condition.ndim != 1:
        raise ValueError(f"compress: condition must be a vector, but has shape {condition.shape}.")
    a, axis = flat_if_none(asarray(a), axis)
    return raw.GatherV2(a, raw.Where(condition[: size_along(a, axis)])[:, 0], axis)


def nonzero(a: TensorLike) -> list[Tensor]:
    """For each axis, the indices of the elements that are not zero."""
    a = with_rank_at_least(asarray(a, bool), 1)
    return join_ops.unstack(mask_ops.where(a), rank_of(a), axis=1)


def where(condition: TensorLike, x: TensorLike | None = None, y: TensorLike | None = None) -> Any:
    """`x` where the condition holds and `y` elsewhere. Without them, `nonzero(condition)`."""
    if (x is None) != (y is None):
        raise ValueError("where: give both x and y, or neither.")
    if x is None:
        return nonzero(condition)
    return raw.SelectV2(asarray(condition, bool), *promote(x, y))


def select(
    condlist: Sequence[TensorLike], choicelist: Sequence[TensorLike], default: TensorLike = 0
) -> Tensor:
    """For each element, the choice whose condition is the first to hold."""
    if len(condlist) != len(choicelist) or not len(condlist):
        raise ValueError(
            f"select needs as many choices as conditions, and at least one, but got "
            f"{len(choicelist)} and {len(condlist)}."
        )
    result, *choices = promote(default, *choicelist)
    for condition, choice in zip(reversed(condlist), reversed(choices)):
        result = where(condition, choice, result)
    return result


def ix_(*args: TensorLike) -> list[Tensor]:
    """Shapes vectors of indices or bools so that, as a subscript, they pick their cross product."""
    grids = []
    for axis, vector in enumerate(map(asarray, args)):
        if vector.ndim != 1 or not (vector.dtype.is_bool or vector.dtype.is_integer):
            raise ValueError(f"ix_ takes vectors of integers or bools, but got {vector!r}.")
        indices = nonzero(vector)[0] if vector.dtype.is_bool else vector
        grids.append(reshaped(indices, [-1 if x == axis else 1 for x in range(len(args))]))
    return grids


def diagonal(a: TensorLike, offset: Any = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """One diagonal of the matrices in two axes. It becomes the last axis."""
    a, offset = moveaxis(a, (axis1, axis2), (-2, -1)), as_integer(offset)
    larger = max if isinstance(offset, int) else raw.Maximum
    return matrix_ops.diag_part(a[..., larger(-offset, 0) :, larger(offset, 0) :])


def diag(v: TensorLike, k: Any = 0) -> Tensor:
    """Diagonal `k` of a matrix, or a matrix that has a vector as that diagonal."""
    v = asarray(v)
    if rank_of(v) not in (1, 2):
        raise ValueError(f"diag takes a vector or a matrix, but got the shape {v.shape}.")
    if v.ndim == 2:
        return diagonal(v, k)
    return matrix_ops.diag(v, k=asarray(as_integer(k), dtypes.int32))


def diagflat(v: TensorLike, k: Any = 0) -> Tensor:
    """A matrix that has the flattened `v` as diagonal `k`."""
    return diag(ravel(v), k)


def diag_indices(n: Any, ndim: int = 2) -> tuple[Tensor, ...]:
    """The subscript of the main diagonal of an array with `ndim` axes of size `n`."""
    if ndim < 0 or (isinstance(n, int) and n < 0):
        raise ValueError(f"diag_indices: n and ndim must not be negative, but are {n} and {ndim}.")
    return (arange(n, dtype=dtypes.int32),) * ndim


def _split_at_diagonal(m: TensorLike, k: Any, keeps_lower: bool) -> Tensor:
    m = asarray(m)
    if m.ndim is not None and m.ndim < 2:
        raise ValueError(f"tril and triu take matrices, but got the shape {m.shape}.")
    is_lower = tri(size_along(m, -2), size_along(m, -1), k, bool)
    return raw.SelectV2(is_lower if keeps_lower else ~is_lower, m, asarray(0, m.dtype))


def tril(m: TensorLike, k: Any = 0) -> Tensor:
    """Zeroes what is above diagonal `k` of each matrix."""
    return _split_at_diagonal(m, k, True)


def triu(m: TensorLike, k: Any = 0) -> Tensor:
    """Zeroes what is below diagonal `k` of each matrix."""
    return _split_at_diagonal(m, k - 1, False)


def _sortable(a: TensorLike, axis: int | None, kind: str, order: Any) -> tuple[Tensor, int]:
    if kind not in ("quicksort", "stable") or order is not None:
        raise ValueError(f"Sorting with kind={kind!r} and order={order!r} is not supported.")
    return flat_if_none(asarray(a), axis)


def sort(
    a: TensorLike, axis: int | None = -1, kind: str = "quicksort", order: Any = None
) -> Tensor:
    """Sorts along an axis, in ascending order."""
    return sort_ops.sort(*_sortable(a, axis, kind, order))


def argsort(
    a: TensorLike, axis: int | None = -1, kind: str = "quicksort", order: Any = None
) -> Tensor:
    """The indices that sort along an axis. Equal elements keep their order."""
    return to_dtype(sort_ops.argsort(*_sortable(a, axis, kind, order), stable=True), dtypes.int64)
