"""Dense and ragged tensors as a stack of partitions over values: what the operations build on."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops.precision import convert_and_cast, to_dtype
from tensorflow.python.ragged.ragged_tensor import RaggedTensor, nrows
from tensorflow.python.ragged.row_partition import RowPartition
from tensorflow.python.ragged.sizes import check, leading_size


def convert(value: Any, dtype: Any = None, dtype_hint: Any = None) -> Any:
    """Returns a ragged tensor as it is, and anything else as a dense tensor."""
    if not isinstance(value, RaggedTensor):
        return convert_to_tensor(value, dtype, dtype_hint)
    if dtype is not None and value.dtype != dtype:
        raise ValueError(f"Expected {dtype!r}, but the RaggedTensor has {value.dtype!r}.")
    return value


def splits_dtype(*values: Any) -> dtypes.DType:
    """The dtype that the partitions of `values` share, or int64 if there are none."""
    found = {value.row_splits.dtype for value in values if isinstance(value, RaggedTensor)}
    if len(found) > 1:
        raise ValueError(
            "Input RaggedTensors have mismatched row_splits dtypes; use "
            "RaggedTensor.with_row_splits_dtype() to convert them to compatible dtypes."
        )
    return found.pop() if found else dtypes.int64


def depth_of(value: Any) -> int:
    """The ragged rank, which is 0 for a dense tensor."""
    return value.ragged_rank if isinstance(value, RaggedTensor) else 0


def rank_of(value: Any) -> int:
    """The rank, which must be known."""
    rank = value.shape.rank
    if rank is None:
        raise ValueError("This operation on ragged tensors needs a statically known rank.")
    return rank


def positive_axis(axis: Any, rank: int | None, name: str = "axis") -> int:
    """Counts `axis` from the front."""
    known = get_static_value(axis)
    if known is None and axis is not None:
        raise ValueError(f"With ragged tensors, {name} must be known while tracing.")
    axis = operator.index(known)
    if rank is None:
        if axis < 0:
            raise ValueError(f"{name}={axis} may be negative only if the rank is known.")
        return axis
    if not -rank <= axis < rank:
        raise ValueError(f"{name}={axis} out of bounds: expected {-rank}<={name}<{rank}")
    return axis % rank


def sorted_axes(axis: Any, rank: int | None) -> list[int]:
    """The distinct axes that an int or a list names, counted from the front."""
    known = get_static_value(axis)
    if known is None:
        raise ValueError("With ragged tensors, axis must be known while tracing.")
    return sorted({positive_axis(each, rank) for each in np.ravel(known).tolist()})


def uniform(length: Any, count: Tensor) -> RowPartition:
    """`count` rows of one length."""
    length = convert_and_cast(length, count.dtype)
    return RowPartition.from_uniform_row_length(length, nrows=count, validate=False)


def of_lengths(lengths: Tensor) -> RowPartition:
    """Rows of the given lengths."""
    return RowPartition.from_row_lengths(lengths, validate=False)


def reshape_rows(tensor: Tensor, sizes: Sequence[Tensor], replaced: int) -> Tensor:
    """Replaces the first `replaced` axes of a dense tensor by axes of `sizes`."""
    inner = raw.Shape(tensor, sizes[0].dtype)[replaced:]
    return raw.Reshape(tensor, raw.ConcatV2([raw.Pack(list(sizes)), inner], 0))


def unpack(value: Any, depth: int, dtype: Any = None) -> tuple[list[RowPartition], Any]:
    """The partitions of axes 1 to `depth`, and the values under them.

    A dense axis gives a uniform partition, of `dtype` unless `value` is ragged.
    """
    partitions = []
    dtype = splits_dtype(value) if dtype is None or isinstance(value, RaggedTensor) else dtype
    for _ in range(depth):
        if isinstance(value, RaggedTensor):
            partitions.append(value._row_partition)
            value = value.values
        else:
            value.shape.with_rank_at_least(2)
            partitions.append(uniform(leading_size(value, dtype, 1), leading_size(value, dtype)))
            value = reshape_rows(value, [partitions[-1].nvals()], 2)
    return partitions, value


def pack(partitions: Sequence[RowPartition], values: Any) -> Any:
    """Undoes `unpack`. Every partition stays one."""
    return RaggedTensor._from_nested_row_partitions(values, partitions)


def pack_densely(partitions: Sequence[RowPartition], values: Any, keep: int = 0) -> Any:
    """Like `pack`, but innermost uniform partitions, after the first `keep`, become dense axes."""
    outer = list(partitions)
    while len(outer) > keep and isinstance(values, Tensor) and outer[-1].is_uniform():
        last = outer.pop()
        values = reshape_rows(values, [last.nrows(), last.uniform_row_length()], 1)
    return pack(outer, values)


def deepen(value: Any, depth: int, dtype: Any = None) -> Any:
    """Gives `value` at least `depth` partitions."""
    return value if depth_of(value) >= depth else pack(*unpack(value, depth, dtype))


def take(value: Any, rows: Tensor) -> Any:
    """The rows of a dense or ragged tensor at a vector of indices."""
    if not isinstance(value, RaggedTensor):
        return raw.GatherV2(value, rows, 0)
    old = value._nested_row_partitions
    splits, values = raw.RaggedGather(
        list(value.nested_row_splits), value.flat_values, rows, len(old)
    )
    new = [RowPartition.from_row_splits(each, validate=False) for each in splits]
    return pack([a._with_uniform_length(b.uniform_row_length()) for a, b in zip(new, old)], values)


def spans(starts: Any, lengths: Tensor, step: Any = 1) -> tuple[RowPartition, Tensor]:
    """Rows of `lengths` indices that count from `starts` by `step`, and those indices."""
    splits, indices = raw.RaggedRange(starts, starts + lengths * step, step, Tsplits=lengths.dtype)
    return RowPartition(splits, lengths, internal=True), indices


def require_same_partitions(
    first: Sequence[RowPartition], second: Sequence[RowPartition], message: str
) -> None:
    """Fails unless two stacks of partitions cut their values alike."""
    for a, b in zip(first, second):
        if a.row_splits() is not b.row_splits():
            splits = to_dtype(b.row_splits(), a.dtype)
            if not splits.shape.is_compatible_with(a.row_splits().shape):
                raise ValueError(f"{message} They have {a.static_nrows} and {b.static_nrows} rows.")
            check(raw.Equal(a.nrows(), to_dtype(b.nrows(), a.dtype)), message)
            check(raw.Equal(a.row_splits(), splits), message)


def merge_dims(value: Any, outer_axis: int, inner_axis: int) -> Any:
    """Merges a run of axes into one."""
    rank = value.shape.rank
    outer = positive_axis(outer_axis, rank, "outer_axis")
    inner = positive_axis(inner_axis, rank, "inner_axis")
    if outer > inner:
        raise ValueError(f"Expected outer_axis ({outer}) <= inner_axis ({inner}).")
    if outer == inner:
        return value
    partitions, values = unpack(value, inner)
    if outer == 0:
        return values
    merged = partitions[outer - 1]
    for below in partitions[outer:]:
        both = merged.is_uniform() and below.is_uniform()
        length = merged.uniform_row_length() * below.uniform_row_length() if both else None
        splits = raw.GatherV2(below.row_splits(), merged.row_splits(), 0)
        merged = RowPartition(splits, internal=True)._with_uniform_length(length)
    return pack_densely([*partitions[: outer - 1], merged], values, depth_of(value))


def as_one_row(value: Any) -> Any:
    """Adds a first axis of size 1, so that the old first axis has a partition like the others."""
    if not isinstance(value, RaggedTensor):
        return raw.ExpandDims(value, 0)
    return pack([uniform(value.nrows(), convert_to_tensor(1, value.row_splits.dtype))], value)


def slice_rows(value: Any, start: Any, limit: Any) -> Any:
    """The consecutive rows from `start` up to `limit`, which must be in range and in order."""
    if not isinstance(value, RaggedTensor):
        return value[start:limit]
    splits = value.row_splits[start : limit + 1]
    first = splits[0]
    partition = RowPartition(splits - first, internal=True)
    values = slice_rows(value.values, first, splits[-1])
    return pack([partition._with_uniform_length(value.uniform_row_length)], values)


def spread(per_row: Tensor, partitions: Sequence[RowPartition]) -> Any:
    """Repeats each row's entry for every value that lies under that row."""
    for partition in partitions:
        per_row = raw.GatherV2(per_row, partition.value_rowids(), 0)
    return per_row


def unpack_alike(
    first: Any, second: Any, depth: int, message: str
) -> tuple[list[RowPartition], Any, Any]:
    """Unpacks two tensors whose first `depth + 1` axes must agree."""
    dtype = splits_dtype(first, second)
    (own, first), (other, second) = unpack(first, depth, dtype), unpack(second, depth, dtype)
    require_same_partitions(own, other, message)
    if depth == 0:
        first.shape[:1].assert_is_compatible_with(second.shape[:1])
        check(raw.Equal(nrows(first), nrows(second)), message)
    return own, first, second
