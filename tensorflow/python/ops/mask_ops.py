"""Choosing elements by a condition."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.shape_ops import replace_axes, require_axis


def where(
    condition: TensorLike,
    x: TensorLike | None = None,
    y: TensorLike | None = None,
    name: str | None = None,
) -> Tensor:
    """Takes `x` where `condition` holds and `y` elsewhere, broadcasting all three.

    Without `x` and `y`, it returns the coordinates of the nonzero elements, one row for each.
    """
    if x is None and y is None:
        return raw.Where(condition, name=name)
    if x is None or y is None:
        raise ValueError("tf.where: x and y must both be given, or both be None.")
    return raw.SelectV2(condition, x, y, name=name)


def boolean_mask(
    tensor: TensorLike,
    mask: TensorLike,
    axis: TensorLike | None = None,
    name: str | None = "boolean_mask",
) -> Tensor:
    """Keeps the parts of `tensor` where `mask` is true.

    The mask has the shape of some axes of `tensor`, from `axis` (0) on. They become one axis.
    """
    tensor, mask = convert_to_tensor(tensor), convert_to_tensor(mask)
    if mask.ndim == 0:
        raise ValueError("tf.boolean_mask: the mask must not be a scalar.")
    known = 0 if axis is None else get_static_value(axis)
    if known is None or tensor.ndim is None:
        first = convert_to_tensor(0 if axis is None else axis, dtype_hint=dtypes.int32)
        first = raw.Cast(first, DstT=dtypes.int32) % raw.Rank(tensor)
    else:
        require_axis(int(known), tensor.ndim, "tf.boolean_mask")
        first = int(known) % tensor.ndim
        if mask.ndim and not mask.shape.is_compatible_with(tensor.shape[first : first + mask.ndim]):
            raise ValueError(
                f"tf.boolean_mask: a mask of shape {mask.shape} does not fit the shape "
                f"{tensor.shape} from axis {first} on."
            )
    last = first + (mask.ndim or raw.Rank(mask))
    flat = raw.Reshape(tensor, replace_axes(tensor, first, last, [raw.Size(mask, dtypes.int64)]))
    kept = raw.Reshape(raw.Where(raw.Reshape(mask, [-1])), [-1])
    return raw.GatherV2(flat, kept, first, name=name)


def sequence_mask(
    lengths: TensorLike,
    maxlen: TensorLike | None = None,
    dtype: Any = dtypes.bool,
    name: str | None = None,
) -> Tensor:
    """Turns each length n into a new last axis on which the first n entries are true.

    That axis has size `maxlen`, which is by default the greatest length.
    """
    lengths = convert_to_tensor(lengths)
    if maxlen is None:
        maxlen = raw.Maximum(raw.Max(raw.Reshape(lengths, [-1]), 0), 0)
    maxlen = convert_to_tensor(maxlen)
    if maxlen.ndim:
        raise ValueError(
            f"tf.sequence_mask: maxlen must be a scalar, but has shape {maxlen.shape}."
        )
    # Floating-point lengths are compared as they are only if maxlen is of their kind too.
    common = dtypes.float64 if maxlen.dtype.is_floating else dtypes.int64
    positions = raw.Range(0, raw.Cast(maxlen, DstT=common), 1)
    mask = raw.Less(positions, raw.Cast(raw.ExpandDims(lengths, -1), DstT=common), name=name)
    return mask if dtype in (None, dtypes.bool) else raw.Cast(mask, DstT=dtype)
