"""TensorFlow 1 code, traced once and called as a function."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import TypeSpec
from tensorflow.python.function.arguments import Arguments
from tensorflow.python.function.concrete_function import ConcreteFunction
from tensorflow.python.function.results import Results
from tensorflow.python.function.trace_types import placeholder_for
from tensorflow.python.graph.func_graph import FuncGraph, view_of
from tensorflow.python.graph.operation import Operation
from tensorflow.python.graph.pruning import trace_part
from tensorflow.python.graph.variables import add_to_collections
from tensorflow.python.structure import nest
from tensorflow.python.variables.variable import variable_creator_scope


class WrappedFunction(ConcreteFunction):
    """The part of `graph` that computes `fetches` from `feeds`. It takes a tensor for each feed."""

    def __init__(self, graph: FuncGraph, feeds: list[Tensor], fetches: Any, name: str) -> None:
        self._source, self._feeds = graph, feeds
        flat = nest.flatten(fetches, expand_composites=True)
        self._fetches = [fetch for fetch in flat if fetch is not None]
        tracer = _core.Tracer(name)
        with _core.TraceScope(tracer):
            copies = iter(trace_part(graph, feeds, self._fetches))
            flat = [None if fetch is None else next(copies) for fetch in flat]
            results = Results(nest.pack_sequence_as(fetches, flat, expand_composites=True))
        specs = [TensorSpec(feed.shape, feed.dtype) for feed in feeds]
        names = [placeholder.op.name for placeholder in tracer.inputs]
        super().__init__(tracer, Arguments(names, specs, len(specs)), results)

    @property
    def graph(self) -> FuncGraph:
        """The whole graph, with the operations that this function does not run."""
        return self._source

    @property
    def inputs(self) -> list[Tensor]:
        """The tensors of `graph` that are fed, and then its captures."""
        return self._feeds + self._source.internal_captures

    @property
    def outputs(self) -> list[Tensor]:
        """The tensors of `graph` that are fetched."""
        return [fetch for fetch in self._fetches if isinstance(fetch, Tensor)]

    def prune(
        self, feeds: Any, fetches: Any, name: str | None = None, input_signature: Any = None
    ) -> WrappedFunction:
        """Returns the function from other tensors of the graph to other elements, or names."""
        if input_signature is not None:
            raise NotImplementedError("prune does not support `input_signature`.")
        graph = self._source
        captured = {tensor._id for tensor in graph.internal_captures}
        fed = [
            graph.as_graph_element(feed, allow_operation=False)
            for feed in nest.flatten(feeds, expand_composites=True)
        ]
        fetches = nest.map_structure(graph.as_graph_element, fetches, expand_composites=True)
        fed = [feed for feed in fed if feed._id not in captured]
        return WrappedFunction(graph, fed, fetches, name or "pruned")


def wrap_function(fn: Callable[..., Any], signature: Any, name: str | None = None) -> Any:
    """Traces `fn` once on `signature`, whose specs become placeholders, without AutoGraph.

    The variables that it makes belong to the result. As in a `tf.Graph`, an op runs only if a
    returned value depends on it.
    """
    name = f"wrapped_function_{name}" if name else "wrapped_function"
    tracer = _core.Tracer(name)
    tracer.prunes = True
    graph = view_of(tracer.graph, tracer)

    def keep(create: Callable[..., Any], **arguments: Any) -> Any:
        variable = create(**arguments)
        add_to_collections(graph, variable)
        return variable

    def argument(leaf: Any) -> Any:
        return placeholder_for(leaf, "args") if isinstance(leaf, TypeSpec) else leaf

    def result(leaf: Any) -> Any:
        if leaf is None or isinstance(leaf, Operation):
            return leaf
        return tracer.capture(_core.convert(leaf, None, None, None))

    with graph.as_default(), variable_creator_scope(keep):
        returned = fn(*nest.map_structure(argument, list(signature)))
        graph.structured_outputs = nest.map_structure(result, returned, expand_composites=True)
    function = WrappedFunction(graph, tracer.inputs, graph.structured_outputs, name)
    graph.outputs, graph.structured_input_signature = function.outputs, (tuple(signature), {})
    return function
