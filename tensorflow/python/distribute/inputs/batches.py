"""Cutting a batch into the replicas' parts, and making one without rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.data import elements
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import BatchableTypeSpec, type_spec_from_value
from tensorflow.python.ops.fill_ops import zeros


def _has_rows(spec: Any) -> bool:
    return isinstance(spec, BatchableTypeSpec) and hasattr(spec, "shape")


def _is_sparse(spec: Any) -> bool:
    return hasattr(spec.value_type, "dense_shape")


def _row_count(leaf: Any) -> Any:
    if hasattr(leaf, "nrows"):
        return leaf.nrows(dtypes.int64)
    return (leaf.dense_shape if hasattr(leaf, "dense_shape") else raw.Shape(leaf, dtypes.int64))[0]


def _rows(leaf: Any, start: Any, end: Any) -> Any:
    spec: Any = type_spec_from_value(leaf)
    if not _has_rows(spec):
        return leaf
    if not _is_sparse(spec):
        return leaf[start:end]
    from tensorflow.python.sparse.layout import slice as sparse_slice

    others = leaf.dense_shape[1:]
    first, count = (
        raw.Reshape(convert_to_tensor(x, dtypes.int64), [1]) for x in (start, end - start)
    )
    rows = sparse_slice(
        leaf, raw.ConcatV2([first, 0 * others], 0), raw.ConcatV2([count, others], 0)
    )
    rows.set_shape([None, *spec.shape[1:]] if spec.shape.rank else None)
    return rows


def static_size(spec: Any) -> int | None:
    """Returns the number of rows, if it is known. Raises if the elements are not batches."""
    shapes = [leaf.shape for leaf in elements.leaves(spec) if _has_rows(leaf)]
    if not shapes or any(shape.rank == 0 for shape in shapes):
        raise ValueError(
            f"Only batches can be split among replicas, but the elements are {spec}. Call `batch`."
        )
    sizes = {shape[0] if shape.rank else None for shape in shapes}
    return sizes.pop() if len(sizes) == 1 else None


def split(batch: Any, count: int, wanted: Sequence[int]) -> tuple[Any, ...]:
    """Returns the `wanted` ones of `count` equal parts, of which the last may be short or empty."""
    rows, least = static_size(elements.spec_of(batch)), min
    if rows is None:
        leaves = (x for x in elements.leaves(batch) if _has_rows(type_spec_from_value(x)))
        rows, least = _row_count(next(leaves)), raw.Minimum
    share = (rows + count - 1) // count
    ends = [least(share * number, rows) for number in range(count + 1)]

    def part(number: int) -> Any:
        return elements.map_leaves(lambda x: _rows(x, ends[number], ends[number + 1]), batch)

    return tuple(map(part, wanted))


def any_size(spec: Any) -> Any:
    """Returns the spec of batches like these, with any number of rows."""

    def relax(leaf: Any) -> Any:
        return leaf._unbatch()._batch(None) if _has_rows(leaf) and leaf.shape.rank else leaf

    return elements.map_leaves(relax, spec)


def _empty_leaf(spec: Any) -> Any:
    if not _has_rows(spec):
        return spec.value_type.empty(spec.element_spec) if hasattr(spec, "_element_spec") else None
    dims = [0] if spec.shape.rank is None else [size or 0 for size in spec.shape]
    dense = zeros(dims, spec.dtype)
    if isinstance(spec, TensorSpec):
        return dense
    if _is_sparse(spec):
        indices = zeros([0, len(dims)], dtypes.int64)
        return spec.value_type(indices, zeros([0], spec.dtype), dims)
    return spec.value_type.from_tensor(
        dense, ragged_rank=spec.ragged_rank, row_splits_dtype=spec.row_splits_dtype
    )


def empty(spec: Any) -> Any:
    """Returns what a replica gets when others have data and it has none."""
    return elements.map_leaves(_empty_leaf, spec)
