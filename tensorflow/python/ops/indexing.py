"""Subscripts of tensors and variables."""

from __future__ import annotations

import numbers
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dimension import Dimension
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops.mask_ops import boolean_mask
from tensorflow.python.ops.slice_ops import strided_slice

newaxis = None

_INDEX_DTYPES = (dtypes.int16, dtypes.int32, dtypes.int64)
# The masks are 64-bit attributes.
_MOST_ITEMS = 63


def _is_mask(key: Any) -> bool:
    if isinstance(key, Tensor):
        return key.dtype == dtypes.bool
    return isinstance(key, bool) or (isinstance(key, np.ndarray) and key.dtype == bool)


def _as_index(item: Any) -> int | Tensor:
    if isinstance(item, (int, numbers.Integral, Dimension)) and not isinstance(item, bool):
        return int(item)
    if hasattr(item, "dtype"):
        tensor = convert_to_tensor(item)
        if tensor.dtype in _INDEX_DTYPES and not tensor.ndim:
            return tensor
    raise TypeError(
        "Only integers, slices (`:`), ellipsis (`...`), tf.newaxis (`None`) and scalar "
        f"tf.int32/tf.int64 tensors are valid indices, got {item!r}. To index with a list or a "
        "vector, use tf.gather."
    )


def _as_vectors(*lists: list[int | Tensor]) -> list[Tensor]:
    """Converts lists of indices to vectors of one dtype, which is int32 if that holds them all."""
    is_wide = any(
        abs(index) >= 2**31 if isinstance(index, int) else index.dtype == dtypes.int64
        for indices in lists
        for index in indices
    )
    dtype = dtypes.int64 if is_wide else dtypes.int32

    def widen(index: int | Tensor) -> int | Tensor:
        fits = isinstance(index, int) or index.dtype == dtype
        return index if fits else raw.Cast(index, DstT=dtype)

    return [convert_to_tensor([widen(index) for index in indices], dtype) for indices in lists]


def getitem(tensor: Tensor, key: Any, variable: Any = None) -> Tensor:
    """Returns `tensor[key]`, where `key` is a boolean mask or follows NumPy's basic indexing.

    Indices and the parts of slices may be scalar tensors.
    """
    if _is_mask(key):
        return boolean_mask(tensor, key)
    items = key if isinstance(key, (list, tuple)) else (key,)
    if len(items) > _MOST_ITEMS:
        raise ValueError(f"A subscript has at most {_MOST_ITEMS} items, but got {len(items)}.")
    begin: list[int | Tensor] = [0] * len(items)
    end, strides = begin.copy(), begin.copy()
    open_begin = open_end = ellipsis = new_axis = single = 0
    for position, item in enumerate(items):
        bit = 1 << position
        strides[position] = 1
        if item is Ellipsis:
            ellipsis |= bit
        elif item is newaxis:
            new_axis |= bit
        elif isinstance(item, slice):
            for indices, part in ((begin, item.start), (end, item.stop), (strides, item.step)):
                if part is not None:
                    indices[position] = _as_index(part)
            open_begin |= bit * (item.start is None)
            open_end |= bit * (item.stop is None)
        else:
            begin[position] = _as_index(item)
            single |= bit
    begins, ends, steps = _as_vectors(begin, end, strides)
    masks = open_begin, open_end, ellipsis, new_axis, single
    return strided_slice(tensor, begins, ends, steps, *masks, var=variable, name="strided_slice")


def variable_getitem(variable: Any, key: Any) -> Tensor:
    """Returns `variable[key]`. Unless `key` is a mask, its `assign(value)` writes to that part."""
    return getitem(convert_to_tensor(variable), key, variable)
