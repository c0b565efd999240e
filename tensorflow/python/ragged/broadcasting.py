"""Broadcasting ragged and dense tensors against each other.

Only a uniform axis of size 1 is repeated. A ragged row that happens to have one value is not.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops.precision import to_dtype
from tensorflow.python.ragged import levels
from tensorflow.python.ragged.ragged_tensor import RaggedTensor
from tensorflow.python.ragged.row_partition import RowPartition
from tensorflow.python.ragged.sizes import check


class _Operand:
    """One tensor, on the way down its axes.

    Attributes:
      sources: Which of its items at this depth each item of the result is, or None for the same.
    """

    def __init__(self, value: Any, depth: int, dtype: Any) -> None:
        self.partitions, self.values = levels.unpack(levels.as_one_row(value), depth + 1, dtype)
        self.sources: Tensor | None = None

    def of_sources(self, per_item: Any) -> Any:
        return per_item if self.sources is None else levels.take(per_item, self.sources)

    def rows(self, axis: int) -> RowPartition:
        """Its rows at `axis`, one for each of the result's."""
        own = self.partitions[axis]
        if self.sources is None:
            return own
        rows = levels.of_lengths(self.of_sources(own.row_lengths()))
        return rows._with_uniform_length(own.uniform_row_length())

    def descend(self, axis: int, target: RowPartition, may_repeat: bool) -> None:
        own = self.partitions[axis]
        if self.sources is None and not may_repeat:
            return
        starts = levels.spread(self.of_sources(own.row_starts()), [target])
        if own.static_uniform_row_length == 1:
            self.sources = starts
            return
        step = to_dtype(raw.NotEqual(own.uniform_row_length(), 1), own.dtype) if may_repeat else 1
        self.sources = starts + target.offsets_in_rows() * step


def _may_repeat(rows: RowPartition) -> bool:
    return rows.is_uniform() and rows.static_uniform_row_length in (None, 1)


def _common_rows(axis: int, first: RowPartition, second: RowPartition) -> RowPartition:
    message = f"Unable to broadcast: the shapes differ at axis {axis}."
    if first is second or second.static_uniform_row_length == 1:
        return first
    if first.static_uniform_row_length == 1:
        return second
    if first.is_uniform() and second.is_uniform():
        a, b = first.uniform_row_length(), second.uniform_row_length()
        check(raw.Equal(a, b) | raw.Equal(a, 1) | raw.Equal(b, 1), message)
        if _may_repeat(first) and _may_repeat(second):
            return levels.uniform(raw.SelectV2(raw.Equal(a, 1), b, a), first.nrows())
        return second if _may_repeat(first) else first
    ragged, other = (second, first) if first.is_uniform() else (first, second)
    fits = raw.Equal(ragged.row_splits(), other.row_splits())
    check(fits | raw.Equal(other.uniform_row_length(), 1) if other.is_uniform() else fits, message)
    return ragged


def _share_partitions(values: Sequence[Any]) -> bool:
    first = values[0]
    return all(
        isinstance(value, RaggedTensor)
        and value.shape.rank == first.shape.rank
        and list(map(id, value.nested_row_splits)) == list(map(id, first.nested_row_splits))
        for value in values
    )


def _align(values: list[Any], rank: int, depth: int) -> tuple[Sequence[RowPartition], list[Any]]:
    dtype = levels.splits_dtype(*values)
    operands = []
    for value in values:
        for _ in range(rank - value.shape.rank):
            value = levels.as_one_row(value)
        operands.append(_Operand(value, depth, dtype))
    partitions = []
    for axis in range(depth + 1):
        rows = [operand.rows(axis) for operand in operands]
        target = functools.reduce(functools.partial(_common_rows, axis), rows)
        for operand, own in zip(operands, rows):
            repeats = _may_repeat(own) and own is not target
            operand.descend(axis, target, repeats and target.static_uniform_row_length != 1)
        partitions.append(target)
    return partitions[1:], [operand.of_sources(operand.values) for operand in operands]


def broadcast(*values: Any) -> tuple[Sequence[RowPartition], list[Any]]:
    """Returns the result's partitions, and for each value something to stand under them.

    Those broadcast against each other as dense tensors. At least one value must be ragged.
    """
    ragged = [value for value in values if isinstance(value, RaggedTensor)]
    flat = list(values)
    # Python's scalars stay as they are, so that they take the dtype of what they meet.
    tensors = {
        i: levels.convert(value, dtype_hint=ragged[-1].dtype)
        for i, value in enumerate(values)
        if not isinstance(value, (int, float, complex, str, bytes))
    }
    tensors = {i: tensor for i, tensor in tensors.items() if tensor.shape.rank != 0}
    if _share_partitions(list(tensors.values())):
        flat = [x.flat_values if isinstance(x, RaggedTensor) else x for x in values]
        return ragged[0]._nested_row_partitions, flat
    rank = max(map(levels.rank_of, tensors.values()))
    depth = max(rank - value.flat_values.ndim for value in ragged)
    # The others reach only into the dense inner axes.
    outer = {i: tensor for i, tensor in tensors.items() if tensor.shape.rank >= rank - depth}
    partitions, aligned = _align(list(outer.values()), rank, depth)
    for i, tensor in zip(outer, aligned):
        flat[i] = tensor
    return partitions, flat
