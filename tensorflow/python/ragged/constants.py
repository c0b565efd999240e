"""`tf.ragged.constant`."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from tensorflow.python.framework import conversion, dtypes
from tensorflow.python.ragged.ragged_tensor import RaggedTensor


def _is_row(item: Any) -> bool:
    if isinstance(item, (int, float, str, bytes)):
        return False
    return isinstance(item, (list, tuple)) or np.ndim(item) != 0


def _levels(pylist: Any) -> tuple[list[list[int]], list[Any]]:
    """The lengths of the lists at each depth, and the scalars below them."""
    lengths, items = [], [pylist]
    while any(rows := [_is_row(item) for item in items]):
        if not all(rows):
            raise ValueError("A ragged constant needs all its scalars at the same nesting depth.")
        lengths.append([len(item) for item in items])
        items = list(itertools.chain.from_iterable(items))
    return lengths, items


def constant(
    pylist: Any,
    dtype: Any = None,
    ragged_rank: int | None = None,
    inner_shape: Any = None,
    name: str | None = None,
    row_splits_dtype: Any = dtypes.int64,
) -> Any:
    """Makes a ragged tensor of nested lists, or a dense one if no axis is left to be ragged.

    The first `ragged_rank` axes after the outermost are ragged, and the rest have `inner_shape`.
    """
    if isinstance(pylist, RaggedTensor):
        raise TypeError("pylist may not be a RaggedTensor.")
    if not isinstance(pylist, (list, tuple, np.ndarray)) or not _is_row(pylist):
        if ragged_rank or (inner_shape is not None and tuple(inner_shape)):
            raise ValueError(f"The scalar {pylist!r} has no ragged or inner axes.")
        return conversion.constant(pylist, dtype)
    if ragged_rank is not None and ragged_rank < 0:
        raise ValueError(f"Invalid ragged_rank={ragged_rank}: must be nonnegative")
    lengths, scalars = _levels(pylist)
    depth = len(lengths)
    if ragged_rank is None:
        ragged_rank = depth - 1 if inner_shape is None else max(1, depth - 1 - len(inner_shape))
    if scalars and depth <= ragged_rank:
        raise ValueError(f"pylist has scalars at depth {depth}, but ragged_rank={ragged_rank}.")
    # Lists that are empty all the way down fit any depth.
    lengths += [[] for _ in range(ragged_rank + 1 - depth)]
    inner = lengths[ragged_rank + 1 :]
    if any(len(set(level)) > 1 for level in inner):
        raise ValueError("inner values have inconsistent shape")
    found = [level[0] for level in inner]
    sizes = found if inner_shape is None else list(inner_shape)
    if (sizes if scalars else sizes[: len(found)]) != found:
        raise ValueError(f"The inner values have shape {found}, but inner_shape={inner_shape}.")
    values: Any = conversion.constant(scalars, dtype, [sum(lengths[ragged_rank]), *sizes])
    for level in reversed(lengths[1 : ragged_rank + 1]):
        splits = conversion.constant([0, *itertools.accumulate(level)], row_splits_dtype)
        values = RaggedTensor.from_row_splits(values, splits, validate=False)
    return values
