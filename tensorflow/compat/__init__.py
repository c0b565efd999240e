"""`tf.compat`: helpers for code that must run on several versions."""

import importlib as _importlib
import types as _types

from tensorflow.python.framework.dimension import dimension_value as dimension_value
from tensorflow.python.framework.forward_compatibility import (
    forward_compatibility_horizon as forward_compatibility_horizon,
)
from tensorflow.python.framework.forward_compatibility import (
    forward_compatible as forward_compatible,
)
from tensorflow.python.framework.tensor_shape import dimension_at_index as dimension_at_index
from tensorflow.python.framework.text import as_bytes as as_bytes
from tensorflow.python.framework.text import as_str as as_str
from tensorflow.python.framework.text import as_str_any as as_str_any
from tensorflow.python.framework.text import as_text as as_text
from tensorflow.python.framework.text import bytes_or_text_types as bytes_or_text_types
from tensorflow.python.framework.text import complex_types as complex_types
from tensorflow.python.framework.text import integral_types as integral_types
from tensorflow.python.framework.text import path_to_str as path_to_str
from tensorflow.python.framework.text import real_types as real_types


def __getattr__(name: str) -> _types.ModuleType:
    """Imports `v1` or `v2` on first use."""
    if name not in ("v1", "v2"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _importlib.import_module(f"{__name__}.{name}")
