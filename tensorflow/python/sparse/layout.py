"""Moving, dropping and adding the entries of sparse tensors."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from tensorflow.python.debugging.assertions import assert_equal, assert_less_equal
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.graph.dependencies import control_dependencies
from tensorflow.python.ops.precision import convert_and_cast
from tensorflow.python.sparse.sparse_tensor import SparseTensor, as_sparse, from_parts, parts_of


def _with_entries(like: SparseTensor, indices: Tensor, values: Tensor) -> SparseTensor:
    return from_parts((indices, values, like.dense_shape), like.shape)


def _static_sizes(sparse: SparseTensor) -> list[Any] | None:
    return None if sparse.shape.rank is None else sparse.shape.as_list()


def reorder(sp_input: SparseTensor, name: str | None = None) -> SparseTensor:
    """Returns the same tensor with its entries in row-major order."""
    sparse = as_sparse(sp_input)
    return _with_entries(sparse, *raw.SparseReorder(*parts_of(sparse), name=name))


def _static_reshape(sparse: SparseTensor, shape: Tensor) -> list[Any] | None:
    known = get_static_value(shape, partial=True)
    if known is None or known.ndim != 1:
        return None
    wanted, total = known.tolist(), sparse.shape.num_elements()
    if total is not None and None not in wanted:
        rest = math.prod(size for size in wanted if size != -1)
        wanted = [total // rest if size == -1 and rest else size for size in wanted]
    return [None if size is None or size < 0 else size for size in wanted]


def reshape(sp_input: SparseTensor, shape: TensorLike, name: str | None = None) -> SparseTensor:
    """Gives the same elements another shape, in which one size may be -1 to take what is left."""
    sparse, wanted = as_sparse(sp_input), convert_and_cast(shape, dtypes.int64)
    known = _static_reshape(sparse, wanted)
    indices, sizes = raw.SparseReshape(sparse.indices, sparse.dense_shape, wanted, name=name)
    return from_parts((indices, sparse.values, sizes), known)


def transpose(
    sp_input: SparseTensor, perm: TensorLike | None = None, name: str | None = None
) -> SparseTensor:
    """Permutes the axes, by default into the opposite order. The entries come out ordered."""
    sparse = as_sparse(sp_input)
    indices, values, shape = parts_of(sparse)
    sizes = _static_sizes(sparse)
    if perm is None:
        perm = raw.Range(raw.Size(shape) - 1, -1, -1)
    order = convert_to_tensor(perm, dtype_hint=dtypes.int32)
    moved = SparseTensor(raw.GatherV2(indices, order, 1), values, raw.GatherV2(shape, order, 0))
    if sizes is not None and (axes := get_static_value(order)) is not None:
        moved.set_shape([sizes[axis] for axis in axes])
    return reorder(moved, name)


def expand_dims(
    sp_input: SparseTensor, axis: TensorLike | None = None, name: str | None = None
) -> SparseTensor:
    """Inserts an axis of size 1, by default at the end."""
    sparse = as_sparse(sp_input)
    indices, values, shape = parts_of(sparse)
    rank, sizes = raw.Size(shape, dtypes.int64), _static_sizes(sparse)
    place = convert_and_cast(-1 if axis is None else axis, dtypes.int64)
    place = raw.SelectV2(place < 0, place + rank + 1, place)
    # The new axis is added at the end, and then moved.
    order = raw.ConcatV2([raw.Range(0, place, 1), [rank], raw.Range(place, rank, 1)], 0)
    indices = raw.GatherV2(raw.Pad(indices, [[0, 0], [0, 1]]), order, 1, name=name)
    result = SparseTensor(indices, values, raw.GatherV2(raw.ConcatV2([shape, [1]], 0), order, 0))
    if sizes is not None and (known := get_static_value(place)) is not None:
        result.set_shape([*sizes[:known], 1, *sizes[known:]])
    return result


def _static_concat(inputs: Sequence[SparseTensor], axis: int, may_differ: bool) -> list[Any] | None:
    shapes = [_static_sizes(sparse) for sparse in inputs]
    if None in shapes:
        return None
    columns = list(zip(*shapes))
    return [
        (None if None in sizes else sum(sizes) if i == axis % len(columns) else max(sizes))
        if may_differ or i == axis % len(columns)
        else next((size for size in sizes if size is not None), None)
        for i, sizes in enumerate(columns)
    ]


def concat(
    axis: int,
    sp_inputs: Sequence[SparseTensor],
    expand_nonconcat_dims: bool = False,
    name: str | None = None,
) -> SparseTensor:
    """Joins sparse tensors along `axis`.

    Their other sizes must be equal, unless `expand_nonconcat_dims` grows them to the largest.
    """
    if not isinstance(sp_inputs, (list, tuple)):
        raise TypeError(f"`sp_inputs` must be a list of sparse tensors, but is {sp_inputs!r}.")
    inputs = [as_sparse(item) for item in sp_inputs]
    if len(inputs) == 1:
        return inputs[0]
    indices, values, shapes = map(list, zip(*map(parts_of, inputs)))
    if expand_nonconcat_dims:
        largest, rank = raw.Max(raw.Pack(shapes), 0), raw.Size(shapes[0])
        is_joined = raw.Equal(raw.Range(0, rank, 1), axis % rank)
        shapes = [raw.SelectV2(is_joined, shape, largest) for shape in shapes]
    joined = raw.SparseConcat(indices, values, shapes, axis, name=name)
    return from_parts(joined, _static_concat(inputs, int(axis), expand_nonconcat_dims))


def split(
    sp_input: SparseTensor | None = None,
    num_split: int | None = None,
    axis: TensorLike | None = None,
    name: str | None = None,
) -> list[SparseTensor]:
    """Cuts `axis` into `num_split` pieces. If they cannot be equal, the first are one longer."""
    if sp_input is None or num_split is None or axis is None:
        raise ValueError("tf.sparse.split needs `sp_input`, `num_split` and `axis`.")
    pieces = raw.SparseSplit(
        convert_and_cast(axis, dtypes.int64), *parts_of(sp_input), num_split, name=name
    )
    return [from_parts(parts) for parts in zip(*pieces)]


def slice(
    sp_input: SparseTensor, start: TensorLike, size: TensorLike, name: str | None = None
) -> SparseTensor:
    """Returns the box of `size` whose corner is `start`, cut off at the tensor's edges."""
    return from_parts(raw.SparseSlice(*parts_of(sp_input), start, size, name=name))


