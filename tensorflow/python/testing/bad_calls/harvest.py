"""Collects valid calls of ops by tracing the rows of the op tables and the recorded calls."""

from __future__ import annotations

import collections
import contextlib
import functools
import math
import runpy
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.python.bindings import _core
from tensorflow.python.graph.operation import NodeFacts
from tensorflow.python.testing.bad_calls.arguments import Call, Data, each_item
from tensorflow.python.testing.bad_calls.random_calls import MOST_ELEMENTS
from tensorflow.python.testing.calls import inexact_leaves, read_calls

# Takes a function that makes a tensor of an array, and returns the results to differentiate.
Program = Callable[[Callable[[Any], Any]], list[Any]]

_describe_op = functools.cache(_core.describe_op)


def _programs(root: Path) -> Iterator[Program]:
    for path in sorted(root.rglob("*_test.py")):
        if "table_test(" in path.read_text(encoding="utf-8"):
            for test in runpy.run_path(str(path)).values():
                for case in vars(test).get("cases", []) if type(test) is type(_programs) else []:
                    yield functools.partial(_run_row, case)
    for path in sorted(root.rglob("*.calls")):
        for call in read_calls(path):
            if "eager" not in call.flags and "folder" not in call.source:
                yield functools.partial(call.run, finish=inexact_leaves)


def _run_row(case: Any, supply: Callable[[Any], Any]) -> list[Any]:
    return inexact_leaves(case(*map(supply, case.arrays)))


def _traced(program: Program) -> tuple[Any, list[Any]]:
    """Returns a tracer with the program and its gradient, as far as they go, and its inputs."""
    tracer, tape, arrays = _core.Tracer("harvest"), tf.GradientTape(), []

    def supply(array: Any) -> Any:
        arrays.append(array)
        dtype = tf.string if array.dtype.kind in "OSU" else array.dtype
        symbol = tracer.add_input(tf.as_dtype(dtype), array.shape)
        tape.watch(inexact_leaves(symbol))
        return symbol

    with _core.TraceScope(tracer), contextlib.suppress(Exception):
        with tape:
            targets = program(supply)
        tape.gradient(targets, tracer.inputs[: len(arrays)])
    return tracer, list(map(tf.constant, arrays))


def _form_of(node: NodeFacts) -> tuple[Any, ...] | None:
    """What tells a call from others of its op, or None unless it is of plain, small tensors."""
    if not all(x.dtype.is_numpy_compatible for x in node.inputs):
        return None
    if any(attr["kind"] in ("func", "tensor") for attr in _describe_op(node.type)["attrs"]):
        return None
    return (repr(node.attributes), *(x.ndim for x in node.inputs))


def _call_of(node: NodeFacts, values: Iterator[Any]) -> Call:
    description = _describe_op(node.type)
    call: Call = {}
    for item in description["inputs"]:
        length = node.attributes.get(item["length_attr"], 1)
        count = len(length) if isinstance(length, list) else length
        parts = [Data.of(next(values)) for _ in range(count)]
        call[item["name"]] = parts if item["length_attr"] else parts[0]
    declared = [attr["name"] for attr in description["attrs"] if not attr["is_inferred"]]
    return call | {name: node.attributes[name] for name in declared}


def _is_small(call: Call) -> bool:
    items: list[Any] = []
    each_item(call, items.append)
    return all(math.prod(x.shape) <= MOST_ELEMENTS for x in items if type(x) is Data)


def harvest(root: Path, most_per_op: int) -> dict[str, list[Call]]:
    """Returns, by op, calls of distinct forms that the tests under `root` make."""
    found: dict[str, dict[Any, Call]] = collections.defaultdict(dict)
    for program in _programs(root):
        tracer, inputs = _traced(program)
        nodes = [NodeFacts(*_core.describe_node(tracer.graph, i)) for i in range(len(tracer.graph))]
        if any(_describe_op(node.type)["does_io"] for node in nodes):
            continue
        new = {
            (node.type, form): node
            for node in nodes
            if len(found[node.type]) < most_per_op
            and (form := _form_of(node))
            and form not in found[node.type]
        }
        if not new:
            continue
        function = tracer.finish("inputs", [x for node in new.values() for x in node.inputs])
        with contextlib.suppress(tf.errors.OpError, ValueError):  # Some calls are meant to fail.
            values = iter(function.replay(inputs + [outer for outer, _ in tracer.captures]))
            for (name, form), node in new.items():
                if _is_small(call := _call_of(node, values)):
                    found[name][form] = call
    return {name: list(calls.values()) for name, calls in found.items()}
