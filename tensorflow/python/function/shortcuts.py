"""The table with which the extension repeats a call of a `tf.function` without any Python."""

from __future__ import annotations

from typing import Any

from tensorflow.python.function import watching
from tensorflow.python.function.arguments import Feed, leaves
from tensorflow.python.function.concrete_function import ConcreteFunction
from tensorflow.python.function.trace_types import Literal

_MOST_SHORTCUTS = 1024


def add_shortcut(
    function: Any,
    trace: ConcreteFunction,
    feed: Feed,
    key: bytes,
    tensors: list[Any],
    unknown: list[Any],
    is_ordered: bool,
) -> None:
    """Lets the native path repeat this call, if its `key` says all that matters about it."""
    if watching.called is not None:
        return
    # The trace's own literals keep these objects alive or report their death, so that their
    # addresses cannot come to mean others.
    held = [leaf for leaf in leaves(trace._pattern.values) if isinstance(leaf, Literal)]
    if {id(value) for value in unknown} - {id(x.value) for x in held if x.is_immutable}:
        return
    given, wanted = list(map(id, tensors)), list(map(id, feed.sources))
    if is_ordered and given == wanted:
        order = list(range(len(given)))
    elif len(set(given)) == len(given) and sorted(given) == sorted(wanted):
        places = {identity: place for place, identity in enumerate(given)}
        order = [places[identity] for identity in wanted]
    else:
        return
    if len(function._shortcuts) >= _MOST_SHORTCUTS:
        function._shortcuts.clear()
    watching.with_shortcuts.add(function)
    function._shortcuts[key] = trace._closure.shortcut(order), trace._results.packer()
