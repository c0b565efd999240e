"""Finding the tensors and operations of a graph, by name or through what stands for them."""

from __future__ import annotations

from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework.symbolic_tensor import SymbolicTensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.graph.operation import Operation, operation_at


def checked_name(name: Any) -> str:
    """Returns `name`, or raises a TypeError unless it is text."""
    if not isinstance(name, str):
        raise TypeError(f"Names are strings, not {type(name).__name__}.")
    return name


def _named(native_graph: Any, name: str) -> Any:
    node_name, colon, number = name.partition(":")
    if colon and not number.isdecimal():
        raise ValueError(f"The name {name!r} must have the form '<op_name>:<output_index>'.")
    index = _core.find_node(native_graph, node_name)
    if index < 0:
        raise KeyError(f"The operation {node_name!r} does not exist in the graph.")
    operation = operation_at(native_graph, index)
    if colon and int(number) >= len(operation.outputs):
        raise KeyError(
            f"The tensor {name!r} does not exist: the operation has "
            f"{len(operation.outputs)} outputs."
        )
    return operation.outputs[int(number)] if colon else operation


def find_element(graph: Any, obj: Any, allow_tensor: bool, allow_operation: bool) -> Any:
    """Returns the tensor or operation of `graph` that `obj` is, names or stands for."""
    kinds = {"Tensor": allow_tensor, "Operation": allow_operation}
    wanted = " or ".join(kind for kind, is_allowed in kinds.items() if is_allowed)
    if not wanted:
        raise ValueError("allow_tensor and allow_operation can't both be False.")
    if isinstance(obj, (str, bytes)):
        name = obj.decode() if isinstance(obj, bytes) else obj
        if not (allow_tensor if ":" in name else allow_operation):
            raise ValueError(
                f"The name {name!r} is not that of a {wanted}. An operation is named as "
                "'add', and its outputs as 'add:0'."
            )
        return _named(graph._native, name)
    if hasattr(obj, "_as_graph_element"):
        obj = obj._as_graph_element()
    if not (allow_tensor if isinstance(obj, Tensor) else isinstance(obj, Operation)) or (
        isinstance(obj, Operation) and not allow_operation
    ):
        raise TypeError(f"Can not convert a {type(obj).__name__} into a {wanted}.")
    if not isinstance(obj, (SymbolicTensor, Operation)) or obj.graph is not graph:
        raise ValueError(f"{obj!r} is not an element of this graph.")
    return obj
