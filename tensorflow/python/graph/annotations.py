"""What a graph records of its nodes for other programs to read."""

from __future__ import annotations

import bisect
import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

from tensorflow.python.bindings import _core


class Annotations:
    """The colocation groups and full types of the nodes of one native graph."""

    def __init__(self, native_graph: Any) -> None:
        self._native = native_graph
        self.full_types: dict[int, Any] = {}
        # The groups of the nodes from each index on.
        self._spans: list[tuple[int, frozenset[bytes]]] = [(0, frozenset())]

    @contextlib.contextmanager
    def colocating(self, groups: Iterable[bytes], ignore_existing: bool) -> Iterator[None]:
        """Within the block, new nodes join these groups."""
        outer = self._spans[-1][1]
        inner = frozenset(groups) if ignore_existing else outer.union(groups)
        self._spans.append((len(self._native), inner))
        try:
            yield
        finally:
            self._spans.append((len(self._native), outer))

    def groups_of(self, index: int) -> list[bytes]:
        """Returns the groups that a node has joined."""
        after = bisect.bisect_right(self._spans, index, key=lambda span: span[0])
        return sorted(self._spans[after - 1][1])

    def write(self, nodes: Iterable[Any]) -> None:
        """Adds them to the `NodeDef`s of the graph's nodes."""
        for node in nodes if self.full_types or len(self._spans) > 1 else ():
            index = _core.find_node(self._native, node.name)
            if index >= 0 and (groups := self.groups_of(index)):
                node.attr["_class"].list.s[:] = groups
            if index in self.full_types:
                node.experimental_type.CopyFrom(self.full_types[index])
