"""One trace of a function."""

from __future__ import annotations

import inspect
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework.errors import InvalidArgumentError
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.function import watching
from tensorflow.python.function.arguments import Arguments, Feed, leaves
from tensorflow.python.function.function_type import Callable, FunctionType, parameter_names
from tensorflow.python.function.results import Results
from tensorflow.python.function.trace_types import Literal
from tensorflow.python.structure import nest
from tensorflow.python.trackable.base import TrackableFunction
from tensorflow.python.variables.resource_variable import variables_of


@Callable.register
class ConcreteFunction(TrackableFunction):
    """A graph that can be called like the Python function that it was traced from.

    Arguments that have a default or were not tensors may be left out. The tensors may also be
    passed flat, in order or by their placeholders' names.
    """

    def __init__(
        self,
        tracer: Any,
        pattern: Arguments,
        results: Results,
        defaults: dict[str, Any] | None = None,
    ) -> None:
        self._tracer = tracer
        self._pattern = pattern
        self._results = results
        self._defaults = defaults or {}
        self._function = tracer.finish(tracer.graph.name, results.tensors)
        self._closure = _core.Closure(self._function, self.captured_inputs)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            tensors = Feed(self._pattern, self._bind(args, kwargs)).tensors
        except TypeError:
            flat = self._bind_flat(args, kwargs)
            if flat is None:
                raise
            tensors = flat
        return self._call_flat(tensors)

    def _call_flat(self, tensors: list[Tensor]) -> Any:
        if (called := watching.called) is not None and _core.executing_eagerly():
            called[id(self)] = self
        return self._results.pack(self._closure(tensors))

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
        names = self._pattern.names
        given = dict(zip(names[: self._pattern.positional], args))
        if len(given) < len(args) or given.keys() & kwargs or kwargs.keys() - names:
            raise TypeError(
                f"{self._tracer.graph.name} takes the arguments {names}, but got {len(args)} by "
                f"position and the keywords {sorted(kwargs)}."
            )
        given |= kwargs
        for name, expected in zip(names, self._pattern.values):
            if name not in given and not all(isinstance(x, Literal) for x in leaves(expected)):
                if name not in self._defaults:
                    raise TypeError(f"{self._tracer.graph.name} is missing the argument `{name}`.")
                given[name] = self._defaults[name]
        values = [given.get(name, expected) for name, expected in zip(names, self._pattern.values)]
        return Arguments(names, values, self._pattern.positional)

    @property
    def _arg_keywords(self) -> list[str]:
        """A name for each tensor of the arguments."""
        return [placeholder.name.removesuffix(":0") for placeholder in self._tracer.inputs]

    def _bind_flat(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Tensor] | None:
        placeholders, names = self._tracer.inputs, self._arg_keywords
        if len(args) > len(names) or kwargs.keys() != set(names[len(args) :]):
            return None
        values = [*args, *(kwargs[name] for name in names[len(args) :])]
        if not all(isinstance(value, Tensor) for value in values):
            return None
        for name, value, placeholder in zip(names, values, placeholders):
            if value.dtype != placeholder.dtype:
                message = (
                    f"`{name}` was traced as {placeholder.dtype.name}, not {value.dtype.name}."
                )
                raise InvalidArgumentError(None, None, message) from None
        specs = [TensorSpec(placeholder.shape, placeholder.dtype) for placeholder in placeholders]
        return Feed(Arguments(names, specs, 0), Arguments(names, values, 0)).tensors

    @property
    def name(self) -> bytes:
        """The name of the graph."""
        return self._function.name.encode()

    @property
    def graph(self) -> Any:
        """The FuncGraph that was traced."""
        from tensorflow.python.graph.func_graph import view_of

        graph = view_of(self._tracer.graph, self._tracer)
        graph.outputs, graph.structured_outputs = self.outputs, self.structured_outputs
        graph.structured_input_signature = self.structured_input_signature
        return graph

    @property
    def function_def(self) -> Any:
        """It as a `FunctionDef` message."""
        from tensorflow.python.graph.protos import function_def

        return function_def(self._function)

    @property
    def inference_fn(self) -> AtomicFunction:
        """The same graph without its captures."""
        return AtomicFunction(self)

    @property
    def inputs(self) -> list[Tensor]:
        """The placeholders of the arguments, and then those of the captures."""
        return self._tracer.inputs + [inner for _, inner in self._tracer.captures]

    @property
    def outputs(self) -> list[Tensor]:
        """The symbolic results, flat."""
        return list(self._results.tensors)

    @property
    def captured_inputs(self) -> list[Tensor]:
        """The tensors and handles from outside that each call passes in."""
        return [outer for outer, _ in self._tracer.captures]

    @property
    def variables(self) -> tuple[Any, ...]:
        """The variables that it uses."""
        return tuple(variables_of(self.captured_inputs))

    @property
    def trainable_variables(self) -> tuple[Any, ...]:
        """The trainable variables that it uses."""
        return tuple(variable for variable in self.variables if variable.trainable)

    @property
    def structured_input_signature(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The `args` and `kwargs` of the trace, with a named spec for each tensor."""

        def describe(name: str, leaf: Any) -> Any:
            if isinstance(leaf, TensorSpec):
                return TensorSpec.from_spec(leaf, leaf.name or name)
            return leaf.value if isinstance(leaf, Literal) else leaf

        return self._pattern.map_leaves(describe).for_call()

    @property
    def structured_outputs(self) -> Any:
        """The symbolic results, as the Python function returned them."""
        return self._results.structure

    @property
    def output_dtypes(self) -> Any:
        """The dtype of each result."""
        return nest.map_structure(lambda x: getattr(x, "dtype", None), self.structured_outputs)

    @property
    def output_shapes(self) -> Any:
        """The static shape of each result."""
        return nest.map_structure(lambda x: getattr(x, "shape", None), self.structured_outputs)

    @property
    def function_type(self) -> FunctionType:
        """The parameters, annotated with the types that they were traced for."""
        kinds, names = inspect.Parameter, parameter_names(self._pattern.names)
        parameters = [
            kinds(
                name,
                kinds.POSITIONAL_OR_KEYWORD if i < self._pattern.positional else kinds.KEYWORD_ONLY,
                annotation=value,
            )
            for i, (name, value) in enumerate(zip(names, self._pattern.values))
        ]
        output = nest.pack_sequence_as(self.structured_outputs, self._results.specs)
        return FunctionType(parameters, return_annotation=output)

    def add_to_graph(self, g: Any = None, overwrite: bool = False) -> None:
        """Needs to do nothing: a graph holds exactly the functions that its nodes call."""

    def add_gradient_functions_to_graph(self, g: Any = None) -> None:
        """Needs to do nothing: gradient functions are made when a gradient is taken."""

    def pretty_printed_signature(self, verbose: bool = True) -> str:
        """Describes the parameters and the results, and with `verbose` the captures too."""
        signature = self.function_type
        if not verbose:
            return f"{self._function.name}{signature}"
        parameters = [
            f"{p.name} ({p.kind.name}): {p.annotation!r}" for p in signature.parameters.values()
        ]
        captures = [repr(TensorSpec(x.shape, x.dtype)) for x in self.captured_inputs]
        sections = {
            "Input Parameters": parameters,
            "Output Type": [repr(signature.return_annotation)],
            "Captures": captures or ["None"],
        }
        return "\n".join("\n  ".join([f"{title}:", *lines]) for title, lines in sections.items())

    def __str__(self) -> str:
        return f"ConcreteFunction {self.pretty_printed_signature()}"

    def __repr__(self) -> str:
        return f"<ConcreteFunction {self.function_type} at {id(self):#x}>"


class AtomicFunction(Callable):
    """The graph of a concrete function, to which each call gives the captured tensors too."""

    def __init__(self, trace: ConcreteFunction) -> None:
        self._trace = trace

    @property
    def name(self) -> bytes:
        """The name of the graph."""
        return self._trace.name

    @property
    def function_type(self) -> FunctionType:
        """The parameters, annotated with the types that they were traced for."""
        return self._trace.function_type

    def call_with_captures(self, args: Any, kwargs: Any, captures: Any) -> Any:
        """Runs the graph with `captures` in place of the function's `captured_inputs`."""
        trace = self._trace
        tensors = Feed(trace._pattern, trace._bind(tuple(args), kwargs)).tensors
        return self.call_flat(*tensors, *captures)

    def call_flat(self, *args: Any) -> Any:
        """Runs the graph on the tensors of the arguments, followed by the captures."""
        trace = self._trace
        specs = [TensorSpec(x.shape, x.dtype) for x in trace.inputs]
        if len(args) != len(specs):
            raise TypeError(f"Expected inputs and captures that fit {specs}, but got {len(args)}.")
        tensors = [spec.cast(value, None) for spec, value in zip(specs, args)]
        count = len(trace._tracer.inputs)
        return trace._results.pack(_core.Closure(trace._function, tensors[count:])(tensors[:count]))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.call_with_captures(args, kwargs, [])
