"""The graph that TensorFlow 1 code builds when it names none."""

from __future__ import annotations

import threading
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.framework.tracers import enclosing_tracers
from tensorflow.python.graph.func_graph import view_of
from tensorflow.python.graph.graph import Graph

_process_graph: Graph | None = None


class _Thread(threading.local):
    # While eager execution is disabled, the open block that sends ops to the process's graph.
    block: Any = None


_thread = _Thread()


def process_graph() -> Graph:
    """Returns the graph that is the default outside any `as_default` block."""
    global _process_graph
    if _process_graph is None:
        _process_graph = Graph()
    return _process_graph


def get_default_graph() -> Graph:
    """Returns the graph that this thread is building, or else the process's own."""
    tracer = _core.current_tracer()
    return process_graph() if tracer is None else view_of(tracer.graph, tracer)


def _require_outermost(what: str) -> None:
    expected = [] if _thread.block is None else [process_graph()._tracer]
    if list(enclosing_tracers()) != expected:
        raise AssertionError(f"Do not call {what} inside a function or an `as_default` block.")


def disable_eager_execution() -> None:
    """From now on, this thread's ops are added to the default graph rather than run."""
    if _thread.block is None:
        _require_outermost("disable_eager_execution")
        _thread.block = _core.TraceScope(process_graph()._tracer)
        _thread.block.__enter__()


def enable_eager_execution(
    config: Any = None, device_policy: Any = None, execution_mode: Any = None
) -> None:
    """Undoes `disable_eager_execution`."""
    if any(option is not None for option in (config, device_policy, execution_mode)):
        raise ValueError("enable_eager_execution supports no options. Use tf.config.")
    if _thread.block is not None:
        _require_outermost("enable_eager_execution")
        _thread.block.__exit__()
        _thread.block = None


def reset_default_graph() -> None:
    """Replaces the process's default graph with an empty one."""
    global _process_graph
    _require_outermost("reset_default_graph")
    was_disabled = _thread.block is not None
    enable_eager_execution()
    _process_graph = None
    if was_disabled:
        disable_eager_execution()


def placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> Tensor:
    """Returns a tensor that must be fed whenever it is needed."""
    if _core.executing_eagerly():
        raise RuntimeError("tf.placeholder() is not compatible with eager execution.")
    return raw.Placeholder(dtype, shape, name=name)


def placeholder_with_default(input: TensorLike, shape: Any, name: str | None = None) -> Tensor:
    """Returns a tensor that is `input` unless it is fed."""
    return raw.PlaceholderWithDefault(input, shape, name=name)


def add_to_collection(name: Any, value: Any) -> None:
    """Appends `value` to a collection of the default graph."""
    get_default_graph().add_to_collection(name, value)


def add_to_collections(names: Any, value: Any) -> None:
    """Appends `value` to several collections of the default graph."""
    get_default_graph().add_to_collections(names, value)


def get_collection(key: Any, scope: str | None = None) -> list[Any]:
    """Returns a copy of a collection of the default graph."""
    return get_default_graph().get_collection(key, scope)


def get_collection_ref(key: Any) -> list[Any]:
    """Returns a collection of the default graph itself."""
    return get_default_graph().get_collection_ref(key)
