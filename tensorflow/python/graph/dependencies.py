"""Making ops wait for others."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.conversion import constant, convert_to_tensor, is_tensor
from tensorflow.python.framework.name_scope import name_scope
from tensorflow.python.framework.symbolic_tensor import SymbolicTensor
from tensorflow.python.framework.tracers import enclosing_tracer_of
from tensorflow.python.graph.operation import Operation
from tensorflow.python.structure import nest


def _operations_of(item: Any) -> list[Operation]:
    """Eager values, and variables whose writes keep their order, leave nothing to wait for."""
    if hasattr(item, "_as_graph_element"):
        item = item._as_graph_element()
    if isinstance(item, Operation):
        return [item]
    if isinstance(item, SymbolicTensor):
        return [item.op]
    if isinstance(item, CompositeTensor):
        parts = nest.flatten(item, expand_composites=True)
        return [part.op for part in parts if isinstance(part, SymbolicTensor)]
    if is_tensor(item):
        return []
    raise TypeError(f"A control input must be an Operation or a Tensor, not {item!r}.")


def _index_in(tracer: Any, operation: Operation) -> int:
    """A function waits for an outer node by capturing a value that does."""
    if operation._native_graph is tracer.graph:
        return operation._index
    outer = enclosing_tracer_of(operation._native_graph)
    if outer is None:
        raise ValueError(f"{operation!r} is not an element of this graph.")
    with _core.TraceScope(outer):
        token = after([operation])
    return tracer.capture(token).op._index


@contextlib.contextmanager
def waiting_for(tracer: Any, control_inputs: Iterable[Any] | None) -> Iterator[None]:
    """Within the block, the tracer's new nodes also wait for these, or with None for nothing."""
    operations = [op for item in control_inputs or () for op in _operations_of(item)]
    added = [_index_in(tracer, operation) for operation in operations]
    outer = _core.exchange_control_inputs(tracer, [])
    if control_inputs is not None:
        _core.exchange_control_inputs(tracer, list(dict.fromkeys(outer + added)))
    try:
        yield
    finally:
        _core.exchange_control_inputs(tracer, outer)


def control_dependencies(control_inputs: Iterable[Any] | None) -> Any:
    """Returns a block whose ops run after the given operations and tensors. None clears them.

    Only a `tf.Graph` needs this: eager ops, and a function's stateful ones, run in program order.
    In eager mode, items that are callable are called.
    """
    tracer = _core.current_tracer()
    if tracer is not None:
        return waiting_for(tracer, control_inputs)
    for item in control_inputs or ():
        if callable(item):
            item()
    return contextlib.nullcontext()


def after(control_inputs: Iterable[Any]) -> Any:
    """Returns a True that is computed after these, which stands for them where a tensor must."""
    with control_dependencies(control_inputs):
        return constant(True)


def no_op(name: str | None = None) -> Any:
    """Returns an Operation that does nothing, or None in eager mode."""
    return raw.NoOp(name=name)


def group(*inputs: Any, **kwargs: Any) -> Any:
    """Returns an Operation that runs all of `inputs`, or None in eager mode. It takes `name`."""
    name = kwargs.pop("name", None)
    if kwargs:
        raise ValueError(f"Unknown keyword arguments: {', '.join(kwargs)}")
    if _core.executing_eagerly():
        return None
    with control_dependencies(nest.flatten(inputs)):
        return no_op(name or "group_deps")


def tuple_(tensors: Any, control_inputs: Any = None, name: str | None = None) -> Any:
    """Returns the tensors, each available only once all of them and `control_inputs` are."""
    if _core.executing_eagerly():
        return tensors
    with name_scope(name or "tuple"):
        kept = (type(None), Operation, CompositeTensor)
        items = [item if isinstance(item, kept) else convert_to_tensor(item) for item in tensors]
        gates = [item for item in [*items, *(control_inputs or ())] if item is not None]
        if not gates:
            raise ValueError("tf.tuple needs at least one Tensor or Operation.")

        def gated(item: Any) -> Any:
            if item is None or isinstance(item, Operation):
                return item and no_op()
            return raw.Identity(item, name="control_dependency")

        with control_dependencies([group(gates)]):
            return nest.map_structure(gated, items, expand_composites=True)
