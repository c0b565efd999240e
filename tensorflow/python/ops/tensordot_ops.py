"""Contracting axes that are given by number."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_matching, get_static_value
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.shape_ops import other_axes

_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"


def _axis_list(axes: Any) -> list[int] | Tensor:
    """Numbers if they are known, and otherwise an int32 vector."""
    if isinstance(axes, Tensor):
        known = get_static_value(axes)
        if known is None:
            return raw.Reshape(raw.Cast(axes, dtypes.int32), [-1])
        axes = known
    return [operator.index(axis) for axis in np.ravel(axes)]


def _paired_axes(a: Tensor, b: Tensor, axes: Any) -> tuple[list[int] | Tensor, list[int] | Tensor]:
    if isinstance(axes, Tensor) and (known := get_static_value(axes)) is not None:
        axes = known.tolist()
    if isinstance(axes, (int, np.integer)):
        if axes < 0 or any(x.ndim is not None and x.ndim < axes for x in (a, b)):
            raise ValueError(f"tensordot: cannot contract {axes} axes of {a.shape} and {b.shape}")
        return list(range(-int(axes), 0)), list(range(axes))
    if not isinstance(axes, Tensor) and len(axes) != 2:
        raise ValueError(f"tensordot: axes must be a number or a pair of lists, but is {axes}")
    first, second = _axis_list(axes[0]), _axis_list(axes[1])
    if isinstance(first, list) and isinstance(second, list) and len(first) != len(second):
        raise ValueError(f"tensordot: the axes {first} and {second} differ in number")
    return first, second


def _equation(a_rank: int, a_axes: list[int], b_rank: int, b_axes: list[int]) -> str:
    for rank, axes in (a_rank, a_axes), (b_rank, b_axes):
        if not all(-rank <= axis < rank for axis in axes):
            raise IndexError(f"tensordot: the axes {axes} are out of range for rank {rank}")
        if len({axis % rank for axis in axes}) < len(axes):
            raise ValueError(f"tensordot: the axes {axes} name one axis twice")
    first, second = _LETTERS[:a_rank], list(_LETTERS[a_rank : a_rank + b_rank])
    for a_axis, b_axis in zip(a_axes, b_axes, strict=True):
        second[b_axis] = first[a_axis]
    inputs = f"{first},{''.join(second)}"
    return f"{inputs}->{''.join(x for x in (*first, *second) if inputs.count(x) == 1)}"


def _as_matrix(x: Tensor, axes: list[int] | Tensor) -> tuple[Tensor, Tensor]:
    """`x` with the contracted axes as its columns, and the sizes of the other axes."""
    rank, shape = raw.Rank(x), raw.Shape(x)
    summed = raw.Cast(np.array(axes, np.int32) if isinstance(axes, list) else axes, dtypes.int32)
    summed = raw.SelectV2(summed < 0, summed + rank, summed)
    free = other_axes(x, summed)
    free_sizes = raw.GatherV2(shape, free, 0)
    sizes = [raw.Prod(free_sizes, 0), raw.Prod(raw.GatherV2(shape, summed, 0), 0)]
    moved = raw.Transpose(x, raw.ConcatV2([free, summed], 0))
    return raw.Reshape(moved, raw.Pack(sizes)), free_sizes


def tensordot(a: TensorLike, b: TensorLike, axes: Any, name: str | None = None) -> Tensor:
    """Sums products over pairs of axes. The result has the other axes of `a`, then those of `b`.

    `axes` is two lists, of axes of `a` and of `b`, or a number N, which pairs the last N axes of
    `a` with the first N of `b`.
    """
    x, y = convert_matching(a, b)
    x_axes, y_axes = _paired_axes(x, y, axes)
    if (
        isinstance(x_axes, list)
        and isinstance(y_axes, list)
        and x.ndim is not None
        and y.ndim is not None
        and x.ndim + y.ndim <= len(_LETTERS)
    ):
        return raw.Einsum([x, y], _equation(x.ndim, x_axes, y.ndim, y_axes), name=name)
    (left, left_sizes), (right, right_sizes) = _as_matrix(x, x_axes), _as_matrix(y, y_axes)
    product = raw.MatMul(left, right, transpose_b=True)
    return raw.Reshape(product, raw.ConcatV2([left_sizes, right_sizes], 0), name=name)
