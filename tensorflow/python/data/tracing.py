"""Traces the functions that pipelines call."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.data import elements
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.trace_state import Trace

INDEX = TensorSpec([], dtypes.int64)
TRUTH = TensorSpec([], dtypes.bool)

_is_debugging = False


def enable_debug_mode() -> None:
    """Makes the datasets built from now on run their functions eagerly, one call at a time."""
    global _is_debugging
    if not _core.executing_eagerly():
        raise ValueError("Debug mode is only supported in eager mode.")
    _is_debugging = True


def is_debugging() -> bool:
    """Whether `enable_debug_mode` has been called."""
    return _is_debugging


def converted(function: Any) -> Callable[..., Any]:
    """Returns a user's function with AutoGraph applied."""
    from tensorflow.python.autograph.api import convert_callback

    if not callable(function):
        raise TypeError(f"Expected a function, but got {function!r:.200}.")
    return convert_callback(function)


def call(function: Callable[..., Any], element: Any) -> Any:
    """Calls it on an element, whose items are separate arguments if it is a plain tuple."""
    return function(*element) if type(element) is tuple else function(element)


class Traced:
    """A function of elements of `spec`, as a native function of flat tensors and its captures."""

    def __init__(self, function: Any, spec: Any, is_users: bool = True) -> None:
        self._name = "dataset_" + getattr(function, "__name__", "function").strip("<>")
        self._input_spec = spec
        prepared = converted(function) if is_users else function
        self._trace(lambda tensors: self._run(prepared, tensors))
        if _is_debugging and is_users:
            self._trace(lambda tensors: self._run_eagerly(function, tensors))

    def _run(self, function: Callable[..., Any], tensors: list[Tensor]) -> list[Tensor]:
        result = call(function, elements.decode(self._input_spec, tensors))
        try:
            result = elements.normalize(tuple(result) if isinstance(result, list) else result)
        except (TypeError, ValueError) as error:
            raise TypeError(
                f"A dataset's function must return tensors, or tuples and dicts of them, but "
                f"returned {result!r:.300}: {error}"
            ) from error
        if not hasattr(self, "spec"):
            self.spec: Any = elements.spec_of(result)
        return elements.encode(self.spec, result)

    def _run_eagerly(self, function: Callable[..., Any], tensors: list[Tensor]) -> list[Tensor]:
        from tensorflow.python.callbacks.functions import py_function

        types = elements.flat_specs(self.spec)
        return py_function(lambda *values: self._run(function, list(values)), tensors, types)

    def _trace(self, body: Callable[[list[Tensor]], list[Tensor]]) -> None:
        trace = Trace(self._name, True, None)
        tracer = trace.tracer
        with trace.active():
            specs = elements.flat_specs(self._input_spec)
            outputs = body([tracer.add_input(s.dtype, s.shape, "args") for s in specs])
            self.function = tracer.finish(self._name, outputs)
        self.captures = [outer for outer, _ in tracer.captures]

    def require(self, spec: TensorSpec, name: str) -> Traced:
        """Raises unless the function returns one tensor that fits `spec`."""
        if not isinstance(self.spec, TensorSpec) or not spec.is_compatible_with(self.spec):
            raise ValueError(
                f"`{name}` must return a scalar {spec.dtype.name} tensor, but returns {self.spec}."
            )
        return self


def trace_with_state(
    function: Any, state_spec: Any, element_spec: Any, emits: bool = False
) -> tuple[Traced, Any]:
    """Traces `function(state, element)`, relaxing the state's spec until it covers the new state.

    If it `emits`, it returns the new state and an output. This returns the final spec too.
    """
    while True:
        traced = Traced(function, (state_spec, element_spec))
        if emits and not (isinstance(traced.spec, tuple) and len(traced.spec) == 2):
            raise TypeError(
                f"`scan_func` must return the new state and an output, but returns {traced.spec}."
            )
        relaxed = elements.common_spec([state_spec, traced.spec[0] if emits else traced.spec])
        if elements.leaves(relaxed) == elements.leaves(state_spec):
            return traced, state_spec
        state_spec = relaxed
