"""The graph of a function, a branch or a loop body, and finding the Graph of a native graph."""

from __future__ import annotations

from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tracers import TOP_LEVEL, enclosing_tracer_of
from tensorflow.python.graph.collections import GraphKeys
from tensorflow.python.graph.graph import Graph
from tensorflow.python.graph.operation import graph_views
from tensorflow.python.variables.resource_variable import variables_of


class FuncGraph(Graph):
    """The graph of a function. Its results are known once it has been traced."""

    def __init__(self, tracer: Any) -> None:
        self._attach(tracer)
        self.outputs: list[Tensor] = []
        self.structured_outputs: Any = None
        self.structured_input_signature: Any = None

    @property
    def name(self) -> str:
        """The function's name."""
        return self._native.name

    @property
    def outer_graph(self) -> Graph:
        """The graph in which the function was traced, or else the default one."""
        from tensorflow.python.graph.default_graph import process_graph

        parent = self._tracer.parent
        return process_graph() if parent is None else view_of(parent.graph, parent)

    @property
    def inputs(self) -> list[Tensor]:
        """The placeholders of the arguments, and then those of the captures."""
        return self._tracer.inputs + self.internal_captures

    @property
    def captures(self) -> list[tuple[Tensor, Tensor]]:
        """Each tensor that it uses from outside, with the placeholder that stands for it."""
        return self._tracer.captures

    @property
    def external_captures(self) -> list[Tensor]:
        """The tensors that it uses from outside."""
        return [outer for outer, _ in self.captures]

    @property
    def internal_captures(self) -> list[Tensor]:
        """The placeholders that stand for those."""
        return [inner for _, inner in self.captures]

    def capture(self, tensor: Tensor) -> Tensor:
        """Returns what stands for an outer tensor in this graph."""
        return self._tracer.capture(tensor)

    @property
    def variables(self) -> tuple[Any, ...]:
        """The variables that it uses or has made."""
        made = self.get_collection(GraphKeys.GLOBAL_VARIABLES)
        return tuple({id(v): v for v in made + variables_of(self.external_captures)}.values())

    @property
    def trainable_variables(self) -> tuple[Any, ...]:
        """The trainable ones among those."""
        return tuple(variable for variable in self.variables if variable.trainable)


def view_of(native_graph: Any, tracer: Any = None) -> Any:
    """Returns the Graph of a native graph. `tracer` is the one that built it, if that is known."""
    view = graph_views.get(native_graph)
    if view is None:
        tracer = tracer or enclosing_tracer_of(native_graph) or _core.tracer_of(native_graph)
        if native_graph.name == TOP_LEVEL:
            view = Graph.__new__(Graph)
            view._attach(tracer)
        else:
            view = tracer.view = FuncGraph(tracer)
    elif tracer is not None and view._tracer is not tracer:
        view._tracer, tracer.view = tracer, view
    return view
