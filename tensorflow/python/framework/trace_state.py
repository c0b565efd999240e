"""The traces of `tf.function` that a thread is inside, and the variables that they make."""

from __future__ import annotations

import contextlib
import contextvars
from collections.abc import Callable, Iterator

from tensorflow.python.bindings import _core
from tensorflow.python.framework.tensor import EagerTensor, Tensor
from tensorflow.python.framework.tracers import top_level_tracer


class Trace:
    """One run of a Python function on placeholders.

    `actual_inputs` gives the tensors of the call that caused it, if one did.
    """

    def __init__(
        self,
        name: str,
        may_create_variables: bool,
        actual_inputs: Callable[[], list[Tensor]] | None,
    ) -> None:
        self.name = name
        self.tracer = _core.Tracer(name)
        self.may_create_variables = may_create_variables
        self.actual_inputs = actual_inputs
        self.created_variables = False

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        """Within the block, ops go to this trace."""
        outer = _traces.get()
        _traces.set((*outer, self))
        try:
            with _core.TraceScope(self.tracer):
                yield
        finally:
            _traces.set(outer)


_traces = contextvars.ContextVar[tuple[Trace, ...]]("traces", default=())


def inside_function() -> bool:
    """Whether a `tf.function` is being traced."""
    return bool(_traces.get()) and _core.current_tracer() is not top_level_tracer()


@contextlib.contextmanager
def init_scope() -> Iterator[None]:
    """Within the block, ops leave all functions, unrecorded: they run, or join the `tf.Graph`."""
    names, tracer = _core.name_scope(), top_level_tracer()
    with _core.TraceScope(tracer), contextlib.ExitStack() as afterwards:
        if tracer is not None:
            waited_for = _core.exchange_control_inputs(tracer, [])
            afterwards.callback(_core.exchange_control_inputs, tracer, waited_for)
        _core.set_name_scope(names)
        yield


def note_new_variable() -> None:
    """Called as a variable is made while tracing. Only a function's first trace may do that."""
    if not (traces := _traces.get()):
        return
    trace = traces[-1]
    if not trace.may_create_variables:
        raise ValueError(
            f"tf.function only supports singleton tf.Variables created on the first call, but "
            f"`{trace.name}` makes one each time that it is traced. Make the variable outside the "
            "function, or keep it and make it only if it does not exist yet."
        )
    trace.created_variables = True


def _outer_values() -> dict[int, Tensor]:
    """Returns what each placeholder of the current traces stands for, where that is known."""
    values = {}
    tracer = _core.current_tracer()
    while tracer is not None:
        values.update({inner._id: outer for outer, inner in tracer.captures})
        for trace in _traces.get():
            if trace.tracer is tracer and trace.actual_inputs is not None:
                values.update({p._id: x for p, x in zip(tracer.inputs, trace.actual_inputs())})
        tracer = tracer.parent
    return values


def evaluate_now(tensor: Tensor) -> Tensor:
    """Computes a symbolic initial value eagerly, from the part of the graph that it depends on."""
    if isinstance(tensor, EagerTensor):
        return tensor
    function, placeholders = _core.isolate(tensor)
    known = _outer_values() if placeholders else {}
    for placeholder in placeholders:
        if placeholder._id not in known:
            raise ValueError(
                f"A variable's initial value depends on `{placeholder.name}`, which has no value "
                "while tracing. Start the variable from a constant, and assign to it."
            )
    inputs = [evaluate_now(known[placeholder._id]) for placeholder in placeholders]
    with _core.TraceScope(None):
        return function.replay(inputs)[0]
