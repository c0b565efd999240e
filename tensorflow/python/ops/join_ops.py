"""Joining tensors, and cutting them into parts."""

from __future__ import annotations

import numbers
from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dimension import Dimension
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.shape_ops import require_axis


def concat(values: Any, axis: TensorLike, name: str | None = "concat") -> Tensor:
    """Joins tensors along an axis that they have. Their other sizes must be equal."""
    if not isinstance(values, (list, tuple)):
        values = [values]
    if len(values) == 1:
        return raw.Identity(values[0], name=name)
    return raw.ConcatV2(values, axis, name=name)


def stack(values: Any, axis: int = 0, name: str | None = "stack") -> Tensor:
    """Joins tensors of one shape along a new axis."""
    is_list = isinstance(values, (list, tuple))
    if axis == 0:
        if not (is_list and values and isinstance(values[0], Tensor)):
            try:
                return convert_to_tensor(values, name=name)
            except (TypeError, ValueError):
                pass  # The op says what is wrong with the values.
    elif is_list and values and (rank := convert_to_tensor(values[0]).ndim) is not None:
        require_axis(axis, rank + 1, "tf.stack")
    return raw.Pack(values, axis, name=name)


def parallel_stack(values: Any, name: str | None = "parallel_stack") -> Tensor:
    """Joins tensors of one shape along a new first axis."""
    return stack(values, name=name)


def split(
    value: TensorLike,
    num_or_size_splits: TensorLike,
    axis: TensorLike = 0,
    num: int | None = None,
    name: str | None = "split",
) -> list[Tensor]:
    """Cuts `value` along `axis` into a number of equal parts, or into parts of the given sizes.

    One size may be -1, to take what is left. `num` says how many sizes there are when tracing
    cannot tell.
    """
    if isinstance(num_or_size_splits, (numbers.Integral, Dimension)):
        return raw.Split(axis, value, int(num_or_size_splits), name=name)
    sizes = convert_to_tensor(num_or_size_splits)
    if sizes.ndim == 0:
        raise ValueError("tf.split: the number of parts must be a Python integer, not a tensor.")
    if num is None:
        num = sizes.shape[0]
    if num is None:
        raise ValueError(f"tf.split needs `num`, since the sizes have shape {sizes.shape}.")
    return raw.SplitV(value, sizes, axis, num, name=name)


def unstack(
    value: TensorLike, num: int | None = None, axis: int = 0, name: str | None = "unstack"
) -> list[Tensor]:
    """Lists the items of `value` along `axis`. `num` says how many when tracing cannot tell."""
    value = convert_to_tensor(value)
    if num is None and value.ndim is not None:
        require_axis(axis, value.ndim, "tf.unstack")
        num = value.shape[axis]
    if num is None:
        raise ValueError(f"Cannot infer argument `num` from shape {value.shape}.")
    return raw.Unpack(value, num, axis, name=name)
