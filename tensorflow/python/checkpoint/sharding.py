"""Policies that share a checkpoint's tensors out among its data files."""

from __future__ import annotations

import abc
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import EagerTensor, Tensor
from tensorflow.python.framework.tensor_shape import TensorShape

# The tensors of one file, by key and then by slice, where "" is the whole tensor.
Shard = dict[str, dict[str, Tensor]]


class ShardableTensor(NamedTuple):
    """A tensor that is about to be saved, and the object that it belongs to."""

    tensor: Tensor
    dtype: dtypes.DType
    device: Any
    name: str
    shape: TensorShape
    slice_spec: str
    checkpoint_key: str
    trackable: Any


class ShardingCallback(abc.ABC):
    """The base of policies, which `CheckpointOptions` takes."""

    @property
    @abc.abstractmethod
    def description(self) -> str:
        """What the policy does."""

    @abc.abstractmethod
    def __call__(self, shardable_tensors: Sequence[ShardableTensor]) -> Sequence[Shard]:
        """Returns the contents of each file, as `{key: {slice_spec: tensor}}`."""


class ShardByTaskPolicy(ShardingCallback):
    """One file for each process, and so one in all. This is the default."""

    @property
    def description(self) -> str:
        """What the policy does."""
        return "One data file for each task."

    def __call__(self, shardable_tensors: Sequence[ShardableTensor]) -> Sequence[Shard]:
        """Returns one shard with everything."""
        return [{each.checkpoint_key: {each.slice_spec: each.tensor} for each in shardable_tensors}]


def _bytes_of(tensor: Tensor) -> int:
    if tensor.dtype != dtypes.string:
        return (tensor.shape.num_elements() or 0) * tensor.dtype.size
    if not isinstance(tensor, EagerTensor):
        return 0
    return sum(map(len, raw.Reshape(tensor, [-1]).numpy()))


class MaxShardSizePolicy(ShardingCallback):
    """Files of at most `max_shard_size` bytes. Larger tensors are cut, unless they hold strings."""

    def __init__(self, max_shard_size: int) -> None:
        self.max_shard_size = max_shard_size

    @property
    def description(self) -> str:
        """What the policy does."""
        return f"Data files of at most {self.max_shard_size} bytes."

    def _pieces(self, tensor: Tensor) -> Iterator[tuple[str, Tensor]]:
        """Yields runs of elements that lie together in memory, after their slice specs."""
        if (
            not tensor.ndim
            or tensor.dtype == dtypes.string
            or _bytes_of(tensor) <= self.max_shard_size
        ):
            yield "", tensor
        else:
            dims = tensor.shape.as_list()
            room = max(1, self.max_shard_size // tensor.dtype.size)
            axis = next(a for a in range(len(dims)) if math.prod(dims[a + 1 :]) <= room)
            step = room // math.prod(dims[axis + 1 :])
            for outer in np.ndindex(*dims[:axis]):
                for start in range(0, dims[axis], step):
                    starts = [*outer, start] + [0] * len(dims[axis + 1 :])
                    sizes = [1] * axis + [min(step, dims[axis] - start), *dims[axis + 1 :]]
                    extents = ":".join(f"{a},{b}" for a, b in zip(starts, sizes))
                    yield " ".join([*map(str, dims), extents]), raw.Slice(tensor, starts, sizes)

    def __call__(self, shardable_tensors: Sequence[ShardableTensor]) -> Sequence[Shard]:
        """Fills one shard after another."""
        shards: list[Shard] = [{}]
        used = 0
        for each in shardable_tensors:
            for spec, piece in self._pieces(each.tensor):
                size = _bytes_of(piece)
                if used and used + size > self.max_shard_size:
                    shards.append({})
                    used = 0
                shards[-1].setdefault(each.checkpoint_key, {})[spec] = piece
                used += size
        return shards
