"""The protocol buffer classes that `tf.compat.v1` names."""

from __future__ import annotations

import importlib
from typing import Any

_SCHEMAS = {
    "framework.attr_value": "AttrValue NameAttrList",
    "framework.graph": "GraphDef",
    "framework.node_def": "NodeDef",
    "framework.summary": "HistogramProto Summary SummaryMetadata",
    "protobuf.config": """ConfigProto GPUOptions GraphOptions OptimizerOptions RunMetadata
        RunOptions""",
    "protobuf.meta_graph": "MetaGraphDef TensorInfo",
    "util.event": "Event LogMessage SessionLog",
}


def find(name: str) -> Any:
    """Returns the class of that name, or None."""
    for schema, names in _SCHEMAS.items():
        if name in names.split():
            return getattr(importlib.import_module(f"tensorflow.core.{schema}_pb2"), name)
    return None
