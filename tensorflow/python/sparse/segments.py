"""Sums and means of the rows `data[indices]`, grouped by sorted `segment_ids`.

There is a result for each id up to the last, or `num_segments` of them, and an empty segment gives
zeros. With `sparse_gradient`, the gradient of `data` is `IndexedSlices`.
"""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor, TensorLike


def _pool(op: str, inputs: tuple[Any, ...], count: Any, name: str | None, sparse: bool) -> Tensor:
    if count is None:
        return getattr(raw, op)(*inputs, sparse, name=name)
    return getattr(raw, f"{op}WithNumSegments")(*inputs, count, sparse, name=name)


def segment_sum(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike | None = None,
    name: str | None = None,
    sparse_gradient: bool = False,
) -> Tensor:
    """The sum of each segment's rows."""
    inputs = data, indices, segment_ids
    return _pool("SparseSegmentSum", inputs, num_segments, name, sparse_gradient)


def segment_mean(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike | None = None,
    name: str | None = None,
    sparse_gradient: bool = False,
) -> Tensor:
    """The mean of each segment's rows."""
    inputs = data, indices, segment_ids
    return _pool("SparseSegmentMean", inputs, num_segments, name, sparse_gradient)


def segment_sqrt_n(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike | None = None,
    name: str | None = None,
    sparse_gradient: bool = False,
) -> Tensor:
    """The sum of each segment's rows over the square root of their number."""
    inputs = data, indices, segment_ids
    return _pool("SparseSegmentSqrtN", inputs, num_segments, name, sparse_gradient)
