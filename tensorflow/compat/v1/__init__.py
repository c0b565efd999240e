"""`tf.compat.v1`: the part of TensorFlow 1 that builds and runs graphs."""

from tensorflow.compat.v1 import io as io
from tensorflow.compat.v1 import logging as logging
from tensorflow.compat.v1 import nn as nn
from tensorflow.python.debugging.printing import print_and_pass as Print  # noqa: F401
from tensorflow.python.framework.dimension import Dimension as Dimension
from tensorflow.python.framework.tracers import (
    executing_eagerly_outside_functions as executing_eagerly_outside_functions,
)
from tensorflow.python.graph.collections import GraphKeys as GraphKeys
from tensorflow.python.graph.default_graph import add_to_collection as add_to_collection
from tensorflow.python.graph.default_graph import add_to_collections as add_to_collections
from tensorflow.python.graph.default_graph import disable_eager_execution as disable_eager_execution
from tensorflow.python.graph.default_graph import enable_eager_execution as enable_eager_execution
from tensorflow.python.graph.default_graph import get_collection as get_collection
from tensorflow.python.graph.default_graph import get_collection_ref as get_collection_ref
from tensorflow.python.graph.default_graph import get_default_graph as get_default_graph
from tensorflow.python.graph.default_graph import placeholder as placeholder
from tensorflow.python.graph.default_graph import (
    placeholder_with_default as placeholder_with_default,
)
from tensorflow.python.graph.default_graph import reset_default_graph as reset_default_graph
from tensorflow.python.graph.session import InteractiveSession as InteractiveSession
from tensorflow.python.graph.session import Session as Session
from tensorflow.python.graph.session import get_default_session as get_default_session
from tensorflow.python.graph.variables import global_variables as global_variables
from tensorflow.python.graph.variables import (
    global_variables_initializer as global_variables_initializer,
)
from tensorflow.python.graph.variables import local_variables as local_variables
from tensorflow.python.graph.variables import (
    local_variables_initializer as local_variables_initializer,
)
from tensorflow.python.graph.variables import trainable_variables as trainable_variables
from tensorflow.python.graph.variables import variables_initializer as variables_initializer
from tensorflow.python.graph.wrapped_function import wrap_function as wrap_function
from tensorflow.python.sparse.sparse_tensor import SparseTensorValue as SparseTensorValue
from tensorflow.python.sparse.version_one import sparse_concat as sparse_concat
from tensorflow.python.sparse.version_one import sparse_placeholder as sparse_placeholder
from tensorflow.python.version_one import messages as _messages
from tensorflow.python.version_one import names as _names
from tensorflow.python.version_one.functions import assign as assign
from tensorflow.python.version_one.functions import assign_add as assign_add
from tensorflow.python.version_one.functions import assign_sub as assign_sub
from tensorflow.python.version_one.functions import gradients as gradients
from tensorflow.python.version_one.functions import (
    is_variable_initialized as is_variable_initialized,
)
from tensorflow.python.version_one.functions import name_scope as name_scope
from tensorflow.python.version_one.functions import to_float as to_float
from tensorflow.python.version_one.functions import to_int32 as to_int32
from tensorflow.python.version_one.functions import to_int64 as to_int64
from tensorflow.python.version_one.functions import where as where


def __getattr__(name: str) -> object:
    """Finds a message class, which needs protobuf, or a name that today's API has too."""
    if name in ("saved_model", "train"):
        import importlib

        return importlib.import_module(f"{__name__}.{name}")
    return _messages.find(name) or _names.top_level(name)


# Tensors and shapes keep their behaviour, so these only switch the mode.
disable_v2_behavior = disable_eager_execution
enable_v2_behavior = enable_eager_execution
