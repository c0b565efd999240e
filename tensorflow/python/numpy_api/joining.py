"""Joining arrays, and splitting them."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from tensorflow.python.framework.conversion import is_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.numpy_api.axes import (
    as_vector,
    checked_axis,
    rank_of,
    sliced,
    with_rank_at_least,
)
from tensorflow.python.numpy_api.promotion import (
    asarray,
    promote,
)
from tensorflow.python.numpy_api.shapes import atleast_3d, ravel
from tensorflow.python.ops import join_ops


def _items(arrays: Any) -> list[Tensor]:
    items = join_ops.unstack(arrays) if is_tensor(arrays) else list(arrays)
    if not items:
        raise ValueError("There must be at least one array to join.")
    return promote(*items)


def concatenate(arys: Any, axis: int | None = 0) -> Tensor:
    """Joins arrays along one of their axes or, if `axis` is None, flattened."""
    items = _items(arys if isinstance(arys, (list, tuple)) else [arys])
    if axis is None:
        return join_ops.concat([ravel(item) for item in items], 0)
    return join_ops.concat(items, axis)


def append(arr: TensorLike, values: TensorLike, axis: int | None = None) -> Tensor:
    """Puts `values` after the end of `arr`."""
    return concatenate([asarray(arr), asarray(values)] if axis is None else [arr, values], axis)


def stack(arrays: Any, axis: int = 0) -> Tensor:
    """Joins arrays along a new axis."""
    return join_ops.stack(_items(arrays), axis)


def hstack(tup: Any) -> Tensor:
    """Joins arrays along their second axis, or vectors end to end."""
    items = [with_rank_at_least(item, 1) for item in _items(tup)]
    return join_ops.concat(items, 0 if rank_of(items[0]) == 1 else 1)


def vstack(tup: Any) -> Tensor:
    """Joins arrays along their first axis. Vectors become rows."""
    return join_ops.concat([with_rank_at_least(item, 2) for item in _items(tup)], 0)


def dstack(tup: Any) -> Tensor:
    """Joins arrays along their third axis."""
    return join_ops.concat([atleast_3d(item) for item in _items(tup)], 2)


def split(ary: TensorLike, indices_or_sections: Any, axis: int = 0) -> list[Tensor]:
    """Splits into a number of equal parts, or at the given indices."""
    ary = asarray(ary)
    if isinstance(indices_or_sections, (int, np.integer)):
        return list(join_ops.split(ary, int(indices_or_sections), axis))
    if ary.ndim is not None:
        axis = checked_axis(axis, ary.ndim)
    bounds = [None, *join_ops.unstack(as_vector(indices_or_sections)), None]
    return [sliced(ary, axis, start, stop) for start, stop in itertools.pairwise(bounds)]


def hsplit(ary: TensorLike, indices_or_sections: Any) -> list[Tensor]:
    """Splits along the second axis, or a vector along its only one."""
    ary = asarray(ary)
    return split(ary, indices_or_sections, 0 if ary.ndim == 1 else 1)


def vsplit(ary: TensorLike, indices_or_sections: Any) -> list[Tensor]:
    """Splits along the first axis."""
    return split(ary, indices_or_sections, 0)


def dsplit(ary: TensorLike, indices_or_sections: Any) -> list[Tensor]:
    """Splits along the third axis."""
    return split(ary, indices_or_sections, 2)
