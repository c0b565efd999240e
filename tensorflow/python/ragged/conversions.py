"""Between ragged tensors and dense or sparse ones."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.ops.precision import convert_and_cast, to_dtype
from tensorflow.python.ragged import levels
from tensorflow.python.ragged.ragged_tensor import RaggedTensor
from tensorflow.python.ragged.sizes import check, count_to, leading_size


def _cut_rows(tensor: Tensor, lengths: Any, dtype: dtypes.DType) -> RaggedTensor:
    (whole,), values = levels.unpack(tensor, 1, dtype)
    lengths = convert_and_cast(lengths, dtype)
    lengths.shape.assert_is_compatible_with(tensor.shape[:1])
    lengths = raw.Maximum(raw.Minimum(lengths, whole.uniform_row_length()), 0)
    partition, kept = levels.spans(whole.row_starts(), lengths)
    return levels.pack([partition], levels.take(values, kept))


def _unpadded_lengths(tensor: Tensor, padding: Any, dtype: dtypes.DType) -> Tensor:
    padding = convert_to_tensor(padding, tensor.dtype)
    if padding.ndim is not None and tensor.ndim is not None:
        padding.shape.assert_is_compatible_with(tensor.shape[2:])
    is_value = raw.Any(raw.NotEqual(tensor, padding), raw.Range(2, raw.Rank(tensor), 1))
    ends = to_dtype(is_value, dtype) * (count_to(leading_size(tensor, dtype, 1)) + 1)
    return raw.Max(ends, 1)


def from_tensor(tensor: Any, lengths: Any, padding: Any, ragged_rank: int, dtype: Any) -> Any:
    """See `RaggedTensor.from_tensor`."""
    if lengths is not None and padding is not None:
        raise ValueError("`lengths` and `padding` cannot both be given.")
    if not isinstance(ragged_rank, int):
        raise TypeError(f"`ragged_rank` must be an int, but is {ragged_rank!r}.")
    if ragged_rank <= 0:
        raise ValueError(f"`ragged_rank` must be greater than 0, but is {ragged_rank}.")
    tensor, dtype = convert_to_tensor(tensor), dtypes.as_dtype(dtype)
    tensor.shape.with_rank_at_least(ragged_rank + 1)
    if isinstance(lengths, (list, tuple)) and lengths and convert_to_tensor(lengths[0]).ndim != 0:
        if ragged_rank not in (1, len(lengths)):
            raise ValueError(f"With {len(lengths)} levels of `lengths`, that is the ragged_rank.")
        partitions = []
        for level in lengths:
            rows = _cut_rows(tensor, level, dtype)
            partitions.append(rows._row_partition)
            tensor = rows.values
        return levels.pack(partitions, tensor)
    if lengths is None and padding is None:
        return levels.deepen(tensor, ragged_rank, dtype)
    partitions, tensor = levels.unpack(tensor, ragged_rank - 1, dtype)
    if padding is not None:
        lengths = _unpadded_lengths(tensor, padding, dtype)
    return levels.pack(partitions, _cut_rows(tensor, lengths, dtype))


def _size_argument(shape: Any, own: TensorShape) -> Any:
    """The `shape` input of RaggedTensorToTensor, where -1 stands for the bounding size."""
    if isinstance(shape, Tensor):
        return shape
    if isinstance(shape, (list, tuple)) and any(isinstance(size, Tensor) for size in shape):
        sizes = [convert_to_tensor(-1 if size is None else size) for size in shape]
        return raw.Pack([to_dtype(size, dtypes.int64) for size in sizes])
    if isinstance(shape, (list, tuple)):
        shape = [None if size == -1 else size for size in shape]
    wanted = TensorShape(shape)
    if wanted.rank is None:
        wanted = own
    elif wanted.rank == own.rank:
        wanted = TensorShape([b if a is None else a for a, b in zip(wanted, own)])
    flat = -1 if wanted.rank is None else [-1 if size is None else size for size in wanted]
    return convert_to_tensor(flat, dtypes.int64)


def to_tensor(ragged: RaggedTensor, default_value: Any, shape: Any, name: str | None) -> Tensor:
    """See `RaggedTensor.to_tensor`."""
    if default_value is None:
        default_value = {dtypes.string: "", dtypes.bool: False}.get(ragged.dtype, 0)
    return raw.RaggedTensorToTensor(
        _size_argument(shape, ragged.shape),
        ragged.flat_values,
        convert_to_tensor(default_value, ragged.dtype),
        list(ragged.nested_row_splits),
        row_partition_types=["ROW_SPLITS"] * ragged.ragged_rank,
        name=name,
    )


def to_sparse(ragged: RaggedTensor, name: str | None) -> Any:
    """See `RaggedTensor.to_sparse`."""
    from tensorflow.python.sparse.sparse_tensor import SparseTensor

    splits = list(ragged.nested_row_splits)
    return SparseTensor(*raw.RaggedTensorToSparse(splits, ragged.flat_values, name=name))


def from_sparse(sparse: Any, dtype: Any) -> RaggedTensor:
    """See `RaggedTensor.from_sparse`."""
    from tensorflow.python.sparse.sparse_tensor import SparseTensor

    if not isinstance(sparse, SparseTensor):
        raise TypeError(f"`st_input` must be a SparseTensor, but is a {type(sparse).__name__}.")
    if sparse.shape.rank not in (None, 2):
        raise ValueError(f"rank(st_input) must be 2, but its shape is {sparse.shape}.")
    check(raw.Equal(raw.Size(sparse.dense_shape), 2), "rank(st_input) must be 2.")
    rows, count = to_dtype(sparse.indices[:, 0], dtype), to_dtype(sparse.dense_shape[0], dtype)
    result = RaggedTensor.from_value_rowids(sparse.values, rows, count)
    columns = to_dtype(result._row_partition.offsets_in_rows(), dtypes.int64)
    check(raw.Equal(sparse.indices[:, 1], columns), "SparseTensor is not right-ragged.")
    return result
