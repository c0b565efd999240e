"""Top-level names for tensors as protocol buffers."""

from tensorflow.python.serialization.tensor_proto import make_ndarray as make_ndarray
from tensorflow.python.serialization.tensor_proto import make_tensor_proto as make_tensor_proto
