"""Adds the ops that hold functions: If, Case and While.

What the functions use from outside becomes extra inputs, which all of them take in one order.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec

FlatFunction = Callable[[Sequence[Tensor]], list[Tensor]]


def _captures(tracers: Sequence[Any], outputs: Sequence[Sequence[Tensor]]) -> list[Tensor]:
    """Everything that any of the graphs uses or returns from outside, once."""
    for tracer, tensors in zip(tracers, outputs):
        for tensor in tensors:
            tracer.capture(tensor)
    first, *others = tracers
    for tracer in others:
        for outer, _ in tracer.captures:
            first.capture(outer)
    return [outer for outer, _ in first.captures]


def _op(name: str, functions: Sequence[Any]) -> Any:
    return getattr(raw, name if any(f.is_stateful for f in functions) else f"Stateless{name}")


def add_conditional(
    selector: Tensor,
    tracers: Sequence[Any],
    outputs: Sequence[Sequence[Tensor]],
    shapes: Sequence[Any],
) -> list[Tensor]:
    """Adds an If if `selector` is a bool, and otherwise a Case."""
    inputs = _captures(tracers, outputs)
    functions = [_core.function_of(tracer, inputs, each) for tracer, each in zip(tracers, outputs)]
    attributes = {"Tout": [tensor.dtype for tensor in outputs[0]], "output_shapes": shapes}
    if selector.dtype == dtypes.bool:
        attributes |= {"then_branch": functions[0], "else_branch": functions[1]}
        return _op("If", functions)(selector, inputs, **attributes) or []
    return _op("Case", functions)(selector, inputs, branches=functions, **attributes) or []


def add_while(
    condition: FlatFunction,
    body: FlatFunction,
    initial: Sequence[Tensor],
    specs: Sequence[TensorSpec],
    parallel_iterations: int,
) -> list[Tensor]:
    """Traces both functions on tensors of `specs`, adds the loop and returns the final values."""
    tracers = _core.Tracer("while_cond"), _core.Tracer("while_body")
    outputs = []
    for tracer, function in zip(tracers, (condition, body)):
        with _core.TraceScope(tracer):
            for tensor, spec in zip(initial, specs):
                tracer.add_input(spec.dtype, spec.shape, "loop_variable", tensor)
            outputs.append(function(tracer.inputs))
    captures = _captures(tracers, outputs)
    outputs[1] += captures
    functions = [_core.function_of(t, t.inputs + captures, o) for t, o in zip(tracers, outputs)]
    final = _op("While", functions)(
        [*initial, *captures],
        cond=functions[0],
        body=functions[1],
        output_shapes=[spec.shape for spec in specs] + [each.shape for each in captures],
        parallel_iterations=parallel_iterations,
    )
    return final[: len(initial)]
