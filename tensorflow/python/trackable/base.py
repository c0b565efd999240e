"""`Trackable`: an object with named children, which checkpoints and saved models follow."""

from __future__ import annotations

import contextlib
import enum
import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

# The key of a variable's value among the tensors that it saves.
VARIABLE_VALUE_KEY = "VARIABLE_VALUE"


class SaveType(enum.StrEnum):
    """What the children of an object are wanted for."""

    SAVEDMODEL = "savedmodel"
    CHECKPOINT = "checkpoint"


class TrackableReference:
    """A child and its name. It unpacks as a pair, but `tf.nest` and Keras do not look inside."""

    __slots__ = ("name", "ref")

    def __init__(self, name: str, ref: Any) -> None:
        self.name = name
        self.ref = ref

    def __iter__(self) -> Iterator[Any]:
        return iter((self.name, self.ref))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (TrackableReference, tuple)) and tuple(self) == tuple(other)

    def __repr__(self) -> str:
        return f"TrackableReference(name={self.name}, ref={self.ref})"


@contextlib.contextmanager
def no_automatic_dependency_tracking_scope(obj: Any) -> Iterator[None]:
    """Within the block, attributes set on `obj` are neither wrapped nor tracked."""
    previous = getattr(obj, "_self_setattr_tracking", True)
    vars(obj)["_self_setattr_tracking"] = False
    try:
        yield
    finally:
        vars(obj)["_self_setattr_tracking"] = previous


def no_automatic_dependency_tracking(method: Callable[..., Any]) -> Callable[..., Any]:
    """Decorates a method so that the attributes it sets on `self` are not wrapped or tracked."""

    @functools.wraps(method)
    def untracked(self: Any, *args: Any, **kwargs: Any) -> Any:
        with no_automatic_dependency_tracking_scope(self):
            return method(self, *args, **kwargs)

    return untracked


class Trackable:
    """A node of the object graph.

    Its state is made on first use, straight in the instance's dictionary, so subclasses need
    call no constructor and may define `__setattr__` as they like. The names of that state are
    fixed: Keras knows to skip them.
    """

    _self_setattr_tracking = True
    _self_update_uid = -1

    @property
    def _setattr_tracking(self) -> bool:
        return self._self_setattr_tracking

    @_setattr_tracking.setter
    def _setattr_tracking(self, value: bool) -> None:
        vars(self)["_self_setattr_tracking"] = value

    @property
    def _update_uid(self) -> int:
        """The number of the latest restoration that reached this object."""
        return self._self_update_uid

    @_update_uid.setter
    def _update_uid(self, value: int) -> None:
        vars(self)["_self_update_uid"] = value

    @property
    def _unconditional_dependency_names(self) -> dict[str, Any]:
        """The tracked children by name, in the order in which the names were first used."""
        return vars(self).setdefault("_self_unconditional_dependency_names", {})

    @property
    def _checkpoint_dependencies(self) -> list[TrackableReference]:
        return [TrackableReference(*item) for item in self._unconditional_dependency_names.items()]

    _unconditional_checkpoint_dependencies = _checkpoint_dependencies

    @property
    def _deferred_dependencies(self) -> dict[str, list[Any]]:
        """Restorations that wait for a child of each name, newest first.

        Each has a method `restore(child)`, which is called when that child is added.
        """
        return vars(self).setdefault("_self_unconditional_deferred_dependencies", {})

    @property
    def _object_identifier(self) -> str:
        """Tells the loader of a saved model what kind of object to revive."""
        return "_generic_user_object"

    def _maybe_initialize_trackable(self) -> None:
        """Makes the table of children now, rather than on first use."""
        vars(self).setdefault("_self_unconditional_dependency_names", {})

    def _no_dependency(self, value: Any) -> Any:
        """Marks `value` so that assigning it to an attribute does not track it."""
        return value

    def _lookup_dependency(
        self, name: str, cached_dependencies: Mapping[str, Any] | None = None
    ) -> Any:
        """Returns the child of that name, or None."""
        return (cached_dependencies or self._unconditional_dependency_names).get(name)

    def _track_trackable(self, trackable: Any, name: str, overwrite: bool = False) -> Any:
        """Adds `trackable` as a child, and returns it."""
        if not isinstance(trackable, Trackable):
            raise TypeError(f"Only a Trackable can be tracked, but received {type(trackable)}.")
        children = self._unconditional_dependency_names
        current = children.get(name)
        if current is not None and current is not trackable and not overwrite:
            raise ValueError(
                f"Another object is already tracked under the name {name!r}. "
                "Choose a different name, or pass overwrite=True."
            )
        children[name] = trackable
        if current is None:
            self._handle_deferred_dependencies(name, trackable)
        return trackable

    def _handle_deferred_dependencies(self, name: str, trackable: Any) -> None:
        """Runs the restorations that were waiting for this child. The newest wins."""
        if waiting := vars(self).get("_self_unconditional_deferred_dependencies"):
            for restoration in waiting.pop(name, ()):
                restoration.restore(trackable)
        for restoration in vars(self).get("_self_name_based_restores", ()):
            restoration.restore(trackable)

    def _add_trackable_child(self, name: str, value: Any) -> None:
        """Attaches a child that was loaded from a saved model."""
        self._track_trackable(value, name, overwrite=True)

    def _trackable_children(
        self, save_type: str = SaveType.CHECKPOINT, cache: Any = None, **kwargs: Any
    ) -> dict[str, Any]:
        """Returns the children to save, by name. `cache` is for the use of subclasses."""
        return dict(self._unconditional_dependency_names)

    def _serialize_to_tensors(self) -> dict[str, Any]:
        """Returns this object's own tensors by name. Only objects that have some define it."""
        raise NotImplementedError(f"{type(self).__name__} has no tensors of its own to save.")

    def _restore_from_tensors(self, restored_tensors: Mapping[str, Any]) -> Any:
        """Takes back the tensors that `_serialize_to_tensors` gave."""
        raise NotImplementedError(f"{type(self).__name__} has no tensors of its own to restore.")

    def _gather_saveables_for_checkpoint(self) -> dict[str, Any]:
        """The older form of `_serialize_to_tensors`: factories of saveable objects, by name."""
        return {}

    def _deserialization_dependencies(self, children: Mapping[str, Any]) -> dict[str, Any]:
        """Returns the children that must be loaded before this object can be."""
        return {}

    def _export_to_saved_model_graph(
        self, object_map: Any = None, tensor_map: Any = None, options: Any = None, **kwargs: Any
    ) -> list[Any]:
        """Copies this object's resources into the graph being saved, and returns their handles."""
        return []


class TrackableFunction(Trackable):
    """The base of traced functions, which belong in saved models but not in checkpoints."""