def retain(sp_input: SparseTensor, to_retain: TensorLike) -> SparseTensor:
    """Keeps the entries for which the bool vector `to_retain` is true."""
    sparse, keep = as_sparse(sp_input), convert_to_tensor(to_retain)
    keep.shape.with_rank(1).assert_is_compatible_with(sparse.values.shape)
    kept = raw.Reshape(raw.Where(keep), [-1])
    indices, values = (raw.GatherV2(part, kept, 0) for part in (sparse.indices, sparse.values))
    return _with_entries(sparse, indices, values)


def reset_shape(sp_input: SparseTensor, new_shape: TensorLike | None = None) -> SparseTensor:
    """Gives the same entries a shape that is no smaller, or by default the tightest one."""
    sparse = as_sparse(sp_input)
    indices, values, shape = parts_of(sparse)
    if new_shape is None:
        return SparseTensor(indices, values, raw.Maximum(raw.Max(indices, 0), -1) + 1)
    sizes = convert_and_cast(new_shape, dtypes.int64)
    sizes.shape.with_rank(1).assert_is_compatible_with(shape.shape)
    known = get_static_value(sizes)
    if known is not None and sparse.shape.is_fully_defined():
        if any(new < old for new, old in zip(known, sparse.shape)):
            raise ValueError(f"The new shape {known} must cover the present one, {sparse.shape}.")
        return SparseTensor(indices, values, sizes)
    checks = [assert_equal(raw.Size(shape), raw.Size(sizes)), assert_less_equal(shape, sizes)]
    with control_dependencies(checks):
        return SparseTensor(indices, values, raw.Identity(sizes))


def fill_empty_rows(
    sp_input: SparseTensor, default_value: TensorLike, name: str | None = None
) -> tuple[SparseTensor, Tensor]:
    """Puts `default_value` first in each row without entries, and says which rows those were."""
    sparse = as_sparse(sp_input)
    indices, values, was_empty, _ = raw.SparseFillEmptyRows(
        *parts_of(sparse), default_value, name=name
    )
    return _with_entries(sparse, indices, values), was_empty


def mask(a: IndexedSlices, mask_indices: TensorLike, name: str | None = None) -> IndexedSlices:
    """Drops the rows of `IndexedSlices` whose indices are among `mask_indices`."""
    indices, kept = raw.ListDiff(a.indices, mask_indices)
    return IndexedSlices(raw.GatherV2(a.values, kept, 0, name=name), indices, a.dense_shape)
