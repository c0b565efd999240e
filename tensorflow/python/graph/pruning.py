"""The part of a graph that computes some of its elements from others, as a function."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.graph.graph import Graph
from tensorflow.python.graph.operation import Operation


def trace_part(
    graph: Graph, feeds: Sequence[Tensor], fetches: Sequence[Any], own_states: Any = None
) -> list[Tensor | None]:
    """Adds what `fetches` need to the current trace, which gets an input for each feed.

    Returns the result for each tensor, and None for each operation. With `own_states`, the ops keep
    their variables and random streams there rather than share those of the graph.
    """
    tracer = _core.current_tracer()
    values = [tracer.add_input(feed.dtype, feed.shape, feed.op.name, feed) for feed in feeds]
    captures = graph._tracer.captures
    part = _core.part_of(
        graph._native,
        [*feeds, *(inner for _, inner in captures)],
        [fetch for fetch in fetches if not isinstance(fetch, Operation)],
        [fetch._index for fetch in fetches if isinstance(fetch, Operation)],
    )
    values += [outer for outer, _ in captures]
    # A call, unlike a copy, keeps custom gradients working.
    copies = iter(
        own_states.replay(part, values) if own_states else _core.Closure(part, [])(values)
    )
    return [None if isinstance(fetch, Operation) else next(copies) for fetch in fetches]
