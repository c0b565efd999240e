"""Graphs, functions and ops as protocol buffers."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.graph.operation import graph_views


def written_graph(writer: Any) -> Any:
    """Returns the `GraphDef` that a native writer has gathered."""
    from tensorflow.core.framework.graph_pb2 import GraphDef

    return GraphDef.FromString(writer.serialize())


def write_nodes(
    native_graph: Any, begin: int, end: int, keeps_order: bool = False, adds_shapes: bool = False
) -> Any:
    """Returns a `GraphDef` of a range of nodes."""
    writer = _core.GraphWriter(adds_shapes=bool(adds_shapes))
    writer.add_nodes(native_graph, begin, end, keeps_order)
    graph_def = written_graph(writer)
    if view := graph_views.get(native_graph):
        view._annotations.write(graph_def.node)
    return graph_def


def function_def(native_function: Any) -> Any:
    """Returns the `FunctionDef` of a function."""
    writer = _core.GraphWriter()
    writer.add_function(native_function)
    return written_graph(writer).library.function[-1]


def op_def(name: str) -> Any:
    """Returns the `OpDef` of an op."""
    from tensorflow.core.framework.op_def_pb2 import OpDef

    return OpDef.FromString(_core.serialize_op_def(name))


def all_nodes(graph_def: Any) -> list[Any]:
    """Returns the nodes of a `GraphDef`, and those of its functions."""
    return [*graph_def.node, *(n for f in graph_def.library.function for n in f.node_def)]


def set_function_attributes(native_function: Any, attributes: Mapping[str, Any]) -> None:
    """Gives a function the attributes to be written with it, for other tools to read."""
    from google.protobuf import text_format

    from tensorflow.core.framework.attr_value_pb2 import AttrValue, NameAttrList
    from tensorflow.core.framework.function_pb2 import FunctionDef

    proto = FunctionDef()
    for name, value in attributes.items():
        attribute = proto.attr[name]
        if name == "_implements" and isinstance(value, str):
            try:
                value = text_format.Parse(value, NameAttrList())
            except text_format.ParseError:
                value = value.encode()
        if isinstance(value, AttrValue):
            attribute.CopyFrom(value)
        elif isinstance(value, NameAttrList):
            attribute.func.CopyFrom(value)
        elif isinstance(value, (str, bytes)):
            attribute.s = value.encode() if isinstance(value, str) else value
        elif type(value) in (bool, int, float):
            setattr(attribute, type(value).__name__[0], value)
        else:
            raise ValueError(
                f"The attribute {name} must be a bool, a number, a string or an AttrValue, but is "
                f"{value!r}."
            )
    _core.set_function_attributes(native_function, proto.SerializeToString())


def write_graph(graph_or_graph_def: Any, logdir: Any, name: str, as_text: bool = True) -> str:
    """Writes a graph to the file `name` in `logdir`, as text or binary, and returns the path."""
    from google.protobuf import text_format

    from tensorflow.python.files import gfile, staging

    proto = graph_or_graph_def
    if hasattr(proto, "as_graph_def"):
        proto = proto.as_graph_def()
    gfile.makedirs(logdir)
    path = os.path.join(logdir, name)
    text = text_format.MessageToString(proto).encode() if as_text else None
    staging.write_atomically(path, text or proto.SerializeToString(deterministic=True))
    return path
