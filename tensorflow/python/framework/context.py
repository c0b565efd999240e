"""Whether the thread runs ops or traces them."""

from __future__ import annotations

from tensorflow.python.bindings import _core


def executing_eagerly() -> bool:
    """Whether ops run at once, rather than being added to a graph."""
    return _core.executing_eagerly()
