"""Searching a graph of anything, without recursion."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

Node = TypeVar("Node")


def reachable(starts: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """Returns `starts` and all that they lead to, breadth first, each once."""
    order = list(dict.fromkeys(starts))
    seen = set(order)
    for node in order:
        added = [each for each in dict.fromkeys(neighbours(node)) if each not in seen]
        seen.update(added)
        order += added
    return order
