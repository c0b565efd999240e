"""Cutting a box out of a tensor, and putting a border around one."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike


def slice(
    input_: TensorLike, begin: TensorLike, size: TensorLike, name: str | None = None
) -> Tensor:
    """Takes `size[i]` items from `begin[i]` on along each axis i. A size of -1 takes the rest."""
    return raw.Slice(input_, begin, size, name=name)


def strided_slice(
    input_: TensorLike,
    begin: TensorLike,
    end: TensorLike,
    strides: TensorLike | None = None,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    var: Any = None,
    name: str | None = None,
) -> Tensor:
    """Applies a subscript whose item i is `begin[i]:end[i]:strides[i]`.

    Bit i of a mask changes item i: it leaves out its begin or its end, or turns it into `...`, a
    new axis, or the single index `begin[i]`. If `var` is a variable, the result has a method
    `assign(value)`, which writes to that part of the variable and returns the variable.
    """
    if strides is None:
        strides = raw.OnesLike(begin)
    masks = begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    part = raw.StridedSlice(input_, begin, end, strides, *masks, name=name)
    if var is not None:
        # This must not refer to `part`, which may be a view that forces the variable to be copied.
        def assign(val: TensorLike, name: str | None = None) -> Any:
            operands = begin, end, strides, convert_to_tensor(val, var.dtype), *masks
            var._write_handle(lambda x: raw.ResourceStridedSliceAssign(x, *operands, name=name))
            return var._after_write()

        part.assign = assign
    return part


def pad(
    tensor: TensorLike,
    paddings: TensorLike,
    mode: str = "CONSTANT",
    constant_values: TensorLike = 0,
    name: str | None = None,
) -> Tensor:
    """Adds `paddings[i][0]` items before axis i and `paddings[i][1]` after it.

    They are `constant_values` in "CONSTANT" mode. In "SYMMETRIC" mode they mirror the tensor, and
    in "REFLECT" mode they mirror it without repeating the edge.
    """
    mode = mode.upper()
    if mode in ("REFLECT", "SYMMETRIC"):
        return raw.MirrorPad(tensor, paddings, mode, name=name)
    if mode != "CONSTANT":
        raise ValueError(f"tf.pad: mode must be CONSTANT, REFLECT or SYMMETRIC, but is {mode!r}.")
    if isinstance(constant_values, (int, float, np.number)) and constant_values == 0:
        return raw.Pad(tensor, paddings, name=name)
    return raw.PadV2(tensor, paddings, constant_values, name=name)
