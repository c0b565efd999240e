"""Top-level names for tracing."""

from tensorflow.python.framework.trace_state import init_scope as init_scope
from tensorflow.python.framework.trace_state import inside_function as inside_function
from tensorflow.python.function.function import function as function
