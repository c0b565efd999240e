"""Making sparse tensors, and turning them into dense ones or into strings."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.cast_ops import cast
from tensorflow.python.ops.fill_ops import ones, zeros
from tensorflow.python.ops.precision import convert_and_cast
from tensorflow.python.sparse.sparse_tensor import SparseTensor, as_sparse, from_parts, parts_of


def from_dense(tensor: TensorLike, name: str | None = None) -> SparseTensor:
    """Returns the elements that are not zero, False or empty strings, as a sparse tensor."""
    dense = convert_to_tensor(tensor)
    indices = raw.Where(raw.NotEqual(dense, zeros([], dense.dtype)))
    values = raw.GatherNd(dense, indices, name=name)
    return SparseTensor(indices, values, raw.Shape(dense, dtypes.int64))


def to_dense(
    sp_input: SparseTensor,
    default_value: TensorLike | None = None,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """Returns the dense tensor, with `default_value` (or zero) where there is no entry.

    `validate_indices` demands row-major order without repeats. Bounds are always checked.
    """
    sparse = as_sparse(sp_input)
    indices, values, shape = parts_of(sparse)
    default = zeros([], sparse.dtype) if default_value is None else default_value
    dense = raw.SparseToDense(indices, shape, values, default, validate_indices, name=name)
    dense.set_shape(sparse.shape)
    return dense


def to_indicator(sp_input: SparseTensor, vocab_size: TensorLike, name: str | None = None) -> Tensor:
    """Returns a bool tensor whose last axis says which ids occur along that of `sp_input`."""
    indices, ids, shape = parts_of(sp_input)
    places = raw.ConcatV2([indices[:, :-1], cast(ids, dtypes.int64)[:, None]], 1)
    size = raw.Reshape(convert_and_cast(vocab_size, dtypes.int64), [1])
    return raw.SparseToDense(
        places, raw.ConcatV2([shape[:-1], size], 0), True, False, False, name=name
    )


def eye(
    num_rows: TensorLike,
    num_columns: TensorLike | None = None,
    dtype: DType = dtypes.float32,
    name: str | None = None,
) -> SparseTensor:
    """Returns a sparse matrix with ones on its diagonal. It is square by default."""
    rows, columns = (
        convert_and_cast(size, dtypes.int64)
        for size in (num_rows, num_rows if num_columns is None else num_columns)
    )
    length = raw.Minimum(rows, columns)
    diagonal = raw.Range(0, length, 1)
    indices = raw.Pack([diagonal, diagonal], axis=1)
    return SparseTensor(indices, ones([length], dtype, name), raw.Pack([rows, columns]))


def serialize_sparse(
    sp_input: SparseTensor, out_type: DType = dtypes.string, name: str | None = None
) -> Tensor:
    """Returns the indices, values and shape as a vector of three strings or variants."""
    return raw.SerializeSparse(*parts_of(sp_input), out_type, name=name)


def serialize_many_sparse(
    sp_input: SparseTensor, out_type: DType = dtypes.string, name: str | None = None
) -> Tensor:
    """Serializes each slice along the first axis, which gives a matrix of three columns."""
    return raw.SerializeManySparse(*parts_of(sp_input), out_type, name=name)


def deserialize_many_sparse(
    serialized_sparse: TensorLike, dtype: Any, rank: int | None = None, name: str | None = None
) -> SparseTensor:
    """Stacks the sparse tensors in the rows of a matrix, in a shape that holds the largest."""
    indices, values, shape = raw.DeserializeManySparse(serialized_sparse, dtype, name=name)
    indices.set_shape([None, rank])
    shape.set_shape([rank])
    return from_parts((indices, values, shape))
