"""Features whose names may change."""

import importlib as _importlib
import types as _types

from tensorflow.experimental import dlpack as dlpack
from tensorflow.experimental import extension_type as extension_type
from tensorflow.python.data.optional import Optional as Optional
from tensorflow.python.devices.execution import async_clear_error as async_clear_error
from tensorflow.python.devices.execution import async_scope as async_scope
from tensorflow.python.extension.extension_type import (
    BatchableExtensionType as BatchableExtensionType,
)
from tensorflow.python.extension.extension_type import ExtensionType as ExtensionType
from tensorflow.python.extension.handlers import dispatch_for_api as dispatch_for_api
from tensorflow.python.extension.handlers import (
    dispatch_for_binary_elementwise_apis as dispatch_for_binary_elementwise_apis,
)
from tensorflow.python.extension.handlers import (
    dispatch_for_unary_elementwise_apis as dispatch_for_unary_elementwise_apis,
)
from tensorflow.python.extension.specs import ExtensionTypeBatchEncoder as ExtensionTypeBatchEncoder
from tensorflow.python.extension.specs import ExtensionTypeSpec as ExtensionTypeSpec
from tensorflow.python.plugins.file_systems import get_filesystem_options as get_filesystem_options
from tensorflow.python.plugins.file_systems import (
    register_filesystem_plugin as register_filesystem_plugin,
)
from tensorflow.python.plugins.file_systems import set_filesystem_option as set_filesystem_option
from tensorflow.python.ragged.dynamic_shape import DynamicRaggedShape as DynamicRaggedShape
from tensorflow.python.ragged.row_partition import RowPartition as RowPartition


def __getattr__(name: str) -> _types.ModuleType:
    """Imports a large namespace on first use."""
    if name not in ("dtensor", "numpy"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _importlib.import_module(f"{__name__}.{name}")
