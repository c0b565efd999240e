"""Freezing a function: making constants of its variables."""

from __future__ import annotations

from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.graph.func_graph import view_of
from tensorflow.python.graph.wrapped_function import WrappedFunction


def convert_variables_to_constants_v2(
    func: Any, lower_control_flow: bool = True, aggressive_inlining: bool = False
) -> WrappedFunction:
    """Returns a function like the concrete function `func` whose graph holds all its values.

    It takes and returns flat tensors. Calls are always inlined and control flow stays functional,
    which computes the same whatever the two options say.
    """
    captured = func.captured_inputs
    with _core.TraceScope(None):
        tracer = _core.Tracer(func.graph.name)
    graph = view_of(tracer.graph, tracer)
    with graph.as_default():
        arguments = func.inputs[: len(func.inputs) - len(captured)]
        inputs = [tracer.add_input(x.dtype, x.shape, x.op.name, x) for x in arguments]
        names = [graph.unique_name("Identity") for _ in func.outputs]
        results = _core.add_frozen(func._function, inputs + captured)
        graph.outputs = [raw.Identity(x, name=f"{name}/") for x, name in zip(results, names)]
    return WrappedFunction(graph, inputs, graph.outputs, graph.name)


def convert_variables_to_constants_v2_as_graph(
    func: Any, lower_control_flow: bool = True, aggressive_inlining: bool = False
) -> tuple[WrappedFunction, Any]:
    """Returns the result of `convert_variables_to_constants_v2`, and its `GraphDef`."""
    frozen = convert_variables_to_constants_v2(func, lower_control_flow, aggressive_inlining)
    return frozen, frozen.graph.as_graph_def()
