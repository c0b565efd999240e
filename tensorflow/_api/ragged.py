"""Top-level names for ragged tensors."""

from tensorflow.python.ragged.ragged_spec import RaggedTensorSpec as RaggedTensorSpec
from tensorflow.python.ragged.ragged_tensor import RaggedTensor as RaggedTensor
from tensorflow.python.ragged.rows import ragged_fill_empty_rows as ragged_fill_empty_rows
from tensorflow.python.ragged.rows import ragged_fill_empty_rows_grad as ragged_fill_empty_rows_grad
