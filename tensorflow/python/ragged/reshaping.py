"""Adding, removing, reversing, repeating and splitting the axes of a ragged tensor."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops.precision import convert_and_cast, to_dtype
from tensorflow.python.ragged import levels
from tensorflow.python.ragged.ragged_tensor import RaggedTensor
from tensorflow.python.ragged.sizes import check


def size(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    """The number of elements."""
    return raw.Size(input.flat_values, out_type, name=name)


def rank(input: Any, name: str | None = None) -> Tensor:
    """The number of axes."""
    return raw.Rank(input.flat_values) + input.ragged_rank


def expand_dims(input: Any, axis: Any, name: str | None = None) -> Any:
    """Inserts a uniform axis of size 1."""
    if not isinstance(input, RaggedTensor):
        return raw.ExpandDims(input, axis)
    axis = levels.positive_axis(axis, input.shape.rank and input.shape.rank + 1)
    if axis == 0:
        return levels.as_one_row(input)
    if axis == 1:
        return levels.pack([levels.uniform(1, input.nrows())], input)
    return input.with_values(expand_dims(input.values, axis - 1))


def _squeeze_axis(value: Any, axis: int) -> Any:
    if not isinstance(value, RaggedTensor):
        return raw.Squeeze(value, [axis])
    if axis > 1:
        return value.with_values(_squeeze_axis(value.values, axis - 1))
    sizes = value.row_lengths() if axis else value.nrows()
    check(raw.Equal(sizes, 1), "Can not squeeze an axis of a RaggedTensor whose size is not 1.")
    return value.values


def _static_axes(axis: Any, value: RaggedTensor) -> list[int]:
    if get_static_value(axis) is None:
        raise TypeError(f"With a RaggedTensor, axis must be a list of ints, but is {axis!r}.")
    return levels.sorted_axes(axis, value.shape.rank)


def squeeze(input: Any, axis: Any = None, name: str | None = None) -> Any:
    """Removes the given axes, along which every row must have size 1."""
    if axis is None:
        raise ValueError("Ragged.squeeze must have an axis argument.")
    for each in reversed(_static_axes(axis, input)):
        input = _squeeze_axis(input, each)
    return input


def reverse(tensor: Any, axis: Any, name: str | None = None) -> Any:
    """Reverses each row along the given axes."""
    axes = _static_axes(axis, tensor)
    count = max(axes, default=-1) + 1
    return tensor[tuple(slice(None, None, -1 if i in axes else None) for i in range(count))]


def tile(input: Any, multiples: Any, name: str | None = None) -> Any:
    """Repeats the contents of each row `multiples[axis]` times."""
    dtype, depth = levels.splits_dtype(input), input.ragged_rank
    multiples = convert_and_cast(multiples, dtype)
    multiples.shape.assert_is_compatible_with([input.shape.rank])
    check(multiples >= 0, "multiples must not be negative.")
    own, values = levels.unpack(levels.as_one_row(input), depth + 1)
    partitions, sources = [], convert_to_tensor([0], dtype)
    for axis, old in enumerate(own):
        lengths, starts = (levels.take(x, sources) for x in (old.row_lengths(), old.row_starts()))
        new = levels.of_lengths(lengths * multiples[axis])
        if old.is_uniform():
            new = new._with_uniform_length(old.uniform_row_length() * multiples[axis])
        starts, lengths = raw.Unpack(levels.spread(raw.Pack([starts, lengths], 1), [new]), 2, 1)
        sources = starts + new.offsets_in_rows() % lengths
        partitions.append(new)
    inner = raw.ConcatV2([[1], multiples[depth + 1 :]], 0)
    return levels.pack(partitions[1:], raw.Tile(levels.take(values, sources), inner))


def _piece_sizes(num_or_size_splits: Any, total: Tensor, num: int | None) -> tuple[Tensor, int]:
    sizes = to_dtype(convert_to_tensor(num_or_size_splits), dtypes.int64)
    if sizes.ndim == 0:
        count = int(get_static_value(sizes))
        check(raw.Equal(total % count, 0), f"Cannot split the axis into {count} equal pieces.")
        sizes = raw.Fill([count], total // count)
    sizes.shape.assert_is_compatible_with([num])
    count = num or sizes.shape[0]
    if count is None:
        raise ValueError("The number of pieces is unknown: pass `num`.")
    is_open = raw.Equal(sizes, -1)
    sizes = raw.SelectV2(is_open, total - raw.Sum(raw.Maximum(sizes, 0), 0), sizes)
    fits = raw.Equal(raw.Sum(sizes, 0), total) & (sizes >= 0)
    check(fits, "The sizes of the pieces must add up to the size of the axis.")
    return sizes, count


def split(
    value: Any, num_or_size_splits: Any, axis: Any = 0, num: int | None = None, name: Any = "split"
) -> list[Any]:
    """Splits along a uniform axis."""
    axis = levels.positive_axis(axis, value.shape.rank)
    partition = levels.unpack(levels.as_one_row(value), axis + 1)[0][-1]
    if not partition.is_uniform():
        raise ValueError(f"Cannot split a ragged dimension. Got axis={axis} of {value.shape}.")
    total = to_dtype(partition.uniform_row_length(), dtypes.int64)
    sizes, count = _piece_sizes(num_or_size_splits, total, num)
    bounds = levels.of_lengths(sizes).row_splits()
    return [value[*[slice(None)] * axis, bounds[i] : bounds[i + 1]] for i in range(count)]
