"""Traces a function of tensors with more or less knowledge of their shapes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tensorflow.python.bindings import _core

# From the most that a trace can know to the least.
KNOWLEDGE = ("shape", "rank", "nothing")


class Traced:
    """A traced function, with its symbolic outputs."""

    def __init__(self, tracer: Any, outputs: list[Any]) -> None:
        self.outputs = outputs
        self.function = tracer.finish("traced", outputs)
        self.captured = [outer for outer, _ in tracer.captures]

    def run(self, tensors: Sequence[Any]) -> list[Any]:
        """Returns the compiled function's results."""
        return _core.Closure(self.function, self.captured)(tensors)


def trace(function: Callable[..., list[Any]], tensors: Sequence[Any], knowledge: str) -> Traced:
    """Traces `function` on placeholders like `tensors`, of whose shapes it has this knowledge."""
    tracer = _core.Tracer("traced")
    with _core.TraceScope(tracer):
        for tensor in tensors:
            shapes = (tensor.shape, [None] * tensor.ndim, None)
            tracer.add_input(tensor.dtype, shapes[KNOWLEDGE.index(knowledge)])
        return Traced(tracer, function(*tracer.inputs))
