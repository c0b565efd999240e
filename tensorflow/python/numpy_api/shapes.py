"""Asking for shapes, changing them, and reordering elements."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.numpy_api.axes import (
    as_vector,
    checked_axis,
    flat_if_none,
    rank_of,
    reshaped,
    size_along,
    with_rank_at_least,
)
from tensorflow.python.numpy_api.promotion import (
    asarray,
)
from tensorflow.python.ops import permute_ops, repeat_ops, shape_ops, slice_ops


def ndim(a: TensorLike) -> int | None:
    """The number of axes."""
    return asarray(a).ndim


def shape(a: TensorLike) -> Any:
    """The static shape."""
    return asarray(a).shape


def size(x: TensorLike, axis: int | None = None) -> Any:
    """The number of elements, or the size of one axis: an int if it is known."""
    x = asarray(x)
    if axis is not None:
        return size_along(x, axis)
    known = x.shape.num_elements()
    return raw.Size(x) if known is None else known


def isscalar(num: Any) -> Any:
    """Whether `num` is a number or a tensor without axes."""
    if not isinstance(num, Tensor):
        return np.isscalar(num)
    return raw.Equal(raw.Rank(num), 0) if num.ndim is None else num.ndim == 0


def reshape(a: TensorLike, newshape: Any, order: str = "C") -> Tensor:
    """`a` in another shape. In the order "F", the first axis varies fastest."""
    if order == "F":
        return transpose(raw.Reshape(transpose(a), as_vector(newshape)[::-1]))
    if order != "C":
        raise ValueError(f"reshape: order must be 'C' or 'F', but is {order!r}.")
    return reshaped(asarray(a), newshape)


def ravel(a: TensorLike) -> Tensor:
    """All elements, as a vector."""
    return reshape(a, -1)


def flatten(a: TensorLike, order: str = "C") -> Tensor:
    """All elements, as a vector, by rows or, in the order "F", by columns."""
    return reshape(a, -1, "C" if order in ("A", "K") else order)


def expand_dims(a: TensorLike, axis: Any) -> Tensor:
    """Inserts an axis of size 1."""
    return raw.ExpandDims(asarray(a), axis)


def squeeze(a: TensorLike, axis: Any = None) -> Tensor:
    """Removes the given axes, or all that have size 1."""
    return shape_ops.squeeze(asarray(a), axis)


def _each(function: Callable[[Tensor], Tensor], arrays: Sequence[TensorLike]) -> Any:
    results = [function(asarray(array)) for array in arrays]
    return results[0] if len(results) == 1 else results


def atleast_1d(*arys: TensorLike) -> Any:
    """Turns scalars into vectors."""
    return _each(lambda x: with_rank_at_least(x, 1), arys)


def atleast_2d(*arys: TensorLike) -> Any:
    """Turns scalars and vectors into matrices of one row."""
    return _each(lambda x: with_rank_at_least(x, 2), arys)


def atleast_3d(*arys: TensorLike) -> Any:
    """As `atleast_2d`, and then gives matrices a last axis of size 1."""
    return _each(lambda x: x if rank_of(x) > 2 else raw.ExpandDims(atleast_2d(x), 2), arys)


def broadcast_to(array: TensorLike, shape: Any) -> Tensor:
    """Repeats `array` along new axes and those of size 1."""
    return raw.BroadcastTo(asarray(array), as_vector(shape))


def broadcast_arrays(*args: TensorLike, **kwargs: Any) -> list[Tensor]:
    """Broadcasts all arrays to one shape."""
    if kwargs.pop("subok", False) or kwargs:
        raise ValueError("broadcast_arrays takes no options but subok=False.")
    arrays = [asarray(array) for array in args]
    common = as_vector([])
    for array in arrays:
        common = raw.BroadcastArgs(common, raw.Shape(array, dtypes.int64))
    return [raw.BroadcastTo(array, common) for array in arrays]


def transpose(a: TensorLike, axes: Any = None) -> Tensor:
    """Permutes the axes, by default into reverse order."""
    a = asarray(a)
    if axes is None:
        return permute_ops.transpose(a)
    order = as_vector(axes)
    return raw.Transpose(a, raw.SelectV2(order < 0, order + raw.Size(order, dtypes.int64), order))


def _axis_numbers(a: Tensor) -> Tensor:
    return raw.Range(0, raw.Rank(a), 1)


def swapaxes(a: TensorLike, axis1: int, axis2: int) -> Tensor:
    """Exchanges two axes."""
    a = asarray(a)
    if a.ndim is None:
        order = _axis_numbers(a)
        one, other = order[axis1], order[axis2]
        return raw.Transpose(a, raw.TensorScatterUpdate(order, [[one], [other]], [other, one]))
    first, second = checked_axis(axis1, a.ndim), checked_axis(axis2, a.ndim)
    swaps = {first: second, second: first}
    return raw.Transpose(a, [swaps.get(axis, axis) for axis in range(a.ndim)])


def moveaxis(a: TensorLike, source: Any, destination: Any) -> Tensor:
    """Moves axes to new places. The others keep their order."""
    a = asarray(a)
    sources, targets = (list(x) if np.ndim(x) else [x] for x in (source, destination))
    if len(sources) != len(targets):
        raise ValueError(f"moveaxis: {source} and {destination} must name equally many axes.")
    if not sources:
        return a
    if a.ndim is None:
        numbers = _axis_numbers(a)
        moved, places = (raw.Pack([numbers[axis] for axis in axes]) for axes in (sources, targets))
        indices, values = ([axes, shape_ops.other_axes(a, axes)] for axes in (places, moved))
        return raw.Transpose(a, raw.DynamicStitch(indices, values))
    sources, targets = ([checked_axis(x, a.ndim) for x in axes] for axes in (sources, targets))
    if len(set(sources)) < len(sources) or len(set(targets)) < len(targets):
        raise ValueError(f"moveaxis: an axis is repeated in {source} or {destination}.")
    placed = dict(zip(targets, sources))
    rest = (axis for axis in range(a.ndim) if axis not in sources)
    return raw.Transpose(a, [placed[x] if x in placed else next(rest) for x in range(a.ndim)])


def flip(m: TensorLike, axis: Any = None) -> Tensor:
    """Reverses the order of elements along the given axes, or along all."""
    m = asarray(m)
    return raw.ReverseV2(m, _axis_numbers(m) if axis is None else as_vector(axis))


def fliplr(m: TensorLike) -> Tensor:
    """Reverses the second axis."""
    return flip(m, 1)


def flipud(m: TensorLike) -> Tensor:
    """Reverses the first axis."""
    return flip(m, 0)


def rot90(m: TensorLike, k: int = 1, axes: Sequence[int] = (0, 1)) -> Tensor:
    """Turns by `k` right angles, from the first of `axes` towards the second."""
    m = asarray(m)
    first, second = axes
    if checked_axis(first, rank_of(m)) == checked_axis(second, rank_of(m)):
        raise ValueError(f"rot90: the axes must differ, but are {axes}.")
    turned = flip(m, ([], [second], [first, second], [first])[k % 4])
    return swapaxes(turned, first, second) if k % 2 else turned


def roll(a: TensorLike, shift: Any, axis: Any = None) -> Tensor:
    """Shifts elements along axes, or along the flattened array, wrapping around."""
    a = asarray(a)
    if axis is None:
        return raw.Reshape(
            roll(ravel(a), raw.Sum(as_vector(shift), 0), 0), raw.Shape(a, dtypes.int64)
        )
    return raw.Roll(a, *broadcast_arrays(as_vector(shift), as_vector(axis)))


def repeat(a: TensorLike, repeats: Any, axis: int | None = None) -> Tensor:
    """Repeats each element, along an axis or in the flattened array."""
    a, axis = flat_if_none(asarray(a), axis)
    return repeat_ops.repeat(a, as_vector(repeats), axis)


def tile(a: TensorLike, reps: Any) -> Tensor:
    """Repeats the whole array along each axis."""
    counts = as_vector(reps)
    a = with_rank_at_least(asarray(a), size_along(counts, 0))
    leading = [[raw.Rank(a) - raw.Size(counts), 0]]
    return raw.Tile(a, slice_ops.pad(counts, leading, constant_values=1))


def pad(array: TensorLike, pad_width: Any, mode: str, **kwargs: Any) -> Tensor:
    """Pads with `constant_values`, or by mirroring in the modes "reflect" and "symmetric"."""
    array = asarray(array)
    value = asarray(kwargs.pop("constant_values", 0), array.dtype)
    if mode not in ("constant", "reflect", "symmetric") or kwargs:
        raise ValueError(f"pad: the mode {mode!r} with the options {kwargs} is not supported.")
    widths = raw.BroadcastTo(asarray(pad_width, dtypes.int32), [raw.Rank(array), 2])
    if mode == "constant":
        return raw.PadV2(array, widths, value)
    return slice_ops.pad(array, widths, mode.upper())
