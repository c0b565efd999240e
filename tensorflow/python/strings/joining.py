"""Joining strings across tensors, along axes and by segment."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ragged.ragged_tensor import RaggedTensor


def join(inputs: Sequence[Any], separator: str = "", name: str | None = None) -> Any:
    """Concatenates the strings at each place of `inputs`, which have one shape or are scalars."""
    if not isinstance(inputs, (list, tuple)):
        raise TypeError(f"`inputs` must be a list of tensors, but is {inputs!r}.")
    if any(isinstance(item, RaggedTensor) for item in inputs):
        from tensorflow.ragged import map_flat_values

        return map_flat_values(join, inputs, separator, name)
    return raw.StringJoin(list(inputs), separator, name=name)


def unsorted_segment_join(
    inputs: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike,
    separator: str = "",
    name: str | None = None,
) -> Tensor:
    """Concatenates, in their order, the items of `inputs` that have each segment's id."""
    return raw.UnsortedSegmentJoin(inputs, segment_ids, num_segments, separator, name=name)


def _join_segments(data: Any, ids: Tensor, count: Tensor, separator: str) -> Any:
    """A segment of ragged rows is as long as its longest one."""
    if not isinstance(data, RaggedTensor):
        return unsorted_segment_join(data, ids, count, separator)
    partition = data._row_partition
    lengths = raw.Maximum(raw.UnsortedSegmentMax(partition.row_lengths(), ids, count), 0)
    starts = raw.GatherV2(raw.Cumsum(lengths, 0, exclusive=True), ids, 0)
    places = raw.GatherV2(starts, partition.value_rowids(), 0) + partition.offsets_in_rows()
    values = _join_segments(data.values, places, raw.Sum(lengths, 0), separator)
    return RaggedTensor.from_row_lengths(values, lengths, validate=False)


def _join_along(data: Any, axis: int, separator: str) -> Any:
    if not isinstance(data, RaggedTensor):
        return raw.ReduceJoin(data, axis, separator=separator)
    partition = data._row_partition
    if axis == 0:
        longest = raw.Maximum(raw.Max(partition.row_lengths(), 0), 0)
        return _join_segments(data.values, partition.offsets_in_rows(), longest, separator)
    if axis == 1:
        return _join_segments(data.values, partition.value_rowids(), partition.nrows(), separator)
    return data.with_values(_join_along(data.values, axis - 1, separator))


def _reduce_ragged(data: Any, axis: Any, keepdims: bool, separator: str) -> Any:
    from tensorflow import expand_dims

    rank = data.shape.rank
    if axis is None:
        axes = list(range(rank))
        data = reduce_join(data.flat_values, separator=separator)
    else:
        given = get_static_value(convert_to_tensor(axis, dtype_hint=dtypes.int32))
        if given is None or rank is None:
            raise ValueError("To reduce a ragged tensor, its rank and the axes must be known.")
        if ((given < -rank) | (given >= rank)).any():
            raise ValueError(f"axis={given} is out of bounds for a tensor of rank {rank}.")
        axes = sorted({int(each) % rank for each in given.reshape(-1)})
        for each in reversed(axes):
            data = _join_along(data, each, separator)
    for each in axes if keepdims else ():
        data = expand_dims(data, each)
    return data


def reduce_join(
    inputs: Any,
    axis: Any = None,
    keepdims: bool = False,
    separator: str = "",
    name: str | None = None,
) -> Any:
    """Concatenates strings along the given axes, in their order, or all in row-major order."""
    if isinstance(inputs, RaggedTensor):
        return _reduce_ragged(inputs, axis, keepdims, separator)
    inputs = convert_to_tensor(inputs, dtype_hint=dtypes.string)
    if axis is None and inputs.ndim is None:
        axis = raw.Range(raw.Rank(inputs) - 1, -1, -1)
    elif axis is None:
        axis = list(reversed(range(inputs.shape.rank)))
    return raw.ReduceJoin(inputs, axis, bool(keepdims), separator, name=name)
