"""The objects that a root leads to, numbered and named as a checkpoint has them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from tensorflow.python.checkpoint import object_state
from tensorflow.python.structure.reachability import reachable
from tensorflow.python.trackable.base import SaveType, Trackable
from tensorflow.python.trackable.data_structures import wrap_or_unwrap
from tensorflow.python.variables.resource_variable import is_resource_variable

OBJECT_GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"

ChildrenOf = Callable[[Any], Mapping[str, Any]]


class Slot(NamedTuple):
    """State that an optimizer keeps for a variable. The numbers are those of nodes."""

    original_variable_node_id: int
    slot_name: str
    slot_variable_node_id: int


def escape(name: str) -> str:
    """Returns a name as a part of a key, in which slashes and dots have meanings."""
    return name.replace(".", "..").replace("/", ".S")


def unescape(text: str) -> str:
    """The inverse of `escape`."""
    return ".".join(part.replace(".S", "/") for part in text.split(".."))


def children_of(obj: Any, save_type: str = SaveType.CHECKPOINT, **kwargs: Any) -> dict[str, Any]:
    """Returns an object's children by name, with plain containers wrapped."""
    children = {}
    for name, child in obj._trackable_children(save_type, **kwargs).items():
        children[name] = child = wrap_or_unwrap(child)
        if not isinstance(child, Trackable):
            raise ValueError(f"The child {name!r} of {obj} is not trackable: {child!r}.")
    return children


def slot_of(optimizer: Any, variable: Any, name: str) -> Any:
    """Returns an optimizer's slot for a variable, or None."""
    try:
        return optimizer.get_slot(variable, name)
    except (AttributeError, KeyError):
        return None


class ObjectGraph:
    """The objects in breadth-first order, and then their slot variables.

    `nodes`, `paths`, `children` and `slots` have an item for each. An object's path is the first
    chain of names that reaches it.
    """

    def __init__(
        self, root: Any, children_of: ChildrenOf = children_of, skip_slots: bool = False
    ) -> None:
        self.nodes: list[Any] = []
        self.paths: list[str] = []
        self.children: list[dict[str, int]] = []
        self.slots: list[list[Slot]] = []
        self._numbers: dict[int, int] = {}
        self._add(root, "")
        for node, path, children in zip(self.nodes, self.paths, self.children):
            start = "" if node is root else f"{path}/"
            for name, child in children_of(node).items():
                children[name] = self._add(child, start + escape(name))
        if not skip_slots:
            self._add_slots()

    def _add(self, node: Any, path: str) -> int:
        number = self._numbers.setdefault(id(node), len(self.nodes))
        if number == len(self.nodes):
            self.nodes.append(node)
            self.paths.append(path)
            self.children.append({})
            self.slots.append([])
        return number

    def _add_slots(self) -> None:
        nodes = list(enumerate(self.nodes))
        for number, optimizer in nodes:
            if not hasattr(type(optimizer), "get_slot_names"):
                continue
            for name in optimizer.get_slot_names():
                ending = f"/.OPTIMIZER_SLOT/{self.paths[number]}/{escape(name)}"
                for original, variable in nodes:
                    if not is_resource_variable(variable):
                        continue
                    if (slot := slot_of(optimizer, variable, name)) is not None:
                        added = self._add(slot, self.paths[original] + ending)
                        self.slots[number].append(Slot(original, name, added))

    def number_of(self, node: Any) -> int | None:
        """Returns an object's position in `nodes`, or None."""
        return self._numbers.get(id(node))

    @functools.cached_property
    def _attributes(self) -> list[dict[str, dict[str, Any]]]:
        return [object_state.attributes_of(node) for node in self.nodes]

    def _key(self, number: int, name: str) -> str:
        return f"{self.paths[number]}/.ATTRIBUTES/{escape(name)}"

    def entries(self) -> Iterator[tuple[str, int, str, Any]]:
        """Yields each key, its object's number, the object's name for it, and what it holds."""
        for number, attributes in enumerate(self._attributes):
            for name, tensors in attributes.items():
                for suffix, tensor in tensors.items():
                    yield self._key(number, name + suffix), number, suffix or name, tensor

    def tensors(self) -> dict[str, Any]:
        """Returns the tensors and variables to save, by key, without the graph itself."""
        return {key: tensor for key, _, _, tensor in self.entries()}

    def _leading_to_values(self) -> set[int]:
        parents: list[list[int]] = [[] for _ in self.nodes]
        for number, children in enumerate(self.children):
            for child in children.values():
                parents[child].append(number)
        holders = (n for n, found in enumerate(self._attributes) if found or self.slots[n])
        return set(reachable(holders, parents.__getitem__))

    def proto(self) -> Any:
        """Returns the `TrackableObjectGraph` message."""
        from tensorflow.core.protobuf.trackable_object_graph_pb2 import TrackableObjectGraph

        graph, with_values = TrackableObjectGraph(), self._leading_to_values()
        for number, obj in enumerate(self.nodes):
            node = graph.nodes.add()
            for name, child in self.children[number].items():
                node.children.add(node_id=child, local_name=name)
            for name in self._attributes[number]:
                full_name = obj._shared_name if is_resource_variable(obj) else ""
                key = self._key(number, name)
                node.attributes.add(name=name, full_name=full_name, checkpoint_key=key)
            for slot in self.slots[number]:
                node.slot_variables.add(**slot._asdict())
            node.has_checkpoint_values.value = number in with_values
        return graph
