"""Top-level names for ragged tensors."""

from tensorflow.python.ragged.ragged_spec import RaggedTensorSpec as RaggedTensorSpec
from tensorflow.python.ragged.ragged_tensor import RaggedTensor as RaggedTensor
