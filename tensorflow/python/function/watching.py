"""Collects the traces that are called for a while, as `tf.summary.trace_on` needs."""

from __future__ import annotations

import weakref
from typing import Any

# While watching, the traces that have been called, by their ids.
called: dict[int, Any] | None = None

# The functions that repeat calls natively, where nothing would see them.
with_shortcuts: weakref.WeakSet[Any] = weakref.WeakSet()


def start() -> None:
    """Starts to watch. Until it stops, every call takes the slow path."""
    global called
    called = {}
    for function in list(with_shortcuts):
        function._shortcuts.clear()


def stop() -> list[Any] | None:
    """Returns the traces that were called, or None if nobody was watching."""
    global called
    traces, called = called, None
    return None if traces is None else list(traces.values())
