"""Looking at the object graph of living objects, and at that of a checkpoint."""

from __future__ import annotations

from typing import Any

from tensorflow.python.checkpoint.object_graph import ObjectGraph, children_of
from tensorflow.python.checkpoint.reader import CheckpointReader
from tensorflow.python.files.paths import Path
from tensorflow.python.framework import errors
from tensorflow.python.structure.reachability import reachable
from tensorflow.python.trackable.base import SaveType, Trackable


class TrackableView:
    """The objects that `root` leads to."""

    def __init__(self, root: Any) -> None:
        self._root = root

    @property
    def root(self) -> Any:
        """The object at which the view starts."""
        return self._root

    @classmethod
    def children(
        cls, obj: Any, save_type: str = SaveType.CHECKPOINT, **kwargs: Any
    ) -> dict[str, Any]:
        """Returns the children of `obj`, by name."""
        return children_of(obj, save_type, **kwargs)

    def descendants(self) -> list[Any]:
        """Returns the root and all that it leads to, breadth first."""
        return ObjectGraph(self._root, self.children, skip_slots=True).nodes


class CheckpointView:
    """The objects in the checkpoint at a prefix, which are known by number. The root is 0."""

    def __init__(self, save_path: Path) -> None:
        self._nodes = CheckpointReader(save_path).object_graph()
        if self._nodes is None:
            message = f"The checkpoint {save_path!r} has names of variables, and no object graph."
            raise errors.NotFoundError(None, None, message)

    def children(self, node_id: int) -> dict[str, int]:
        """Returns the numbers of a node's children, by name."""
        return {child.local_name: child.node_id for child in self._nodes[node_id].children}

    def descendants(self) -> list[int]:
        """Returns the numbers of the root and all that it leads to, breadth first."""
        return reachable([0], lambda number: self.children(number).values())

    def match(self, obj: Any) -> dict[int, Any]:
        """Returns the objects that restoring `obj` would match, by the numbers of their nodes."""
        if not isinstance(obj, Trackable):
            raise ValueError(f"Expected a trackable object, but got {obj!r}.")
        matched, order = {0: obj}, [0]
        for number in order:
            living = children_of(matched[number])
            for name, child in self.children(number).items():
                if name in living and child not in matched:
                    matched[child] = living[name]
                    order.append(child)
        return matched

    def diff(self, obj: Any) -> tuple[dict[int, Any], list[int], list[Any]]:
        """Returns `match(obj)`, the nodes that have no object, and the objects without a node."""
        matched = self.match(obj)
        known = set(map(id, matched.values()))
        return (
            matched,
            [number for number in self.descendants() if number not in matched],
            [each for each in TrackableView(obj).descendants() if id(each) not in known],
        )
