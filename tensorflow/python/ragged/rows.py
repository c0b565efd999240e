"""Functions that make ragged rows, and convert between the encodings of rows."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops.precision import convert_and_cast, to_dtype
from tensorflow.python.ragged import levels
from tensorflow.python.ragged.ragged_tensor import RaggedTensor
from tensorflow.python.ragged.row_partition import RowPartition

_RANGE_DTYPES = (dtypes.int32, dtypes.int64, dtypes.bfloat16, dtypes.float32, dtypes.float64)
_DEFAULT_HASH_KEY = 0xDECAFCAFFE


def range(
    starts: Any,
    limits: Any = None,
    deltas: Any = 1,
    dtype: Any = None,
    name: str | None = None,
    row_splits_dtype: Any = dtypes.int64,
) -> RaggedTensor:
    """Row i counts from `starts[i]` to `limits[i]` by `deltas[i]`. Each may be one scalar."""
    if limits is None:
        starts, limits = 0, starts
    bounds = [convert_to_tensor(each, dtype) for each in (starts, limits, deltas)]
    if unfit := [each.dtype.name for each in bounds if each.dtype not in _RANGE_DTYPES]:
        raise TypeError(f"tf.ragged.range cannot count in {unfit[0]}.")
    widest = max((each.dtype for each in bounds), key=_RANGE_DTYPES.index)
    bounds = [to_dtype(each, widest) for each in bounds]
    splits, values = raw.RaggedRange(*bounds, Tsplits=row_splits_dtype, name=name)
    return RaggedTensor.from_row_splits(values, splits, validate=False)


def row_splits_to_segment_ids(splits: Any, name: str | None = None, out_type: Any = None) -> Tensor:
    """Returns the row of each value, given where the rows begin and end."""
    partition = RowPartition.from_row_splits(splits, validate=False)
    if partition.row_splits().shape[0] == 0:
        raise ValueError("Invalid row_splits: []")
    return to_dtype(partition.value_rowids(), out_type or partition.dtype)


def segment_ids_to_row_splits(
    segment_ids: Any, num_segments: Any = None, out_type: Any = None, name: str | None = None
) -> Tensor:
    """Returns where the rows begin and end, given the sorted row of each value."""
    given = [each.dtype for each in (segment_ids, num_segments) if isinstance(each, Tensor)]
    dtype = out_type or (given[0] if given else dtypes.int64)
    ids = convert_and_cast(segment_ids, dtypes.int64)
    if num_segments is not None:
        num_segments = to_dtype(convert_to_tensor(num_segments), dtypes.int64)
    return to_dtype(RowPartition.from_value_rowids(ids, num_segments).row_splits(), dtype)


def ragged_fill_empty_rows(
    value_rowids: Any, values: Any, nrows: Any, default_value: Any, name: str | None = None
) -> Any:
    """Puts `default_value` into each empty row.

    Returns the new row ids and values, which rows were empty, and where each old value went.
    """
    return raw.RaggedFillEmptyRows(value_rowids, values, nrows, default_value, name=name)


def ragged_fill_empty_rows_grad(
    reverse_index_map: Any, grad_values: Any, name: str | None = None
) -> Any:
    """The gradients of `ragged_fill_empty_rows` for its values and for its default value."""
    return raw.RaggedFillEmptyRowsGrad(reverse_index_map, grad_values, name=name)


def _features(values: Tensor) -> Tensor:
    if values.dtype != dtypes.string and not values.dtype.is_integer:
        raise ValueError(f"Only strings and integers can be crossed, not {values.dtype.name}.")
    return values if values.dtype == dtypes.string else to_dtype(values, dtypes.int64)


def _cross(inputs: Any, hashed: bool, num_buckets: int, hash_key: int, name: Any) -> RaggedTensor:
    from tensorflow.python.sparse.sparse_tensor import SparseTensor

    if not isinstance(inputs, (list, tuple)):
        raise TypeError(f"The inputs must be a list, but are {inputs!r}.")
    if not inputs:
        raise ValueError("There must be at least one input to cross.")
    inputs = [x if isinstance(x, SparseTensor) else levels.convert(x) for x in inputs]
    if any(x.shape.rank not in (None, 2) for x in inputs):
        raise ValueError(f"Only matrices can be crossed, not {[x.shape for x in inputs]}.")
    order = "".join(
        "R" if isinstance(x, RaggedTensor) else "S" if isinstance(x, SparseTensor) else "D"
        for x in inputs
    )
    ragged, sparse, dense = ([x for x, of in zip(inputs, order) if of == kind] for kind in "RSD")
    is_narrow = ragged and all(x.row_splits.dtype == dtypes.int32 for x in ragged)
    values, splits = raw.RaggedCross(
        [_features(x.values) for x in ragged],
        [x.row_splits for x in ragged],
        [x.indices for x in sparse],
        [_features(x.values) for x in sparse],
        [x.dense_shape for x in sparse],
        [_features(x) for x in dense],
        input_order=order,
        hashed_output=hashed,
        num_buckets=num_buckets,
        hash_key=hash_key - 2**64 if hash_key >= 2**63 else hash_key,
        out_values_type=dtypes.int64 if hashed else dtypes.string,
        out_row_splits_type=dtypes.int32 if is_narrow else dtypes.int64,
        name=name,
    )
    return RaggedTensor.from_row_splits(values, splits, validate=False)


def cross(inputs: Any, name: str | None = None) -> RaggedTensor:
    """Joins with "_X_" every combination of one feature from each matrix's row."""
    return _cross(inputs, False, 0, 0, name)


def cross_hashed(
    inputs: Any, num_buckets: int = 0, hash_key: int | None = None, name: str | None = None
) -> RaggedTensor:
    """Like `cross`, but gives each combination's hash, modulo `num_buckets` unless that is 0."""
    key = _DEFAULT_HASH_KEY if hash_key is None else hash_key
    return _cross(inputs, True, num_buckets or 0, key, name)
