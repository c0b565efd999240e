"""What TensorFlow offers to Keras and other libraries, but not to programs."""

from tensorflow.__internal__ import distribute as distribute
from tensorflow.__internal__ import smart_cond as smart_cond
from tensorflow.__internal__ import tf2 as tf2
from tensorflow.__internal__ import tracking as tracking
from tensorflow.__internal__ import types as types
from tensorflow.python.eager import context as eager_context  # noqa: F401
from tensorflow.python.framework.composite_tensor import CompositeTensor as CompositeTensor
from tensorflow.python.framework.tensor import EagerTensor as EagerTensor
from tensorflow.python.interoperability.internals import FuncGraph as FuncGraph
