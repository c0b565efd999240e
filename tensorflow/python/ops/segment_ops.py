"""Reductions of the rows of `data` that share a segment id.

The `segment_*` functions take a sorted vector of ids, and give a row for each id up to the last.
The `unsorted_segment_*` ones take ids in any order, whose shape begins that of `data`, and leave
out the rows whose id is negative.
"""

from __future__ import annotations

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.cast_ops import cast
from tensorflow.python.ops.precision import widen_half


def segment_sum(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """The sum of each segment, or 0 for an empty one."""
    return raw.SegmentSum(data, segment_ids, name=name)


def segment_mean(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """The mean of each segment, or 0 for an empty one."""
    return raw.SegmentMean(data, segment_ids, name=name)


def segment_prod(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """The product of each segment, or 1 for an empty one."""
    return raw.SegmentProd(data, segment_ids, name=name)


def segment_max(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """The maximum of each segment, or 0 for an empty one."""
    return raw.SegmentMax(data, segment_ids, name=name)


def segment_min(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """The minimum of each segment, or 0 for an empty one."""
    return raw.SegmentMin(data, segment_ids, name=name)


def unsorted_segment_sum(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """The sum of each segment, or 0 for an empty one."""
    return raw.UnsortedSegmentSum(data, segment_ids, num_segments, name=name)


def unsorted_segment_prod(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """The product of each segment, or 1 for an empty one."""
    return raw.UnsortedSegmentProd(data, segment_ids, num_segments, name=name)


def unsorted_segment_max(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """The maximum of each segment, or the dtype's lowest finite number for an empty one."""
    return raw.UnsortedSegmentMax(data, segment_ids, num_segments, name=name)


def unsorted_segment_min(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """The minimum of each segment, or the dtype's highest finite number for an empty one."""
    return raw.UnsortedSegmentMin(data, segment_ids, num_segments, name=name)


def _scaled_sums(
    data: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike,
    take_root: bool,
    name: str | None,
) -> Tensor:
    """Divides the sum of each segment by its number of rows, or by the root of that."""
    data, segment_ids = convert_to_tensor(data), convert_to_tensor(segment_ids)
    sums = raw.UnsortedSegmentSum(widen_half(data), segment_ids, num_segments)
    ones = raw.OnesLike(cast(segment_ids, dtypes.int64))
    counts = raw.Maximum(raw.UnsortedSegmentSum(ones, segment_ids, num_segments), 1)
    counts = cast(counts, sums.dtype)
    if take_root:
        counts = raw.Sqrt(counts)
    column = raw.ConcatV2([raw.Shape(counts), raw.OnesLike(raw.Shape(sums)[1:])], 0)
    result = sums / raw.Reshape(counts, column)
    return cast(result, data.dtype if data.dtype.is_floating else result.dtype, name)


def unsorted_segment_mean(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """The mean of each segment, or 0 for an empty one."""
    return _scaled_sums(data, segment_ids, num_segments, False, name)


def unsorted_segment_sqrt_n(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """The sum of each segment over the square root of its number of rows."""
    return _scaled_sums(data, segment_ids, num_segments, True, name)
