"""The XLA operation that Keras uses, made of ordinary ops."""

from __future__ import annotations

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_matching
from tensorflow.python.framework.tensor import Tensor, TensorLike


def dynamic_update_slice(
    input: TensorLike, update: TensorLike, indices: TensorLike, name: str | None = None
) -> Tensor:
    """`input` with the block at `indices` replaced. The block is moved if it would stick out."""
    input, update = convert_matching(input, update)
    sizes = raw.Shape(update, dtypes.int64)
    room = raw.Shape(input, dtypes.int64) - sizes
    begin = raw.Maximum(raw.Minimum(raw.Cast(indices, dtypes.int64), room), 0)
    strides = raw.OnesLike(begin)
    return raw.TensorStridedSliceUpdate(input, begin, begin + sizes, strides, update, name=name)
