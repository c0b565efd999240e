"""Joining strings across tensors, along axes and by segment."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ragged.ragged_tensor import RaggedTensor


def join(inputs: Sequence[Any], separator: str = "", name: str | None = None) -> Any:
    """Concatenates the strings at each place of `inputs`, which have one shape or are scalars."""
    if not isinstance(inputs, (list, tuple)):
        raise TypeError(f"`inputs` must be a list of tensors, but is {inputs!r}.")
    if any(isinstance(item, RaggedTensor) for item in inputs):
        from tensorflow.python.ragged.elementwise import map_flat_values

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


def reduce_join(
    inputs: Any,
    axis: Any = None,
    keepdims: bool = False,
    separator: str = "",
    name: str | None = None,
) -> Any:
    """Concatenates strings along the given axes, in their order, or all in row-major order."""
    if isinstance(inputs, RaggedTensor):
        from tensorflow.python.ragged.reductions import aggregate

        along_axis = functools.partial(reduce_join, separator=separator)
        by_segment = functools.partial(unsorted_segment_join, separator=separator)
        return aggregate(inputs, axis, keepdims, along_axis, by_segment)
    inputs = convert_to_tensor(inputs, dtype_hint=dtypes.string)
    if axis is None and inputs.ndim is None:
        axis = raw.Range(raw.Rank(inputs) - 1, -1, -1)
    elif axis is None:
        axis = list(reversed(range(inputs.shape.rank)))
    return raw.ReduceJoin(inputs, axis, bool(keepdims), separator, name=name)
