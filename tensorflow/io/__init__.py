"""`tf.io`: reading and writing data."""

from tensorflow.python.serialization.tensor_bytes import parse_tensor as parse_tensor
from tensorflow.python.serialization.tensor_bytes import serialize_tensor as serialize_tensor
from tensorflow.python.graph.protos import write_graph as write_graph
