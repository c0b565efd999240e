"""`tf.function`. A repeated call is served natively, and the others come through here."""

from __future__ import annotations

import contextlib
import copy
import functools
import threading
import types
import weakref
from collections.abc import Callable
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.debugging.logs import get_logger
from tensorflow.python.debugging.tracebacks import filter_traceback
from tensorflow.python.distribute import scopes
from tensorflow.python.framework.per_process import per_process
from tensorflow.python.framework.trace_state import Trace
from tensorflow.python.framework.type_spec import TypeSpec
from tensorflow.python.function.arguments import Arguments, CallType, Feed, leaves
from tensorflow.python.function.bound_function import BoundFunction
from tensorflow.python.function.concrete_function import ConcreteFunction
from tensorflow.python.function.function_type import Callable as GraphCallable
from tensorflow.python.function.function_type import FunctionType
from tensorflow.python.function.parameters import Parameters, check_input_signature
from tensorflow.python.function.results import Results
from tensorflow.python.function.shortcuts import add_shortcut
from tensorflow.python.function.trace_cache import TraceCache
from tensorflow.python.function.trace_types import Literal, placeholder_for
from tensorflow.python.trackable.base import SaveType, TrackableFunction


@GraphCallable.register
class Function(_core.Dispatcher, TrackableFunction):
    """A Python function that is traced into a graph for each kind of arguments that it gets."""

    def __init__(
        self,
        python_function: Callable[..., Any],
        input_signature: Any = None,
        autograph: bool = True,
        jit_compile: bool | None = None,
        reduce_retracing: bool = False,
        autograph_options: Any = None,
        attributes: dict[str, Any] | None = None,
    ) -> None:
        if not callable(python_function):
            raise TypeError(f"{python_function!r} is not a callable object.")
        if input_signature is not None:
            check_input_signature(python_function, input_signature)
        functools.update_wrapper(self, python_function, updated=())
        # A module's public attributes, such as its variables, stay within reach.
        for key, value in getattr(python_function, "__dict__", {}).items():
            if not key.startswith("_") and not hasattr(type(self), key):
                setattr(self, key, value)
        name = getattr(python_function, "__name__", type(python_function).__name__)
        self._name = name.strip("<>")
        self._python_function = python_function
        self._input_signature = None if input_signature is None else tuple(input_signature)
        self._autograph, self._autograph_options = autograph, autograph_options
        self._jit_compile, self._reduce_retracing = jit_compile, reduce_retracing
        self._attributes = attributes or {}
        # For a method: the object that this copy belongs to.
        self._instance: weakref.ref[Any] | None = None
        self._cache = TraceCache()
        self._shortcuts: dict[bytes, Any] = {}
        self._of_instances: dict[int, Function] = {}
        self._known_parameters: Parameters | None = None
        self._tracing_count = 0
        self._variables_are_inputs = True
        self._lock = per_process(threading.RLock)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has the same settings, and none of the traces."""
        options = (self._autograph, self._jit_compile, self._reduce_retracing)
        extras = (self._autograph_options, self._attributes)
        return Function, (self._python_function, self._input_signature, *options, *extras)

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self
        key = id(instance)
        method = self._of_instances.get(key)
        if method is None:
            methods = self._of_instances
            try:
                reference = weakref.ref(instance, lambda _: methods.pop(key, None))
            except TypeError:
                return types.MethodType(self, instance)
            method = copy.copy(self)
            method._instance = reference
            method = methods.setdefault(key, method)
        bound = BoundFunction(method)
        vars(bound).update(__self__=instance, __doc__=self.__doc__, __module__=self.__module__)
        return bound

    @property
    def python_function(self) -> Callable[..., Any]:
        """The function that is traced."""
        if self._instance is None:
            return self._python_function
        return types.MethodType(self._python_function, self._instance())

    @property
    def name(self) -> str:
        """The name of its graphs."""
        return self._name

    @property
    def input_signature(self) -> Any:
        """The specs that the leading arguments must fit, or None."""
        return self._input_signature

    @property
    def function_type(self) -> FunctionType:
        """The parameters, annotated with the specs of the input signature."""
        specs = iter(self._input_signature or ())
        return FunctionType(
            [
                parameter.replace(annotation=next(specs, parameter.empty))
                for parameter in self._parameters.signature.parameters.values()
            ]
        )

    def get_concrete_function(self, *args: Any, **kwargs: Any) -> ConcreteFunction:
        """Returns the trace for these arguments, in which specs may stand for tensors."""
        if self._input_signature and not args and not kwargs:
            args = self._input_signature
        arguments = self._parameters.with_specs(self._parameters.bind(args, kwargs), check=True)
        return self._find_or_trace(arguments, None, exactly=True)

    def experimental_get_plan(self, *args: Any, **kwargs: Any) -> str:
        """Describes the steps that a call with these arguments runs, after compiling."""
        arguments = self._parameters.bind(args, kwargs)
        if any(isinstance(leaf, TypeSpec) for leaf in leaves(arguments.values)):
            return _core.describe_plan(self.get_concrete_function(*args, **kwargs)._function, [])
        trace = self._find_or_trace(self._parameters.with_specs(arguments), arguments)
        shapes = [tensor.shape for tensor in Feed(trace._pattern, arguments).tensors]
        return _core.describe_plan(trace._function, shapes)

    def experimental_get_compiler_ir(self, *args: Any, **kwargs: Any) -> Callable[..., str]:
        """Returns a function of a stage. There is no XLA, so the only stage is "plan"."""
        if not self._jit_compile:
            raise ValueError(
                "Compiler IR is only for functions with jit_compile=True. "
                "`experimental_get_plan` describes any function."
            )
        plan = self.experimental_get_plan(*args, **kwargs)

        def describe(stage: str = "hlo", device_name: Any = None, platform_name: Any = None) -> str:
            if stage != "plan" or device_name is not None or platform_name is not None:
                raise NotImplementedError(
                    "Rillflow does not compile with XLA, so it has no HLO, and no IR for a given "
                    "device or platform. Use stage='plan' alone, or `experimental_get_plan`."
                )
            return plan

        return describe

    def experimental_get_tracing_count(self) -> int:
        """Returns how many times the Python function has been traced."""
        return self._tracing_count

    def pretty_printed_concrete_signatures(self, verbose: bool = True) -> str:
        """Describes each trace."""
        separator = "\n\n" if verbose else "\n"
        return separator.join(trace.pretty_printed_signature(verbose) for trace in self._cache)

    def _decorate(self, decorator: Callable[..., Any]) -> None:
        """Wraps the Python function, as Sonnet does to put a module's methods in its name scope."""
        if any(self._cache) or self._of_instances:
            raise ValueError(f"`{self._name}` cannot be decorated, since it has been traced.")
        self._python_function, self._known_parameters = decorator(self._python_function), None

    def _list_all_concrete_functions(self) -> list[ConcreteFunction]:
        if self._input_signature is not None:
            self.get_concrete_function()
        if not scopes.is_exporting():
            return list(self._cache)
        return list({id(trace): trace for trace in map(self._for_export, self._cache)}.values())

    def _for_export(self, trace: ConcreteFunction) -> ConcreteFunction:
        """A saved model has one copy of each variable, so a trace that may use others is redone."""
        if not any(hasattr(variable, "_distribute_strategy") for variable in trace.variables):
            return trace
        args, kwargs = trace.structured_input_signature
        return self.get_concrete_function(*args, **kwargs)

    def _trackable_children(
        self, save_type: str = SaveType.CHECKPOINT, cache: Any = None, **kwargs: Any
    ) -> dict[str, Any]:
        traces = [] if save_type == SaveType.CHECKPOINT else self._list_all_concrete_functions()
        return {f"trace_{number}": trace for number, trace in enumerate(traces)}

    @property
    def _parameters(self) -> Parameters:
        if self._known_parameters is None:
            self._known_parameters = Parameters(
                self._name, self.python_function, self._input_signature
            )
        return self._known_parameters

    def _call_slowly(self, args: tuple[Any, ...], kwargs: dict[str, Any], summary: Any) -> Any:
        if _core.functions_run_eagerly():
            return self.python_function(*args, **kwargs)
        arguments = self._parameters.bind(args, kwargs)
        try:
            trace = self._find_or_trace(self._parameters.with_specs(arguments), arguments)
        except Exception as error:
            filter_traceback(error)
            raise
        feed = Feed(trace._pattern, arguments)
        # An enclosing function may be traced again with other variables, which must be checked.
        if summary is not None and not (_core.current_tracer() and arguments.variable_handles()):
            add_shortcut(self, trace, feed, *summary)
        return trace._call_flat(feed.tensors)

    def _find_or_trace(
        self, arguments: Arguments, actual: Arguments | None, exactly: bool = False
    ) -> ConcreteFunction:
        """`actual` has the values of the call that wants the trace, if there is one."""
        has_specs = actual is None or self._input_signature is not None
        cache, shortcuts = weakref.ref(self._cache), self._shortcuts

        def on_death(reference: Any) -> None:
            shortcuts.clear()
            if (living := cache()) is not None:
                living.drop_dead()

        handles = arguments.variable_handles()

        def find(variables_are_inputs: bool) -> ConcreteFunction:
            call = CallType(arguments, has_specs, variables_are_inputs, on_death)
            return self._find_or_trace_call(call, arguments, actual, exactly)

        # Placeholders let variables share a trace. But a tape takes one that arrives twice for
        # two, and a table of slots knows no placeholder. Then the variables go in themselves.
        if not handles or not self._variables_are_inputs or len(set(handles)) < len(handles):
            return find(False)
        with contextlib.suppress(Exception):  # Any other mistake is raised again below.
            trace = find(True)
            if {outer._id for outer in trace.captured_inputs}.isdisjoint(handles):
                return trace
            with self._lock():
                self._cache.discard(trace)
        trace = find(False)
        self._variables_are_inputs = False
        shortcuts.clear()
        return trace

    def _find_or_trace_call(
        self, call: CallType, arguments: Arguments, actual: Arguments | None, exactly: bool
    ) -> ConcreteFunction:
        with self._lock():
            trace = self._cache.find(call, exactly and not self._reduce_retracing)
            if trace is not None:
                return trace
            input_types = self._cache.relaxed(call) if self._reduce_retracing else call.types
            pattern = call.pattern(arguments, input_types)
            # A function that makes variables is traced again, without the ops that made them.
            trace, created_variables = self._trace(arguments, pattern, actual, not any(self._cache))
            if created_variables:
                trace, _ = self._trace(arguments, pattern, actual, False)
            self._cache.add(call, input_types, trace)
        if actual is not None and (warning := self._cache.retracing_warning(pattern, self._calls)):
            get_logger().warning("For `%s`, %s", self._name, warning)
        return trace

    def _trace(
        self, arguments: Arguments, pattern: Arguments, actual: Arguments | None, is_first: bool
    ) -> tuple[ConcreteFunction, bool]:
        self._tracing_count += 1
        function = self.python_function
        if self._autograph:
            from tensorflow.python.autograph.api import convert

            function = convert(function, self._autograph_options)
        inputs = None if actual is None else lambda: Feed(pattern, actual).tensors
        trace = Trace(self._name, is_first, inputs)
        with trace.active():
            expected = leaves(pattern.values)

            def symbolic(name: str, leaf: Any) -> Any:
                kind = next(expected)
                return leaf if isinstance(kind, Literal) else placeholder_for(kind, name, leaf)

            placeholders = arguments.map_leaves(symbolic)
            before = [[id(leaf) for leaf in leaves(value)] for value in placeholders.values]
            args, kwargs = placeholders.for_call()
            results = Results(function(*args, **kwargs))
            for name, value, earlier in zip(placeholders.names, placeholders.values, before):
                if [id(leaf) for leaf in leaves(value)] != earlier:
                    raise ValueError(
                        f"`{self._name}` changed its argument `{name}`, which a tf.function must "
                        "not: the caller would never see it. Change a copy, and return that."
                    )
            concrete = ConcreteFunction(trace.tracer, pattern, results, self._parameters.defaults)
        if self._attributes:
            from tensorflow.python.graph.protos import set_function_attributes

            set_function_attributes(concrete._function, self._attributes)
        return concrete, trace.created_variables


