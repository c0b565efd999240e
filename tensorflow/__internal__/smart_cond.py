"""Branching on conditions that may be known while tracing."""

from tensorflow.python.interoperability.internals import smart_cond as smart_cond
from tensorflow.python.interoperability.internals import (
    smart_constant_value as smart_constant_value,
)
