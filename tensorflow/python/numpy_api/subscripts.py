"""NumPy's advanced indexing: subscripts that hold arrays of integers or bools."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import is_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.numpy_api.axes import (
    rank_of,
    size_along,
)
from tensorflow.python.numpy_api.promotion import asarray
from tensorflow.python.numpy_api.selection import nonzero
from tensorflow.python.numpy_api.shapes import broadcast_arrays, moveaxis
from tensorflow.python.ops import indexing
from tensorflow.python.ops.precision import to_dtype


def _is_basic(item: Any) -> bool:
    if item is None or item is Ellipsis or isinstance(item, slice):
        return True
    if is_tensor(item) or isinstance(item, np.ndarray):
        return len(item.shape) == 0 and item.dtype != bool
    return not isinstance(item, (bool, np.bool_, list, tuple, range))


def is_basic(key: Any) -> bool:
    """Whether `key` holds only integers, slices, None and an ellipsis."""
    return all(map(_is_basic, key if isinstance(key, tuple) else (key,)))


def _as_index_array(item: Any) -> Tensor:
    array = asarray(item)
    if array.dtype.is_bool:
        return array
    if not array.dtype.is_integer and array.shape.num_elements() != 0:
        raise IndexError(f"An index array must hold integers or bools, but has {array.dtype.name}.")
    return to_dtype(array, dtypes.int64)


def _is_array(item: Any) -> bool:
    return isinstance(item, Tensor)


def _axes_taken(item: Any) -> int:
    if _is_array(item) and item.dtype.is_bool:
        return rank_of(item)
    return int(item is not None and item is not Ellipsis)


def _separate(x: Tensor, items: list[Any]) -> tuple[list[Any], dict[int, Tensor]]:
    """The basic part of a subscript, and index arrays for the axes of what that part gives."""
    spare = rank_of(x) - sum(map(_axes_taken, items))
    if spare < 0 or sum(item is Ellipsis for item in items) > 1:
        raise IndexError(f"The subscript has too many items for the shape {x.shape}.")
    basic: list[Any] = []
    arrays: dict[int, Tensor] = {}
    for item in items:
        if not _is_array(item):
            basic += [slice(None)] * spare if item is Ellipsis else [item]
            continue
        is_mask = item.dtype.is_bool
        first = sum(each is not None for each in basic)
        if is_mask and not item.shape.is_compatible_with(x.shape[first : first + item.ndim]):
            raise IndexError(f"A mask of shape {item.shape} does not suit the shape {x.shape}.")
        for indices in nonzero(item) if is_mask else [item]:
            arrays[len(basic)] = indices
            basic.append(None if is_mask and not item.ndim else slice(None))
    return basic, arrays


def getitem(x: Tensor, key: Any) -> Tensor:
    """`x[key]`, for a key that is not basic."""
    items = [
        item
        if item is None or item is Ellipsis or isinstance(item, slice)
        else _as_index_array(item)
        for item in (key if isinstance(key, tuple) else (key,))
    ]
    basic, arrays = _separate(x, items)
    x = indexing.getitem(x, tuple(basic))
    axes = list(arrays)
    wrapped = [raw.SelectV2(i < 0, i + size_along(x, axis), i) for axis, i in arrays.items()]
    if len(axes) == 1:
        return raw.GatherV2(x, wrapped[0], axes[0])
    indices = raw.Pack(broadcast_arrays(*wrapped), axis=-1)
    picked = raw.GatherNd(moveaxis(x, axes, range(len(axes))), indices)
    # The arrays' axes stay in front, unless the arrays stood side by side.
    places = [place for place, item in enumerate(items) if _is_array(item)]
    if places[-1] - places[0] >= len(places):
        return picked
    rank = max(map(rank_of, wrapped))
    return moveaxis(picked, range(rank), range(axes[0], axes[0] + rank))
