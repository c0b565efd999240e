"""Top-level names for sparse tensors."""

from tensorflow.python.sparse.sets import edit_distance as edit_distance
from tensorflow.python.sparse.sparse_tensor import SparseTensor as SparseTensor
from tensorflow.python.sparse.sparse_tensor import SparseTensorSpec as SparseTensorSpec
