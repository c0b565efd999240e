"""What restoring returns: ways to check that the objects and the checkpoint matched."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

from tensorflow.python.bindings import _core
from tensorflow.python.checkpoint import object_state
from tensorflow.python.checkpoint.assignment import assign
from tensorflow.python.checkpoint.object_graph import ObjectGraph
from tensorflow.python.checkpoint.reader import CheckpointReader
from tensorflow.python.trackable.base import VARIABLE_VALUE_KEY
from tensorflow.python.variables.resource_variable import is_resource_variable

if TYPE_CHECKING:
    from tensorflow.python.checkpoint.restoration import Restoration


def _require_none(names: Sequence[str], problem: str) -> None:
    if names:
        more = f", and {len(names) - 10} more" if len(names) > 10 else ""
        raise AssertionError(f"{problem}: {', '.join(names[:10])}{more}.")


class LoadStatus:
    """The status of restoring no checkpoint at all, of which every assertion fails."""

    def assert_existing_objects_matched(self) -> Self:
        """Raises `AssertionError` unless each existing object with state has been restored."""
        raise AssertionError("No checkpoint was given, so nothing has been restored.")

    def assert_consumed(self) -> Self:
        """The same, and each value in the checkpoint must have found its object."""
        return self.assert_existing_objects_matched()

    def assert_nontrivial_match(self) -> Self:
        """Raises `AssertionError` if nothing but the root has matched."""
        return self.assert_existing_objects_matched()

    def expect_partial(self) -> Self:
        """Turns off the warning about values that are never restored."""
        return self

    def run_restore_ops(self, session: Any = None) -> None:
        """Has nothing left to run: values are restored at once, even for a session's graph."""

    def initialize_or_restore(self, session: Any = None) -> None:
        """Has nothing left to do: a variable gets its value as it is made."""


class CheckpointLoadStatus(LoadStatus):
    """The status of a checkpoint that has an object graph."""

    def __init__(self, restoration: Restoration, current_graph: Callable[[], ObjectGraph]) -> None:
        self._restoration, self._current_graph = restoration, current_graph

    def assert_existing_objects_matched(self) -> Self:
        bound = {id(reference()) for reference in self._restoration.bound.values()}
        graph = self._current_graph()
        unbound = [
            path
            for path, node in zip(graph.paths, graph.nodes)
            if id(node) not in bound and object_state.has_state(node)
        ]
        _require_none(unbound, "Python objects were not bound to checkpointed values")
        return self

    def assert_consumed(self) -> Self:
        self.assert_existing_objects_matched()
        _require_none(self._restoration.unrestored_keys(), "Unresolved object in checkpoint")
        return self

    def assert_nontrivial_match(self) -> Self:
        if len(self._restoration.bound) <= 1:
            raise AssertionError("Nothing except the root object matched a checkpointed value.")
        return self

    def expect_partial(self) -> Self:
        self._restoration.is_partial_expected = True
        return self


class NameBasedStatus(LoadStatus):
    """Restores from a checkpoint of TensorFlow 1, whose keys are the names of variables."""

    def __init__(self, reader: CheckpointReader, current_graph: Callable[[], ObjectGraph]) -> None:
        self._reader = reader
        self._missing: list[str] = []
        self._restore_all(current_graph().nodes)

    def restore(self, trackable: Any) -> None:
        """Restores an object that has just been attached to one that was restored."""
        with _core.TraceScope(None):
            self._restore_all(ObjectGraph(trackable).nodes)

    def _restore_all(self, nodes: list[Any]) -> None:
        nodes = [n for n in nodes if self not in vars(n).get("_self_name_based_restores", ())]
        targets = []
        for node in filter(object_state.has_state, nodes):
            if is_resource_variable(node):
                keys = {VARIABLE_VALUE_KEY: node._shared_name}
            else:
                name = getattr(node, "name", "")
                start = object_state.common_name(node)
                keys = {
                    attribute + suffix: name + (suffix if start else attribute + suffix)
                    for attribute, tensors in object_state.attributes_of(node).items()
                    for suffix in tensors
                }
            if all(map(self._reader.has_tensor, keys.values())):
                targets.append((node, keys))
            else:
                self._missing += (key for key in keys.values() if key != "save_counter")
        assign(self._reader, targets)
        for node in nodes:
            vars(node)["_self_name_based_restores"] = (self,)

    def assert_existing_objects_matched(self) -> Self:
        _require_none(self._missing, "Some objects had attributes which were not restored")
        return self
