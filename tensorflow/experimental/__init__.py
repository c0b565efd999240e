"""Features whose names may change."""

import importlib as _importlib
import types as _types

from tensorflow.experimental import dlpack as dlpack
from tensorflow.python.data.optional import Optional as Optional
from tensorflow.python.ragged.row_partition import RowPartition as RowPartition


def __getattr__(name: str) -> _types.ModuleType:
    """Imports a large namespace on first use."""
    if name not in ("dtensor", "numpy"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _importlib.import_module(f"{__name__}.{name}")
