"""Gives a parsed `RaggedFeature` the axes that its partitions describe."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops.precision import to_dtype
from tensorflow.python.parsing.features import RaggedFeature
from tensorflow.python.ragged.ragged_tensor import RaggedTensor
from tensorflow.python.ragged.sizes import check


def _divide_evenly(rows: RaggedTensor, length: int, validate: bool) -> RaggedTensor:
    if isinstance(rows.values, RaggedTensor):
        inner: Any = RaggedTensor.from_uniform_row_length(rows.values, length, validate=validate)
    else:
        inner = raw.Reshape(rows.values, [-1, length, *rows.values.shape[1:]])
    if validate:
        check(raw.Equal(rows.row_splits % length, 0), "A row's length must divide the values.")
    return RaggedTensor.from_row_splits(inner, rows.row_splits // length, validate=validate)


def _divide(rows: RaggedTensor, partition: Any, given: Any, validate: bool) -> RaggedTensor:
    """Divides each of `rows` as the same row of `given` says, which counts from its own start."""
    numbers, owners = to_dtype(given.values, rows.row_splits.dtype), given.value_rowids()
    counts, values = given.row_lengths(), rows.values

    def shifted(starts: Tensor) -> Tensor:
        return numbers + raw.GatherV2(starts, owners, 0)

    if isinstance(partition, RaggedFeature.RowLengths):
        inner = RaggedTensor.from_row_lengths(values, numbers, validate=validate)
    elif isinstance(partition, RaggedFeature.RowStarts):
        inner = RaggedTensor.from_row_starts(values, shifted(rows.row_starts()), validate=validate)
    elif isinstance(partition, RaggedFeature.RowLimits):
        inner = RaggedTensor.from_row_limits(values, shifted(rows.row_starts()), validate=validate)
    elif isinstance(partition, RaggedFeature.RowSplits):
        later = raw.Where(raw.Greater(given._row_partition.offsets_in_rows(), 0))[:, 0]
        limits = raw.GatherV2(shifted(rows.row_starts()), later, 0)
        inner = RaggedTensor.from_row_limits(values, limits, validate=validate)
        counts = raw.Maximum(counts - 1, 0)
    else:
        counts = raw.Maximum(raw.UnsortedSegmentMax(numbers + 1, owners, given.nrows()), 0)
        ids = shifted(raw.Cumsum(counts, 0, exclusive=True))
        inner = RaggedTensor.from_value_rowids(values, ids, raw.Sum(counts, 0), validate=validate)
    result = RaggedTensor.from_row_lengths(inner, counts, validate=validate)
    if validate:
        ends = raw.GatherV2(inner.row_splits, result.row_splits, 0)
        check(raw.Equal(ends, rows.row_splits), f"{partition} does not fit its values.")
    return result


def assemble(feature: RaggedFeature, value_key: str, parsed: Mapping[str, Any]) -> RaggedTensor:
    """Returns the feature for a batch. `parsed` has a row for each example, or for each step."""
    whole = parsed[value_key].with_row_splits_dtype(feature.row_splits_dtype)
    has_steps = whole.ragged_rank > 1
    rows = whole.values if has_steps else whole
    for partition in reversed(feature.partitions):
        if isinstance(partition, RaggedFeature.UniformRowLength):
            rows = _divide_evenly(rows, partition.length, feature.validate)
        else:
            given = parsed[partition.key].with_row_splits_dtype(feature.row_splits_dtype)
            rows = _divide(rows, partition, given.values if has_steps else given, feature.validate)
    return whole.with_values(rows) if has_steps else rows
