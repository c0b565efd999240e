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
    """Copies what `fetches` need into the current trace, which gets an input for each feed.

    Returns the copy of each tensor, and None for each operation. With `own_states`, the copies keep
    their variables and random streams there rather than share those of the graph.
    """
    tracer = _core.current_tracer()
    values = [tracer.add_input(feed.dtype, feed.shape, feed.op.name, feed) for feed in feeds]
    captures = graph._tracer.captures
    copies = iter(
        _core.replay_part(
            graph._native,
            [*feeds, *(inner for _, inner in captures)],
            values + [outer for outer, _ in captures],
            [fetch for fetch in fetches if not isinstance(fetch, Operation)],
            [fetch._index for fetch in fetches if isinstance(fetch, Operation)],
            own_states,
        )
    )
    return [None if isinstance(fetch, Operation) else next(copies) for fetch in fetches]
