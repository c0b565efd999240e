"""Conversion of Python control flow into graph control flow."""

from tensorflow.autograph import experimental as experimental
from tensorflow.python.autograph.api import to_code as to_code
from tensorflow.python.autograph.api import to_graph as to_graph
from tensorflow.python.autograph.diagnostics import set_verbosity as set_verbosity
from tensorflow.python.autograph.diagnostics import trace as trace
