"""Sorting the parts of a tensor into groups, and merging groups again."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor, TensorLike


def dynamic_partition(
    data: TensorLike, partitions: TensorLike, num_partitions: int, name: str | None = None
) -> list[Tensor]:
    """Deals `data[i]` to the tensor numbered `partitions[i]`, keeping the order."""
    return raw.DynamicPartition(data, partitions, num_partitions, name=name)


def dynamic_stitch(
    indices: Sequence[TensorLike], data: Sequence[TensorLike], name: str | None = None
) -> Tensor:
    """Makes `data[k][i]` row `indices[k][i]` of one tensor. The last of several rows wins."""
    return raw.DynamicStitch(indices, data, name=name)


def unique(x: TensorLike, out_idx: Any = dtypes.int32, name: str | None = None) -> Any:
    """Returns `(y, idx)`: the distinct elements of a vector as they appear, with y[idx] == x."""
    return raw.Unique(x, out_idx, name=name)


def unique_with_counts(x: TensorLike, out_idx: Any = dtypes.int32, name: str | None = None) -> Any:
    """Returns `(y, idx, count)`: what `tf.unique` does, and how often each of `y` occurs."""
    return raw.UniqueWithCounts(x, out_idx, name=name)
