"""Matching a checkpoint's object graph with living objects, now and as more of them appear."""

from __future__ import annotations

import bisect
import collections
import contextlib
import itertools
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.checkpoint import object_graph, object_state
from tensorflow.python.checkpoint.assignment import assign
from tensorflow.python.checkpoint.object_graph import ChildrenOf, ObjectGraph, Slot
from tensorflow.python.checkpoint.reader import CheckpointReader
from tensorflow.python.checkpoint.status import CheckpointLoadStatus, LoadStatus, NameBasedStatus
from tensorflow.python.debugging.logs import get_logger
from tensorflow.python.files.paths import Path, to_text

_serial_numbers = itertools.count()


def _reference(obj: Any) -> Callable[[], Any]:
    try:
        return weakref.ref(obj)
    except TypeError:  # The wrapper of a tuple.
        return lambda: obj


class Position:
    """A node of a checkpoint that waits for its object."""

    def __init__(self, restoration: Restoration, number: int) -> None:
        self._restoration, self._number = restoration, number
        self.restore_uid = restoration.serial_number

    def restore(self, trackable: Any) -> None:
        """Restores an object that has just appeared: at once, even if that is during a trace."""
        with _core.TraceScope(None):
            self._restoration.bind([(self._number, trackable)])

    def is_simple_variable(self) -> bool:
        """False, which asks an optimizer to make the slot as usual and then call `restore`."""
        return False


class Restoration:
    """One reading of a checkpoint. It lives as long as its status, or anything waits for it."""

    is_partial_expected = False

    def __init__(self, reader: CheckpointReader, nodes: Any, skip_slots: bool = False) -> None:
        self.reader, self.nodes = reader, nodes
        self.serial_number = next(_serial_numbers)
        self.bound: dict[int, Callable[[], Any]] = {}
        # The nodes that have tensors, and whose objects have none.
        self.unused: set[int] = set()
        self.skipped: set[int] = set()
        self._keys = sorted(reader.shapes)
        # Under both its optimizer and its variable, since either may appear last.
        self._slots: dict[int, list[tuple[int, Slot]]] = collections.defaultdict(list)
        for number, node in enumerate(nodes):
            for slot in node.slot_variables:
                if skip_slots:
                    self.skipped.add(slot.slot_variable_node_id)
                else:
                    for owner in (number, slot.original_variable_node_id):
                        self._slots[owner].append((number, slot))

    def _keys_of(self, node: Any) -> dict[str, str]:
        """An attribute has the tensor of its key, or else all whose keys start with that."""
        if node.registered_saver.name:
            raise NotImplementedError(
                f"{node.registered_saver.object_name!r} was saved by the registered saver "
                f"{node.registered_saver.name!r}, and those are not supported."
            )
        named = {}
        for attribute in node.attributes:
            start = attribute.checkpoint_key
            first = last = bisect.bisect_left(self._keys, start)
            if start not in self.reader.shapes:
                last = bisect.bisect_left(self._keys, start + "\U0010ffff")
            for key in self._keys[first:last] or [start]:
                named[attribute.name + object_graph.unescape(key[len(start) :])] = key
        return named

    def _leads_to_values(self, number: int) -> bool:
        node = self.nodes[number]
        return node.has_checkpoint_values.value or not node.HasField("has_checkpoint_values")

    def _slots_of(self, number: int, found: dict[int, Any]) -> Iterator[tuple[Any, Any, Slot]]:
        """Yields the slots whose optimizer and variable both have objects, now that one does."""
        for owner, slot in self._slots.get(number, ()):
            optimizer, variable = (
                self.bound[each]() if each in self.bound else found.get(each)
                for each in (owner, slot.original_variable_node_id)
            )
            if optimizer is not None and variable is not None:
                yield optimizer, variable, slot

    def bind(
        self, pairs: Iterable[tuple[int, Any]], children_of: ChildrenOf = object_graph.children_of
    ) -> None:
        """Restores each object from the node of that number, and whatever both lead to."""
        found: dict[int, Any] = {}
        absent_children, absent_slots = [], []
        queue = collections.deque(pairs)
        while queue:
            number, obj = queue.popleft()
            if number in found or number in self.bound:
                continue
            found[number] = obj
            references = self.nodes[number].children
            children = children_of(obj) if references else {}
            for reference in references:
                child = obj._lookup_dependency(reference.local_name, children)
                if child is not None:
                    queue.append((reference.node_id, child))
                elif self._leads_to_values(reference.node_id):
                    absent_children.append((obj, reference))
            for optimizer, variable, slot in self._slots_of(number, found):
                if (child := object_graph.slot_of(optimizer, variable, slot.slot_name)) is not None:
                    queue.append((slot.slot_variable_node_id, child))
                elif hasattr(optimizer, "_create_or_restore_slot_variable"):
                    absent_slots.append((optimizer, variable, slot))
        self._assign(found)
        for obj, reference in absent_children:
            waiting = obj._deferred_dependencies.setdefault(reference.local_name, [])
            waiting.insert(0, Position(self, reference.node_id))
        for optimizer, variable, slot in absent_slots:
            optimizer._create_or_restore_slot_variable(
                slot_variable_position=Position(self, slot.slot_variable_node_id),
                slot_name=slot.slot_name,
                variable=variable,
            )

    def _assign(self, found: dict[int, Any]) -> None:
        targets: dict[int, tuple[Any, dict[str, str]]] = {}
        for number, obj in found.items():
            if not (keys := self._keys_of(self.nodes[number])):
                continue
            if not object_state.has_state(obj):
                self.unused.add(number)
            elif obj._update_uid < self.serial_number:
                targets.setdefault(id(obj), (obj, keys))
        assign(self.reader, targets.values())
        for obj, _ in targets.values():
            vars(obj)["_self_update_uid"] = self.serial_number
        self.bound.update((number, _reference(obj)) for number, obj in found.items())

    def unrestored_keys(self) -> list[str]:
        """Returns the keys of the checkpoint that no object has taken."""
        return [
            attribute.checkpoint_key
            for number, node in enumerate(self.nodes)
            if number in self.unused or not (number in self.bound or number in self.skipped)
            for attribute in node.attributes
        ]

    def __del__(self) -> None:
        # The interpreter may be half gone.
        with contextlib.suppress(Exception):
            keys = [key for key in self.unrestored_keys() if not key.startswith("save_counter/")]
            if keys and self.bound and not self.is_partial_expected:
                get_logger().warning(
                    "%d values of the checkpoint %s were never restored, such as %s. If that is "
                    "meant, call expect_partial() on the result of restore().",
                    *(len(keys), to_text(self.reader.prefix), ", ".join(keys[:5])),
                )


def restore(
    root: Any,
    prefix: Path,
    children_of: ChildrenOf = object_graph.children_of,
    skip_slots: bool = False,
) -> LoadStatus:
    """Restores `root` and what it leads to, by the object graph or, if there is none, by name."""

    def current_graph() -> ObjectGraph:
        return ObjectGraph(root, children_of, skip_slots)

    reader = CheckpointReader(prefix)
    if (nodes := reader.object_graph()) is None:
        return NameBasedStatus(reader, current_graph)
    restoration = Restoration(reader, nodes, skip_slots)
    restoration.bind([(0, root)], children_of)
    return CheckpointLoadStatus(restoration, current_graph)
