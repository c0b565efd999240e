"""Sparse tensors."""

from tensorflow.python.sparse.sparse_tensor import SparseTensor as SparseTensor