def function(
    func: Callable[..., Any] | None = None,
    input_signature: Any = None,
    autograph: bool = True,
    jit_compile: bool | None = None,
    reduce_retracing: bool = False,
    experimental_implements: Any = None,
    experimental_autograph_options: Any = None,
    experimental_attributes: dict[str, Any] | None = None,
    experimental_relax_shapes: bool | None = None,
    experimental_compile: bool | None = None,
    experimental_follow_type_hints: bool | None = None,
) -> Any:
    """Traces `func` into a graph for each kind of arguments, and runs that compiled.

    Tensors are told apart by dtype and shape, and other arguments by value. `input_signature` fixes
    the types of the leading arguments, and `reduce_retracing` generalizes shapes as they vary.
    Every function goes through the same compiler, so `jit_compile` changes nothing.
    """
    if experimental_follow_type_hints:
        raise ValueError("experimental_follow_type_hints is not supported. Use input_signature.")
    attributes = dict(experimental_attributes or {})
    if experimental_implements is not None:
        attributes["_implements"] = experimental_implements

    def decorate(python_function: Callable[..., Any]) -> Function:
        return Function(
            python_function,
            input_signature,
            autograph,
            experimental_compile if jit_compile is None else jit_compile,
            bool(reduce_retracing or experimental_relax_shapes),
            experimental_autograph_options,
            attributes,
        )

    return decorate if func is None else decorate(func)
