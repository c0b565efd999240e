"""Norms of vectors and matrices."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops import elementary_ops, reduction_ops
from tensorflow.python.ops.shape_ops import other_axes


def _euclidean(x: Tensor, axis: Any, keepdims: bool, name: str | None) -> Tensor:
    if not (x.dtype.is_floating or x.dtype.is_complex):
        raise ValueError(f"norm: the Euclidean norm needs real or complex numbers, not {x.dtype}")
    return reduction_ops.reduce_euclidean_norm(x, axis, keepdims, name)


def _vector_norm(x: Tensor, order: Any, axis: Any, keepdims: bool, name: str | None) -> Tensor:
    if order in ("euclidean", 2):
        return _euclidean(x, axis, keepdims, name)
    if not isinstance(order, (int, float, np.integer, np.floating)) or not order > 0:
        raise ValueError(f"norm: ord must be 'euclidean' or positive for vectors, but is {order!r}")
    sizes = elementary_ops.abs(x)
    if order == 1:
        return reduction_ops.reduce_sum(sizes, axis, keepdims, name)
    if order == math.inf:
        return reduction_ops.reduce_max(sizes, axis, keepdims, name)
    total = reduction_ops.reduce_sum(sizes ** float(order), axis, keepdims)
    return raw.Pow(total, 1 / float(order), name=name)


def _spectral_norm(x: Tensor, axes: list[int], keepdims: bool, name: str | None) -> Tensor:
    rank = x.ndim
    if rank is not None and not all(-rank <= axis < rank for axis in axes):
        raise ValueError(f"norm: the axes {axes} are out of range for the shape {x.shape}")
    if rank is None:
        pair = raw.FloorMod(axes, raw.Rank(x))
        order = raw.ConcatV2([other_axes(x, pair), pair], 0)
    else:
        last = [axis % rank for axis in axes]
        order = [axis for axis in range(rank) if axis not in last] + last
    values = raw.Svd(raw.Transpose(x, order), compute_uv=False)[0]
    largest = raw.Max(elementary_ops.abs(values), -1, name=name)
    if keepdims:
        largest = raw.ExpandDims(raw.ExpandDims(largest, -1), -1)
        largest = raw.Transpose(largest, raw.InvertPermutation(order))
    return largest


def _matrix_norm(
    x: Tensor, order: Any, axes: list[int], keepdims: bool, name: str | None
) -> Tensor:
    if order in ("euclidean", "fro"):
        return _euclidean(x, axes, keepdims, name)
    if order == 2:
        return _spectral_norm(x, axes, keepdims, name)
    if order not in (1, math.inf):
        raise ValueError(
            f"norm: ord must be 'euclidean', 'fro', 1, 2 or inf for matrices, but is {order!r}"
        )
    sums = raw.Sum(elementary_ops.abs(x), axes[0 if order == 1 else 1], keep_dims=True)
    return raw.Max(sums, axes, keep_dims=keepdims, name=name)


def norm(
    tensor: TensorLike,
    ord: Any = "euclidean",
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
) -> Tensor:
    """The norm of the vectors along `axis`, of the matrices along a pair of axes, or of everything.

    For vectors, `ord` is "euclidean" or any positive number, infinity included. For matrices it is
    "euclidean" or "fro", 1 for the largest column sum, 2 for the largest singular value, or
    infinity for the largest row sum.
    """
    x = convert_to_tensor(tensor)
    if axis is None or isinstance(axis, (int, np.integer)):
        return _vector_norm(x, ord, axis, bool(keepdims), name)
    if not isinstance(axis, (list, tuple)) or len(axis) != 2 or axis[0] == axis[1]:
        raise ValueError(
            f"norm: axis must be None, an integer or two different ones, but is {axis}"
        )
    return _matrix_norm(x, ord, list(axis), bool(keepdims), name)


def normalize(
    tensor: TensorLike, ord: Any = "euclidean", axis: Any = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """`tensor` divided by its `norm`, and that norm, with its reduced axes kept."""
    x = convert_to_tensor(tensor)
    length = norm(x, ord, axis, keepdims=True)
    if length.dtype != x.dtype:
        length = raw.Cast(length, x.dtype)
    return raw.RealDiv(x, length, name=name), length
