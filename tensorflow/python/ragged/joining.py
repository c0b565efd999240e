"""Concatenating and stacking ragged tensors."""

from __future__ import annotations

import functools
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import is_tensor
from tensorflow.python.framework.tensor_shape import TensorShape, unknown_shape
from tensorflow.python.ragged import levels
from tensorflow.python.ragged.ragged_tensor import RaggedTensor, nrows
from tensorflow.python.ragged.row_partition import RowPartition
from tensorflow.python.ragged.sizes import check, count_to


def _end_to_end(parts: list[Any]) -> Any:
    """Concatenates tensors of one ragged rank along the first axis."""
    if not isinstance(parts[0], RaggedTensor):
        return raw.ConcatV2(parts, 0) if len(parts) > 1 else parts[0]
    rows = levels.of_lengths(_end_to_end([part.row_lengths() for part in parts]))
    lengths = {part._row_partition.static_uniform_row_length for part in parts}
    rows = rows._with_uniform_length(lengths.pop() if len(lengths) == 1 else None)
    return levels.pack([rows], _end_to_end([part.values for part in parts]))


def _side_by_side(parts: list[Any], stacks: bool) -> Any:
    count, width = parts[0].nrows(), len(parts)
    same = raw.Equal(raw.Pack([part.nrows() for part in parts]), count)
    check(same, "The inputs must have the same number of rows.")
    order = raw.Reshape(count_to(count)[:, None] + count * list(range(width)), [-1])
    rows = levels.take(_end_to_end(parts), order)
    groups = RowPartition(count_to(count + 1) * width, internal=True)
    stacked = levels.pack([groups], rows)
    return stacked if stacks else stacked.merge_dims(1, 2)


def _join(parts: list[Any], axis: int, stacks: bool, dtype: Any) -> Any:
    rank, depth = parts[0].shape.rank, max(map(levels.depth_of, parts))
    if depth == 0 and rank is not None and axis >= rank - 1 and (axis > 0 or not stacks):
        return raw.Pack(parts, axis) if stacks else raw.ConcatV2(parts, axis)
    if rank != 1:
        # A dense input's rows count as ragged, so that they may differ between the inputs.
        parts = [_as_ragged(part, max(depth, 1), dtype) for part in parts]
    if axis == 0:
        counts = raw.Pack([nrows(part, dtype) for part in parts])
        return levels.pack([levels.of_lengths(counts)] if stacks else [], _end_to_end(parts))
    if axis == 1:
        return _side_by_side(parts, stacks)
    outer = [parts[0]._row_partition]
    for part in parts[1:]:
        message = "Inputs must have identical ragged splits before the axis."
        levels.require_same_partitions(outer, [part._row_partition], message)
    return levels.pack(outer, _join([part.values for part in parts], axis - 1, stacks, dtype))


def _as_ragged(value: Any, depth: int, dtype: Any) -> RaggedTensor:
    partitions, values = levels.unpack(value, depth, dtype)
    own = levels.depth_of(value)
    added = [RowPartition(each.row_splits(), internal=True) for each in partitions[own:]]
    return levels.pack(partitions[:own] + added, values)


def _convert_and_join(values: Any, axis: Any, stacks: bool) -> Any:
    values = values if isinstance(values, (list, tuple)) else [values]
    if not values:
        raise ValueError("There must be at least one tensor to join.")
    hint = next((value.dtype for value in values if is_tensor(value)), None)
    parts = [levels.convert(value, dtype_hint=hint) for value in values]
    ranks = (unknown_shape(part.shape.rank) for part in parts)
    rank = functools.reduce(TensorShape.merge_with, ranks).rank
    axis = levels.positive_axis(axis, None if rank is None else rank + stacks)
    if rank == 0:
        return raw.Pack(parts)
    if len(parts) == 1 and not stacks:
        return parts[0]
    # As in TensorFlow, stacked vectors have int32 splits.
    return _join(parts, axis, stacks, dtypes.int32 if rank == 1 else levels.splits_dtype(*parts))


def concat(values: Any, axis: Any, name: str | None = None) -> Any:
    """Concatenates the rows of dense and ragged tensors along `axis`."""
    return _convert_and_join(values, axis, stacks=False)


def stack(values: Any, axis: int = 0, name: str | None = None) -> Any:
    """Stacks dense or ragged tensors of one rank, whose sizes may differ from `axis` on."""
    return _convert_and_join(values, axis, stacks=True)
