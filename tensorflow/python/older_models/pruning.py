"""Choosing among the nodes of a `GraphDef`, before any of them is read."""

from __future__ import annotations

import collections
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.graph.protos import all_nodes
from tensorflow.python.structure.reachability import reachable


def node_name(reference: str) -> str:
    """Returns "a" for "a", "^a" and "a:1"."""
    return reference.removeprefix("^").partition(":")[0]


def tensor_name(reference: str) -> str:
    """Returns "a:0" for "a"."""
    return reference if ":" in reference else f"{reference}:0"


def _empty_like(graph_def: Any) -> Any:
    return type(graph_def)(versions=graph_def.versions, library=graph_def.library)


def missing_ops(graph_def: Any) -> set[str]:
    """Returns the ops of the graph and of its functions that cannot be read."""
    functions = {function.signature.name for function in graph_def.library.function}
    names = sorted({node.op for node in all_nodes(graph_def)} - functions)
    with _core.TraceScope(None):
        readable = raw._IsReadableOp(convert_to_tensor(names, dtypes.string)).numpy()
    return {name for name, is_readable in zip(names, readable) if not is_readable}


def _calls(node: Any) -> list[str]:
    values = [value for name, value in node.attr.items() if not name.startswith("_")]
    return [node.op, *(f.name for value in values for f in (value.func, *value.list.func))]


def usable_part(graph_def: Any) -> Any:
    """Returns the graph without the nodes that depend on a missing op, such as an optimizer's."""
    if not (missing := missing_ops(graph_def)):
        return graph_def
    callers, consumers = collections.defaultdict(list), collections.defaultdict(list)
    for function in graph_def.library.function:
        for callee in {name for node in function.node_def for name in _calls(node)}:
            callers[callee].append(function.signature.name)
    for node in graph_def.node:
        for reference in node.input:
            consumers[node_name(reference)].append(node.name)
    missing = set(reachable(missing, callers.__getitem__))
    lacking = (node.name for node in graph_def.node if not missing.isdisjoint(_calls(node)))
    dropped = set(reachable(lacking, consumers.__getitem__))
    part = _empty_like(graph_def)
    part.node.extend(node for node in graph_def.node if node.name not in dropped)
    return part


def needed_part(
    graph_def: Any, feeds: Mapping[str, Tensor], fetches: Sequence[str]
) -> tuple[Any, dict[str, Tensor], list[str]]:
    """Returns what a session would run, given tensors for `feeds`, for tensors and operations.

    Also returns the values for the part's placeholders, and a node of it for each fetch.
    """
    nodes = {node.name: node for node in graph_def.node}
    stand_ins = {tensor_name(name): f"fed/_{number}" for number, name in enumerate(feeds)}
    stand_ins |= {f"^{node_name(fed)}:0": f"^{name}" for fed, name in stand_ins.items()}

    def redirected(references: Iterable[str]) -> list[str]:
        return [stand_ins.get(tensor_name(each), each) for each in references]

    def sources(name: str) -> list[str]:
        return [node_name(each) for each in redirected(nodes[name].input)] if name in nodes else []

    wanted = redirected(fetch if ":" in fetch else f"^{fetch}" for fetch in fetches)
    needed = set(reachable(map(node_name, wanted), sources))
    part, values = _empty_like(graph_def), {}
    for name, value in feeds.items():
        placeholder = part.node.add(name=stand_ins[tensor_name(name)], op="Placeholder")
        placeholder.attr["dtype"].type = value.dtype.as_datatype_enum
        values[f"{placeholder.name}:0"] = value
    for node in graph_def.node:
        if node.name in needed:
            part.node.append(node)
            inputs = redirected(node.input)
            # A placeholder that is replaced is never read, so nothing can wait for it.
            part.node[-1].input[:] = [each for each in inputs if not each.startswith("^fed/_")]
    names = [f"fetched/_{number}" for number in range(len(wanted))]
    for name, reference in zip(names, wanted):
        op = "NoOp" if reference.startswith("^") else "Identity"
        part.node.add(name=name, op=op, input=[reference] * (not reference.startswith("^fed/_")))
    return part, values, names
