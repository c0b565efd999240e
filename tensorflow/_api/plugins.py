"""Top-level names for loading plugins."""

from tensorflow.python.plugins.op_libraries import load_library as load_library
from tensorflow.python.plugins.op_libraries import load_op_library as load_op_library
