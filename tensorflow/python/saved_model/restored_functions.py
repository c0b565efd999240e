"""The functions of a loaded model. Each trace is read from the file when it is first needed."""

from __future__ import annotations

import inspect
from functools import cached_property
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import NoneTensorSpec
from tensorflow.python.framework.type_spec import TypeSpec
from tensorflow.python.function.arguments import Arguments, Feed, leaves
from tensorflow.python.function.concrete_function import ConcreteFunction
from tensorflow.python.function.function import Function
from tensorflow.python.function.parameters import ANY_ARGUMENTS, defaults_of
from tensorflow.python.function.results import Results
from tensorflow.python.function.trace_types import Literal
from tensorflow.python.serialization import structures
from tensorflow.python.structure import nest
from tensorflow.python.trackable.asset import Asset
from tensorflow.python.trackable.resource import CapturableResource
from tensorflow.python.variables.resource_variable import is_resource_variable


def captured_tensor(obj: Any) -> Tensor | None:
    """Returns the tensor through which functions use an object, if it has one."""
    if isinstance(obj, Tensor):
        return obj
    if is_resource_variable(obj):
        return obj.handle
    if isinstance(obj, CapturableResource):
        return obj.resource_handle
    return obj.asset_path if isinstance(obj, Asset) else None


class _SavedResults(Results):
    """Results that are known by their specs."""

    def __init__(self, structure: Any) -> None:
        self.structure = structure
        self.specs = [
            leaf if isinstance(leaf, TypeSpec) else NoneTensorSpec()
            for leaf in nest.flatten(structure)
        ]


class _FinishedTracer:
    """What a tracer would tell of a function that was read rather than traced."""

    parent = None

    def __init__(self, function: Any, captured: list[Tensor]) -> None:
        placeholders = _core.function_inputs(function)
        count = len(placeholders) - len(captured)
        self.graph, self.inputs = function.graph, placeholders[:count]
        self.captures = list(zip(captured, placeholders[count:]))


class RestoredTrace(ConcreteFunction):
    """A concrete function of a loaded model. It keeps the objects that it uses alive."""

    def __init__(
        self,
        reader: Any,
        name: str,
        proto: Any,
        bound: list[Any],
        signature: inspect.Signature,
        keywords: list[str] | None = None,
    ) -> None:
        self._reader, self._name, self._proto, self._bound = reader, name, proto, bound
        self._signature, self._keywords = signature, keywords
        self._defaults = defaults_of(signature)

    @cached_property
    def _pattern(self) -> Arguments:  # type: ignore[override]
        args, kwargs = structures.decode(self._proto.canonicalized_input_signature)
        try:
            bound = self._signature.bind(*args, **kwargs)
        except TypeError:
            bound = ANY_ARGUMENTS.bind(*args, **kwargs)
        return Arguments.of(bound).map_leaves(
            lambda name, leaf: leaf if isinstance(leaf, TypeSpec) else Literal(leaf)
        )

    @cached_property
    def _results(self) -> Results:  # type: ignore[override]
        return _SavedResults(structures.decode(self._proto.output_signature))

    @cached_property
    def _function(self) -> Any:
        function = self._reader.read_function(self._name, self.captured_inputs)
        count = sum(len(spec.flatten()) for spec in self._results.specs)
        if count > len(_core.function_outputs(function)):
            raise ValueError(f"The saved function {self._name} has fewer than {count} results.")
        return function

    @cached_property
    def _closure(self) -> Any:
        return _core.Closure(self._function, self.captured_inputs)

    @cached_property
    def _tracer(self) -> Any:
        return _FinishedTracer(self._function, self.captured_inputs)

    @property
    def _arg_keywords(self) -> list[str]:
        return super()._arg_keywords if self._keywords is None else self._keywords

    @property
    def name(self) -> bytes:
        """Its name in the file."""
        return self._name.encode()

    @property
    def outputs(self) -> list[Tensor]:
        """The symbolic results, flat."""
        return _core.function_outputs(self._function)

    @property
    def captured_inputs(self) -> list[Any]:
        """The tensors and handles from outside that each call passes in."""
        return [captured_tensor(obj) for obj in self._bound]


def _matching_inputs(trace: RestoredTrace, arguments: Arguments, converts: bool) -> Any:
    try:
        feed = Feed(trace._pattern, arguments)
    except (TypeError, ValueError):
        return None
    is_exact = all(
        isinstance(source, (Tensor, CompositeTensor)) or is_resource_variable(source)
        for source in feed.sources
    )
    return feed.tensors if converts or is_exact else None


def _call_matching(traces: list[RestoredTrace], arguments: Arguments) -> Any:
    for converts in (False, True):
        for trace in traces:
            if (inputs := _matching_inputs(trace, arguments, converts)) is not None:
                return trace._call_flat(inputs)
    args, kwargs = arguments.for_call()
    options = "".join(
        f"\n  Option {number}: {trace.structured_input_signature}"
        for number, trace in enumerate(traces, 1)
    )
    raise ValueError(
        "Could not find matching concrete function in the saved model. The call has the "
        f"arguments {args} and the keywords {kwargs}, but it was traced only for these:"
        f"{options or ' zero restored functions, since it was never called before it was saved.'}"
    )


class RestoredFunction(Function):
    """A `tf.function` without its Python code. A call goes to the first saved trace that fits."""

    def __init__(
        self,
        traces: list[RestoredTrace],
        signature: Any,
        input_signature: Any,
        jit_compile: bool | None,
    ) -> None:
        def restored_function_body(*args: Any, **kwargs: Any) -> Any:
            return _call_matching(traces, Arguments.of(signature.bind(*args, **kwargs)))

        restored_function_body.__signature__ = signature  # type: ignore[attr-defined]
        if not all(isinstance(leaf, TypeSpec) for leaf in leaves(input_signature)):
            input_signature = None
        super().__init__(
            restored_function_body, input_signature, autograph=False, jit_compile=jit_compile
        )
        self.concrete_functions = traces

    def __reduce__(self) -> tuple[Any, ...]:
        signatures = self._parameters.signature, self._input_signature
        return type(self), (self.concrete_functions, *signatures, self._jit_compile)

    def _list_all_concrete_functions(self) -> list[ConcreteFunction]:
        return list(self.concrete_functions)

    def pretty_printed_concrete_signatures(self, verbose: bool = True) -> str:
        """Describes each saved trace."""
        lines = (trace.pretty_printed_signature(verbose) for trace in self.concrete_functions)
        return ("\n\n" if verbose else "\n").join(lines)
