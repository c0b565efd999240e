"""Selecting the parts of ragged tensors by indices, masks and partition numbers."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops import gather_ops, sort_ops
from tensorflow.python.ops.precision import to_dtype
from tensorflow.python.ragged import levels
from tensorflow.python.ragged.ragged_tensor import RaggedTensor
from tensorflow.python.ragged.row_partition import RowPartition
from tensorflow.python.ragged.sizes import check, count_to


def _item_numbers(partition: RowPartition, rows: Tensor, offsets: Tensor) -> Tensor:
    """Where among the values the items at `offsets` within `rows` are."""
    if not offsets.dtype.is_integer:
        raise TypeError(f"Indices must be integers, but have dtype {offsets.dtype.name}.")
    offsets = to_dtype(offsets, dtypes.int64)
    partition = partition.with_dtype(dtypes.int64)
    lengths = levels.take(partition.row_lengths(), rows)
    check((offsets >= 0) & (offsets < lengths), "An index is out of range for its row.")
    return levels.take(partition.row_starts(), rows) + offsets


def _gather_rows(params: Any, indices: Any) -> Any:
    if isinstance(indices, RaggedTensor):
        flat = _gather_rows(params, indices.flat_values)
        return indices.with_flat_values(flat)
    if not isinstance(params, RaggedTensor):
        return gather_ops.gather(params, indices)
    if levels.rank_of(indices) == 0:
        return levels.take(params, indices[None]).values
    partitions, flat = levels.unpack(indices, indices.ndim - 1, levels.splits_dtype(params))
    return levels.pack(partitions, levels.take(params, flat))


def gather(
    params: Any,
    indices: Any,
    validate_indices: Any = None,
    axis: Any = None,
    batch_dims: int = 0,
    name: str | None = None,
) -> Any:
    """Gathers along any axis. Along a ragged one, each row must have all the indices."""
    indices = levels.convert(indices)
    if batch_dims != indices.shape.rank:
        batch_dims = batch_dims and levels.positive_axis(
            batch_dims, indices.shape.rank, "batch_dims"
        )
    if batch_dims == 0 and (axis is None or (isinstance(axis, int) and axis == 0)):
        return _gather_rows(params, indices)
    params = levels.convert(params)
    axis = levels.positive_axis(batch_dims if axis is None else axis, params.shape.rank)
    if axis < batch_dims:
        raise ValueError(f"axis ({axis}) must be at least batch_dims ({batch_dims}).")
    dtype = levels.splits_dtype(params, indices)
    # Under one more axis, there is always a batch and always a partition to gather within.
    batch, params, indices = levels.unpack_alike(
        levels.as_one_row(params),
        levels.as_one_row(indices),
        batch_dims,
        "The batch shapes of params and indices must be the same.",
    )
    (*between, rows), values = levels.unpack(params, axis - batch_dims + 1, dtype)
    if between:
        indices = levels.take(indices, levels.spread(count_to(between[0].nrows()), between))
    inner, offsets = levels.unpack(indices, levels.rank_of(indices) - 1, dtype)
    chosen = _item_numbers(rows, levels.spread(count_to(rows.nrows()), inner), offsets)
    outer, result = [*batch, *between, *inner], levels.take(values, chosen)
    return levels.pack_densely(outer[1:], result) if outer else result[0]


def gather_nd(
    params: Any,
    indices: Any,
    batch_dims: int = 0,
    name: str | None = None,
    bad_indices_policy: str = "",
) -> Any:
    """Gathers at the coordinates along the last axis of `indices`, whose size must be known."""
    if batch_dims != 0 or bad_indices_policy not in ("", "DEFAULT", "ERROR"):
        raise ValueError(
            "With ragged tensors, gather_nd takes no batch_dims or bad_indices_policy."
        )
    params, indices = levels.convert(params), levels.convert(indices)
    rank, dtype = levels.rank_of(indices), levels.splits_dtype(params, indices)
    if rank == 0 or indices.shape[-1] is None or levels.depth_of(indices) == rank - 1 > 0:
        raise ValueError(f"The last axis of indices {indices.shape} must be dense, of known size.")
    if rank == 1:
        return gather_nd(params, indices[None])[0]
    outer, coordinates = levels.unpack(indices, rank - 2, dtype)
    width = indices.shape[-1]
    if params.shape.rank is not None and width > params.shape.rank:
        raise ValueError(f"{width} coordinates are too many for the shape {params.shape}.")
    partitions, values = levels.unpack(levels.as_one_row(params), width, dtype)
    chosen = raw.Fill(raw.Shape(coordinates)[:1], 0)
    for axis, partition in enumerate(partitions):
        chosen = _item_numbers(partition, chosen, coordinates[:, axis])
    return levels.pack(outer, levels.take(values, chosen))


def boolean_mask(data: Any, mask: Any, name: str | None = None) -> Any:
    """Drops the items at which `mask` is false from their rows, and so keeps the rank of `data`."""
    data, mask = levels.convert(data), levels.convert(mask, dtypes.bool)
    if not mask.shape.rank:
        raise ValueError("The mask must have a known rank, and cannot be a scalar.")
    message = "The shape of the mask must be a prefix of that of the data."
    partitions, values, mask = levels.unpack_alike(data, mask, mask.shape.rank - 1, message)
    kept = levels.take(values, raw.Where(mask)[:, 0])
    if not partitions:
        return kept
    splits = [each.row_splits() for each in partitions]
    kept_before = levels.of_lengths(to_dtype(mask, splits[-1].dtype)).row_splits()
    splits[-1] = levels.take(kept_before, splits[-1])
    return RaggedTensor.from_nested_row_splits(kept, splits, validate=False)


def stack_dynamic_partitions(
    data: Any, partitions: Any, num_partitions: Any, name: str | None = None
) -> RaggedTensor:
    """Row i of the result has the slices of `data` at which `partitions` is i, in their order."""
    data, ids = levels.convert(data), levels.convert(partitions, dtype_hint=dtypes.int32)
    dtype = levels.splits_dtype(data, ids)
    if isinstance(data, Tensor) and isinstance(ids, Tensor) and ids.dtype == dtypes.int32:
        dtype = dtypes.int32
    message = "The shape of partitions must be a prefix of that of the data."
    data, ids = levels.as_one_row(data), levels.as_one_row(ids)
    _, values, ids = levels.unpack_alike(data, ids, levels.rank_of(ids) - 1, message)
    ids, count = to_dtype(ids, dtype), to_dtype(levels.convert(num_partitions), dtype)
    check((ids >= 0) & (ids < count), "partitions must be in [0, num_partitions).")
    order = sort_ops.argsort(ids, stable=True)
    rows = RowPartition.from_value_rowids(levels.take(ids, order), count, validate=False)
    return levels.pack([rows], levels.take(values, order))


def dynamic_partition(
    data: Any, partitions: Any, num_partitions: int, name: str | None = None
) -> list[Any]:
    """The rows of `stack_dynamic_partitions`."""
    if not isinstance(num_partitions, int) or num_partitions < 0:
        raise TypeError(f"num_partitions must be an int, at least 0, but is {num_partitions!r}.")
    stacked = stack_dynamic_partitions(data, partitions, num_partitions)
    return [stacked[i] for i in range(num_partitions)]
