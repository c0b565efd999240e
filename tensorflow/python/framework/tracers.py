"""Questions about the tracers that a thread is inside.

Python may set these attributes on a tracer: `seed`, `view` (its FuncGraph), and `prunes`, which
says that an op runs only if it is asked for.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from tensorflow.python.bindings import _core

# The native name of a graph that is no function's. No Python function can have it.
TOP_LEVEL = "<tf.Graph>"


def enclosing_tracers() -> Iterator[Any]:
    """Yields the current tracer, and then those around it."""
    tracer = _core.current_tracer()
    while tracer is not None:
        yield tracer
        tracer = tracer.parent


def enclosing_tracer_of(native_graph: Any) -> Any:
    """Returns the one that builds `native_graph`, or None."""
    return next((each for each in enclosing_tracers() if each.graph is native_graph), None)


def top_level_tracer() -> Any:
    """Returns that of the `tf.Graph` around all functions, or None if that place is eager."""
    return next((each for each in enclosing_tracers() if each.graph.name == TOP_LEVEL), None)


def executing_eagerly_outside_functions() -> bool:
    """Whether ops would run eagerly if no function were being traced."""
    return top_level_tracer() is None
