"""`tf.test.assert_equal_graph_def`."""

from __future__ import annotations

import difflib
from typing import Any


def _comparable(graph_def: Any) -> str:
    from google.protobuf import text_format

    from tensorflow.core.framework.graph_pb2 import GraphDef

    if not isinstance(graph_def, GraphDef):
        raise TypeError(f"Expected a GraphDef, but got {type(graph_def).__name__}.")
    lines = []
    for original in sorted(graph_def.node, key=lambda node: node.name):
        node = type(original)()
        node.CopyFrom(original)
        node.input[:] = sorted(node.input, key=lambda name: name if name[:1] == "^" else "")
        for name in list(node.attr):
            # The name of a table differs from run to run.
            if name.startswith("_") or (name == "shared_name" and "HashTable" in node.op):
                del node.attr[name]
        lines.append(text_format.MessageToString(node, as_one_line=True))
    return "\n".join(lines)


def assert_equal_graph_def(expected: Any, actual: Any) -> None:
    """Raises `AssertionError` unless two `GraphDef`s have the same nodes, in any order.

    Versions, private attributes and the order of control inputs do not count.
    """
    first, second = _comparable(expected), _comparable(actual)
    if first != second:
        changes = difflib.unified_diff(
            first.splitlines(), second.splitlines(), "expected", "actual", lineterm="", n=0
        )
        raise AssertionError("The graphs differ:\n" + "\n".join(changes))
