"""Tensors made from a few numbers."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike


def _reject_layout(layout: Any) -> None:
    if layout is not None:
        raise NotImplementedError("DTensor layouts are not supported: `layout` must be None.")


def _fill_with(digit: int, shape: TensorLike, dtype: Any, name: str | None, layout: Any) -> Tensor:
    dtype = dtypes.as_dtype(dtype)
    sizes = convert_to_tensor(shape, dtype_hint=dtypes.int32)
    if not sizes.dtype.is_integer:
        raise TypeError(f"A shape must hold integers, but has dtype {sizes.dtype.name}.")
    if sizes.ndim == 0:  # TensorFlow loads no graph in which Fill has a scalar for its shape.
        sizes = raw.ExpandDims(sizes, 0)
    value: Any = digit
    if dtype.is_bool:
        value = bool(digit)
    elif dtype == dtypes.string and digit == 0:
        value = ""
    return fill(sizes, convert_to_tensor(value, dtype), name, layout)


def fill(
    dims: TensorLike, value: TensorLike, name: str | None = None, layout: Any = None
) -> Tensor:
    """Returns a tensor of shape `dims` in which every element is the scalar `value`."""
    _reject_layout(layout)
    return raw.Fill(dims, value, name=name)


def zeros(
    shape: TensorLike, dtype: Any = dtypes.float32, name: str | None = None, layout: Any = None
) -> Tensor:
    """Returns a tensor of zeros: False for bool, and empty for strings."""
    return _fill_with(0, shape, dtype, name or "zeros", layout)


def ones(
    shape: TensorLike, dtype: Any = dtypes.float32, name: str | None = None, layout: Any = None
) -> Tensor:
    """Returns a tensor of ones, or of True for bool."""
    return _fill_with(1, shape, dtype, name or "ones", layout)


def zeros_like(
    input: TensorLike, dtype: Any = None, name: str | None = None, layout: Any = None
) -> Tensor:
    """Returns zeros with the shape of `input` and, unless `dtype` is given, its dtype."""
    _reject_layout(layout)
    if dtype is None:
        return raw.ZerosLike(input, name=name or "zeros_like")
    return zeros(raw.Shape(input, dtypes.int64), dtype, name)


def ones_like(
    input: TensorLike, dtype: Any = None, name: str | None = None, layout: Any = None
) -> Tensor:
    """Returns ones with the shape of `input` and, unless `dtype` is given, its dtype."""
    _reject_layout(layout)
    if dtype is None:
        return raw.OnesLike(input, name=name or "ones_like")
    return ones(raw.Shape(input, dtypes.int64), dtype, name)


def one_hot(
    indices: TensorLike,
    depth: TensorLike,
    on_value: TensorLike | None = None,
    off_value: TensorLike | None = None,
    axis: int | None = None,
    dtype: Any = None,
    name: str | None = None,
) -> Tensor:
    """Turns each index into a line of `depth` values along a new axis, by default the last.

    The line holds `on_value` (1) at the index and `off_value` (0) elsewhere, so an index outside
    [0, depth) gives only `off_value`. The dtype is that of the given values, or else float32.
    """
    given = [
        None if value is None else convert_to_tensor(value, dtype_hint=dtype)
        for value in (on_value, off_value)
    ]
    found = {value.dtype for value in given if value is not None}
    if dtype is not None:
        found.add(dtypes.as_dtype(dtype))
    if len(found) > 1:
        names = " and ".join(sorted(each.name for each in found))
        raise TypeError(f"tf.one_hot: on_value, off_value and dtype must agree, but are {names}.")
    dtype = found.pop() if found else dtypes.float32
    on, off = (
        convert_to_tensor(default, dtype) if value is None else value
        for value, default in zip(given, (1, 0))
    )
    depth = convert_to_tensor(depth, dtypes.int32)
    return raw.OneHot(indices, depth, on, off, axis, name=name or "one_hot")
