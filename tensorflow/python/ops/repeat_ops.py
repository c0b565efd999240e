"""Repeating a tensor, or its parts."""

from __future__ import annotations

import operator

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.shape_ops import replace_axes, require_axis


def broadcast_to(input: TensorLike, shape: TensorLike, name: str | None = None) -> Tensor:
    """Repeats `input` along new leading axes and axes of size 1, until it has `shape`."""
    return raw.BroadcastTo(input, shape, name=name)


def tile(input: TensorLike, multiples: TensorLike, name: str | None = None) -> Tensor:
    """Lays `multiples[i]` copies of the whole of `input` along each axis i."""
    return raw.Tile(input, multiples, name=name)


def repeat(
    input: TensorLike, repeats: TensorLike, axis: int | None = None, name: str | None = None
) -> Tensor:
    """Repeats each item along `axis` in place, or each element of the flattened `input`.

    `repeats` is one count for all the items, or a vector with a count for each.
    """
    tensor, counts = convert_to_tensor(input), convert_to_tensor(repeats, dtype_hint=dtypes.int64)
    if not counts.dtype.is_integer:
        raise TypeError(f"tf.repeat: repeats must be integers, but has dtype {counts.dtype.name}.")
    if axis is None or tensor.ndim == 0:
        tensor = raw.Reshape(tensor, [-1])
    axis = 0 if axis is None else operator.index(axis)
    if tensor.ndim is not None:
        require_axis(axis, tensor.ndim, "tf.repeat")
    counts = raw.Cast(counts, DstT=dtypes.int64)
    size = raw.Shape(tensor, dtypes.int64)[axis]

    if counts._dims in ((), (1,)):
        count = raw.Reshape(counts, [])
        before = axis if axis >= 0 else axis + raw.Rank(tensor)
        after = before + 1
        copies = raw.BroadcastTo(
            raw.ExpandDims(tensor, after), replace_axes(tensor, after, after, [count])
        )
        return raw.Reshape(copies, replace_axes(tensor, before, after, [size * count]), name=name)

    if not counts.shape.is_compatible_with([tensor.shape[axis]]):
        raise ValueError(
            f"tf.repeat: repeats must have one count, or one for each item along axis {axis} of "
            f"the shape {tensor.shape}, but has shape {counts.shape}."
        )
    counts = raw.Maximum(raw.BroadcastTo(counts, [size]), 0)
    total = raw.Sum(counts, 0)
    # A position of the result takes its item from how many items have ended by then.
    endings = raw.UnsortedSegmentSum(raw.OnesLike(counts), raw.Cumsum(counts, 0), total + 1)
    sources = raw.Cumsum(endings, 0)[:-1]
    # Gathering along the first axis would make the gradient sparse.
    repeated = raw.GatherV2(raw.ExpandDims(tensor, 0), sources, axis + (axis >= 0))
    return raw.Squeeze(repeated, [0], name=name)
