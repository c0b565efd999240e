"""Adding the nodes of a `GraphDef` to a graph."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Iterable, Mapping
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.framework.errors import InvalidArgumentError
from tensorflow.python.graph.default_graph import get_default_graph
from tensorflow.python.graph.operation import operation_at
from tensorflow.python.graph.protos import all_nodes, op_def

_loads = itertools.count(1)


def _release(suffix: str) -> None:
    with _core.TraceScope(None):
        raw._ReleaseSharedResources(suffix)


def new_resource_suffix(owner: Any) -> str:
    """Returns an ending for the names of tables, which then last as long as `owner` does."""
    suffix = f"_load_{next(_loads)}"
    weakref.finalize(owner, _release, suffix).atexit = False
    return suffix


def new_reader(graph_def: Any, confined_to: str | None = None, owner: Any = None) -> Any:
    """Returns a native reader, whose ops may do no I/O but read `confined_to` if that is given.

    The tables that its nodes share by name are its own, for as long as `owner` or else it lives.
    """
    suffix = f"_load_{next(_loads)}"
    reader = _core.GraphReader(graph_def.SerializeToString(), confined_to, suffix)
    weakref.finalize(reader if owner is None else owner, _release, suffix).atexit = False
    return reader


def _text(name: Any, what: str) -> str:
    if not isinstance(name, (str, bytes)):
        raise TypeError(f"{what} must be strings, but one is {name!r}.")
    return name.decode() if isinstance(name, bytes) else name


def _tensor_name(name: str) -> str:
    node, colon, index = name.partition(":")
    if colon and not index.isdecimal():
        raise ValueError(f"Cannot convert {name!r} to a tensor name.")
    return f"{node}:{int(index or 0)}"


def _element(native_graph: Any, indices: Mapping[str, int], name: str) -> Any:
    node, colon, index = name.partition(":")
    operation = operation_at(native_graph, indices[node]) if node in indices else None
    if operation and not colon:
        return operation
    if operation and index.isdecimal() and int(index) < len(operation.outputs):
        return operation.outputs[int(index)]
    raise ValueError(f"Requested return element '{name}' not found in graph def.")


def _replacements(graph_def: Any, input_map: Mapping[Any, Any]) -> dict[str, Any]:
    nodes = {node.name for node in graph_def.node}
    replacements = {}
    for key, value in input_map.items():
        name = _text(key, "The keys of input_map")
        if name.startswith("^"):
            raise NotImplementedError(f"input_map does not support the control input {name!r}.")
        if name.partition(":")[0] not in nodes:
            raise ValueError(f"The key {name!r} of `input_map` was not found in graph_def.")
        replacements[_tensor_name(name)] = _core.convert(value, None, None, None)
    return replacements


def _without_defaults(graph_def: Any, producer_op_list: Any) -> Any:
    """Drops the attributes that have their writer's defaults and that our ops lack."""
    defaults = {}
    for op in producer_op_list.op:
        known = {a.name for a in op_def(op.name).attr} if _core.find_op(op.name) else set()
        defaults[op.name] = {a.name: a.default_value for a in op.attr if a.name not in known}
    stripped = type(graph_def).FromString(graph_def.SerializeToString())
    for node in all_nodes(stripped):
        for name, default in defaults.get(node.op, {}).items():
            if name in node.attr and node.attr[name] == default:
                del node.attr[name]
    return stripped


def add_node(graph: Any, node_def: Any, inputs: list[Any]) -> Any:
    """Adds one node to `graph`, which is the default one, and returns its operation."""
    from tensorflow.core.framework.graph_pb2 import GraphDef

    graph._require_open()
    if _core.find_node(graph._native, node_def.name) >= 0:
        raise ValueError(f"Duplicate node name in graph: {node_def.name!r}")
    graph_def = GraphDef(node=[node_def])
    if any(value.HasField("func") or value.list.func for value in node_def.attr.values()):
        graph_def.library.CopyFrom(graph.as_graph_def().library)
    replacements = {f"{node_def.name}/input_{i}:0": tensor for i, tensor in enumerate(inputs)}
    graph_def.node[0].input[:] = replacements
    for name, tensor in replacements.items():
        stand_in = graph_def.node.add(name=name.removesuffix(":0"), op="Placeholder")
        stand_in.attr["dtype"].type = tensor.dtype.as_datatype_enum
    indices = _read_nodes(graph, graph_def, "", replacements, [node_def.name])
    return operation_at(graph._native, indices[node_def.name])


def _read_nodes(
    graph: Any, graph_def: Any, prefix: str, input_map: Mapping[Any, Any], targets: list[str]
) -> dict[str, int]:
    try:
        reader = new_reader(graph_def, owner=graph)
        return reader.read_nodes(prefix, _replacements(graph_def, input_map), targets)
    except (InvalidArgumentError, TypeError) as error:
        raise ValueError(getattr(error, "message", str(error))) from None


def import_graph_def(
    graph_def: Any,
    input_map: Mapping[Any, Any] | None = None,
    return_elements: Iterable[Any] | None = None,
    name: str | None = None,
    op_dict: Any = None,
    producer_op_list: Any = None,
) -> list[Any] | None:
    """Adds the nodes of a `GraphDef` to the default graph, under the scope `name` or "import".

    `input_map` replaces tensors of it, by name. Returns the operations and tensors that
    `return_elements` names. `op_dict` has no meaning, as in TensorFlow.
    """
    if getattr(getattr(graph_def, "DESCRIPTOR", None), "name", None) != "GraphDef":
        raise TypeError(f"`graph_def` must be a GraphDef, not {type(graph_def).__name__}.")
    if not isinstance(input_map or {}, Mapping):
        raise TypeError(f"Argument `input_map` must be a dictionary, but is {input_map!r}.")
    wanted = [_text(each, "return_elements") for each in return_elements or ()]
    if producer_op_list is not None:
        graph_def = _without_defaults(graph_def, producer_op_list)
    graph = get_default_graph()
    graph._require_open()
    with graph.as_default():
        prefix = _core.name_scope() if name == "" else graph.unique_name(name or "import") + "/"
        indices = _read_nodes(graph, graph_def, prefix.replace("//", "/"), input_map or {}, [])
    if return_elements is None:
        return None
    return [_element(graph._native, indices, each) for each in wanted]
