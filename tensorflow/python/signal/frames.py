"""Cutting a signal into overlapping frames, and adding frames up again."""

from __future__ import annotations

import math
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.shape_ops import rank, shape, size_along


def as_count(value: Any, what: str) -> Any:
    """Returns a scalar as an int if it is known, and otherwise as an int32 tensor."""
    if type(value) is int:
        return value
    tensor = convert_to_tensor(value)
    if tensor.ndim or not tensor.dtype.is_integer:
        raise ValueError(f"{what} must be one integer, but is {tensor.dtype.name}{tensor.shape}.")
    known = get_static_value(tensor)
    return raw.Cast(tensor, dtypes.int32) if known is None else int(known)


def pad_along(x: Tensor, after: Any, axis: Any = -1, value: Any = 0) -> Tensor:
    """Appends `after` copies of `value` along an axis."""
    if isinstance(after, int) and after == 0:
        return x
    paddings = raw.Pad([[after]], [[axis % rank(x), rank(x) - 1 - axis % rank(x)], [1, 0]])
    padded = raw.PadV2(x, paddings, raw.Cast(value, x.dtype))
    if x.ndim is not None and isinstance(axis, int) and not isinstance(after, int):
        padded.set_shape([None if i == axis % x.ndim else n for i, n in enumerate(x.shape)])
    return padded


def _at_least_zero(count: Any) -> Any:
    return max(count, 0) if isinstance(count, int) else raw.Maximum(count, 0)


def _positive(value: Any, what: str) -> Any:
    count = as_count(value, what)
    if isinstance(count, int) and count <= 0:
        raise ValueError(f"{what} must be positive, but is {count}.")
    return count


def _reshaped(x: Tensor, like: Tensor, begin: Any, end: Any, sizes: list[Any]) -> Tensor:
    """Gives `x` the shape of `like`, with `sizes` in place of its axes [begin, end)."""
    whole = shape(like)
    result = raw.Reshape(x, raw.ConcatV2([whole[:begin], sizes, whole[end:]], 0))
    if like.ndim is not None and isinstance(begin, int):
        known = [size if isinstance(size, int) else None for size in sizes]
        result.set_shape([*like.shape[:begin], *known, *like.shape[end:]])
    return result


def frame(
    signal: TensorLike,
    frame_length: Any,
    frame_step: Any,
    pad_end: bool = False,
    pad_value: Any = 0,
    axis: Any = -1,
    name: str | None = None,
) -> Tensor:
    """Replaces `axis` by two: the windows that start `frame_step` apart, and their elements.

    Windows that run past the end are dropped, or with `pad_end` filled with `pad_value`.
    """
    x = convert_to_tensor(signal)
    x.shape.with_rank_at_least(1)
    length, step = as_count(frame_length, "frame_length"), _positive(frame_step, "frame_step")
    axis = as_count(axis, "axis")
    if x.ndim is not None and isinstance(axis, int) and not -x.ndim <= axis < x.ndim:
        raise ValueError(f"frame: axis {axis} is out of range for shape {x.shape}.")
    axis %= rank(x) if x.ndim is None else x.ndim
    size = size_along(x, axis)
    count = -(-size // step) if pad_end else _at_least_zero(1 + (size - length) // step)
    # Gathering the largest pieces that all frames are made of is faster than single elements.
    piece = math.gcd(length, step) if isinstance(length, int) and isinstance(step, int) else 1
    needed = _at_least_zero(length + step * (count - 1)) if pad_end else size
    extra = _at_least_zero(needed - size)
    extra += -(size + extra) % piece
    padded = pad_along(x, extra, axis, pad_value)
    pieces = _reshaped(padded, x, axis, axis + 1, [(size + extra) // piece, piece])
    starts = raw.Range(0, count, 1)[:, None] * (step // piece)
    frames = raw.GatherV2(pieces, starts + raw.Range(0, length // piece, 1), axis, name=name)
    return _reshaped(frames, x, axis, axis + 1, [count, length])


def overlap_and_add(signal: TensorLike, frame_step: Any, name: str | None = None) -> Tensor:
    """Sums the frames in the last two axes into one signal, placing them `frame_step` apart."""
    x = convert_to_tensor(signal)
    x.shape.with_rank_at_least(2)
    step = _positive(frame_step, "frame_step")
    count, length = size_along(x, -2), size_along(x, -1)
    batch, parts = raw.Prod(shape(x)[:-2], 0), -(-length // step)
    # Row k holds part k of every frame. Reading the rows one place shorter moves it k places on.
    padding = [[0, 0], [0, parts], [0, parts * step - length]]
    padded = raw.Pad(raw.Reshape(x, [batch, count, length]), padding)
    rows = raw.Transpose(raw.Reshape(padded, [batch, count + parts, parts, step]), [0, 2, 1, 3])
    width = _at_least_zero(count + parts - 1) * step
    flat = raw.Reshape(rows, [batch, parts * (count + parts) * step])[:, : parts * width]
    summed = raw.Sum(raw.Reshape(flat, [batch, parts, width]), 1, name=name)
    total = _at_least_zero(length + step * (count - 1))
    end = rank(x) if x.ndim is None else x.ndim
    return _reshaped(summed[:, :total], x, end - 2, end, [total])
