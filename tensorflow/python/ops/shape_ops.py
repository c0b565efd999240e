"""Reading and changing the shapes of tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.framework.tensor_shape import TensorShape, as_shape


def shape(input: TensorLike, out_type: Any = None, name: str | None = None) -> Tensor:
    """Returns the sizes of the axes of `input`, as a vector of `out_type` (int32 by default)."""
    return raw.Shape(input, out_type, name=name)


def shape_n(
    input: Sequence[TensorLike], out_type: Any = dtypes.int32, name: str | None = None
) -> list[Tensor]:
    """Returns the shape of each of several tensors of one dtype."""
    return raw.ShapeN(input, out_type, name=name)


def size(input: TensorLike, out_type: Any = None, name: str | None = None) -> Tensor:
    """Returns the number of elements of `input`, as a scalar of `out_type` (int32 by default)."""
    if out_type is None or out_type in (dtypes.int32, dtypes.int64):
        return raw.Size(input, out_type, name=name)
    return raw.Cast(raw.Size(input, dtypes.int64), DstT=out_type, name=name)


def rank(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the number of axes of `input`, as an int32 scalar."""
    return raw.Rank(input, name=name)


def reshape(tensor: TensorLike, shape: TensorLike, name: str | None = None) -> Tensor:
    """Gives the same elements another shape, in which one size may be -1 to take what is left."""
    return raw.Reshape(tensor, shape, name=name)


def expand_dims(input: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    """Inserts an axis of size 1, which becomes axis `axis` of the result."""
    if axis is None:
        raise ValueError("tf.expand_dims needs an axis, but got None.")
    return raw.ExpandDims(input, axis, name=name)


def squeeze(input: TensorLike, axis: Any = None, name: str | None = None) -> Tensor:
    """Removes the given axes of size 1, or all of them if `axis` is None."""
    if axis is not None and not isinstance(axis, (list, tuple)):
        axis = list(axis) if getattr(axis, "ndim", 0) or isinstance(axis, range) else [axis]
    return raw.Squeeze(input, axis, name=name)


def ensure_shape(x: TensorLike, shape: Any, name: str | None = None) -> Tensor:
    """Returns `x`, checking when it runs that it fits `shape`, which tracing then relies on."""
    return raw.EnsureShape(x, as_shape(shape), name=name)


def bitcast(input: TensorLike, type: Any, name: str | None = None) -> Tensor:
    """Reads the bytes of `input` as another dtype.

    A narrower dtype adds a last axis for the pieces of each element, and a wider one uses it up.
    """
    return raw.Bitcast(input, type, name=name)


def broadcast_dynamic_shape(shape_x: TensorLike, shape_y: TensorLike) -> Tensor:
    """Returns the shape that two shapes, given as vectors, broadcast to."""
    return raw.BroadcastArgs(shape_x, shape_y)


def broadcast_static_shape(shape_x: Any, shape_y: Any) -> TensorShape:
    """Returns what is known of the shape that two `tf.TensorShape`s broadcast to."""
    shapes = as_shape(shape_x), as_shape(shape_y)
    if shapes[0].rank is None or shapes[1].rank is None:
        return TensorShape(None)
    longest = max(map(len, shapes))
    sizes = []
    for pair in zip(*([1] * (longest - len(each)) + each.as_list() for each in shapes)):
        fixed = set(pair) - {1, None}
        if len(fixed) > 1:
            raise ValueError(f"Incompatible shapes for broadcasting: {shapes[0]} and {shapes[1]}.")
        sizes.append(fixed.pop() if fixed else None if None in pair else 1)
    return TensorShape(sizes)


def size_along(x: Tensor, axis: Any) -> Any:
    """Returns the size of an axis as an int if it is known, and otherwise as a tensor."""
    known = x.shape[axis] if isinstance(axis, int) else None
    return raw.Shape(x)[axis] if known is None else known


def other_axes(x: Tensor, axes: TensorLike) -> Tensor:
    """Returns, in order, the axes of `x` that are not among the non-negative int32 `axes`."""
    return raw.ListDiff(raw.Range(0, raw.Rank(x), 1), axes)[0]


def replace_axes(tensor: Tensor, begin: Any, end: Any, sizes: Sequence[TensorLike]) -> Tensor:
    """Returns the int64 shape of `tensor`, with `sizes` in place of the axes [begin, end)."""
    whole = shape(tensor, dtypes.int64)
    return raw.ConcatV2([whole[:begin], convert_to_tensor(sizes, dtypes.int64), whole[end:]], 0)


def require_axis(axis: int, rank: int, function: str) -> None:
    """Raises ValueError, naming `function`, unless `axis` is in [-rank, rank)."""
    if not -rank <= axis < rank:
        raise ValueError(f"{function}: axis must be in [{-rank}, {rank}), but is {axis}.")


def unravel_index(indices: TensorLike, dims: TensorLike, name: str | None = None) -> Tensor:
    """Turns row-major positions in the shape `dims` into coordinates, with a row for each axis."""
    return raw.UnravelIndex(indices, dims, name=name)
