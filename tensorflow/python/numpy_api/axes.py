"""Sizes and axes, as Python integers where they are known and as tensors where not."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterable
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value, is_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops.precision import to_dtype


def rank_of(x: Tensor) -> int:
    """The rank, which must be known."""
    if x.ndim is None:
        raise ValueError(
            "This function of tf.experimental.numpy needs to know its argument's rank. "
            "Declare it with tf.ensure_shape."
        )
    return x.ndim


def size_along(x: Tensor, axis: int) -> Any:
    """The size of one axis."""
    known = None if x.ndim is None else x.shape[axis]
    return raw.Shape(x, dtypes.int64)[axis] if known is None else known


def sizes_of(x: Tensor) -> list[Any]:
    """The size of each axis."""
    return [size_along(x, axis) for axis in range(rank_of(x))]


def product(sizes: Iterable[Any]) -> Any:
    """The number of elements in a shape."""
    return functools.reduce(operator.mul, sizes, 1)


def as_integer(value: Any) -> Any:
    """An int if the scalar's value is known, and otherwise an int64 tensor."""
    if not is_tensor(value):
        return operator.index(value)
    tensor = convert_to_tensor(value)
    known = get_static_value(tensor)
    return to_dtype(tensor, dtypes.int64) if known is None else operator.index(known)


def as_vector(sizes: Any) -> Tensor:
    """An int64 vector of one size, or of several, of which some may be tensors."""
    if isinstance(sizes, (list, tuple)):
        return convert_to_tensor([as_integer(size) for size in sizes], dtypes.int64)
    tensor = convert_to_tensor(sizes, dtype_hint=dtypes.int64)
    if not tensor.dtype.is_integer:
        raise TypeError(f"Sizes and axes must be integers, but got {sizes!r}.")
    tensor = to_dtype(tensor, dtypes.int64)
    return tensor if tensor.ndim == 1 else raw.Reshape(tensor, [-1])


def reshaped(x: Tensor, sizes: Any) -> Tensor:
    """`x` in another shape."""
    return raw.Reshape(x, as_vector(sizes))


def checked_axis(axis: Any, rank: int) -> int:
    """An axis, counted from the front."""
    axis = operator.index(as_integer(axis))
    if not -rank <= axis < rank:
        raise ValueError(f"The axis {axis} is out of bounds for an array of rank {rank}.")
    return axis % rank


def flat_if_none(x: Tensor, axis: Any) -> tuple[Tensor, Any]:
    """NumPy's convention that no axis means the only axis of the flattened array."""
    return (raw.Reshape(x, [-1]), 0) if axis is None or x.ndim == 0 else (x, axis)


def with_rank_at_least(x: Tensor, rank: int) -> Tensor:
    """Adds leading axes of size 1."""
    if x.ndim is not None:
        return x if x.ndim >= rank else reshaped(x, [1] * (rank - x.ndim) + sizes_of(x))
    ones = raw.Fill([raw.Maximum(rank - raw.Rank(x), 0)], convert_to_tensor(1, dtypes.int64))
    return raw.Reshape(x, raw.ConcatV2([ones, raw.Shape(x, dtypes.int64)], 0))


def sliced(x: Tensor, axis: int, start: Any, stop: Any) -> Tensor:
    """`x[start:stop]` along any axis."""
    part = slice(start, stop)
    if axis < 0:
        return x[(..., part, *[slice(None)] * (-axis - 1))]
    return x[(*[slice(None)] * axis, part)]
