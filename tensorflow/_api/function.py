"""Top-level names for tracing."""

from tensorflow.python.function.function import function as function
from tensorflow.python.function.trace_state import init_scope as init_scope
from tensorflow.python.function.trace_state import inside_function as inside_function
