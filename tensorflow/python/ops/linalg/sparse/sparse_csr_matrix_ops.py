"""The steps by which Keras multiplies two sparse matrices. A "CSR matrix" is a `SparseTensor`."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import TensorLike
from tensorflow.python.sparse.products import sparse_sparse_matmul
from tensorflow.python.sparse.sparse_tensor import SparseTensor


def sparse_tensor_to_csr_sparse_matrix(
    indices: TensorLike, values: TensorLike, dense_shape: TensorLike
) -> SparseTensor:
    """Returns the matrix, or the batch of matrices, with these entries."""
    return SparseTensor(indices, values, dense_shape)


def csr_sparse_matrix_to_sparse_tensor(sparse_matrix: SparseTensor, type: Any) -> SparseTensor:
    """Returns the entries of a matrix whose dtype is `type`."""
    if sparse_matrix.dtype is not dtypes.as_dtype(type):
        raise TypeError(f"Expected a matrix of {type!r}, but got {sparse_matrix.dtype!r}.")
    return sparse_matrix


def sparse_matrix_sparse_mat_mul(a: SparseTensor, b: SparseTensor, type: Any) -> SparseTensor:
    """Multiplies two matrices whose dtype is `type`."""
    return csr_sparse_matrix_to_sparse_tensor(sparse_sparse_matmul(a, b), type)
