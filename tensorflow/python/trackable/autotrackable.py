"""`AutoTrackable`: an object whose children are its attributes."""

from __future__ import annotations

from typing import Any

from tensorflow.python.trackable.base import SaveType, Trackable, TrackableFunction
from tensorflow.python.trackable.data_structures import NoDependency, sticky_attribute_assignment


class AutoTrackable(Trackable):
    """Tracks each trackable assigned to an attribute, also inside lists, tuples and dicts."""

    def __setattr__(self, name: str, value: Any) -> None:
        # `self.items += more` assigns an attribute to itself, which must change nothing.
        if self._self_setattr_tracking and vars(self).get(name) is not value:
            value = sticky_attribute_assignment(self, name, value)
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        self._delete_tracking(name)
        super().__delattr__(name)

    def _delete_tracking(self, name: str) -> None:
        self._unconditional_dependency_names.pop(name, None)

    def _no_dependency(self, value: Any) -> Any:
        return NoDependency(value)

    def _add_trackable_child(self, name: str, value: Any) -> None:
        setattr(self, name, value)

    def _trackable_children(
        self, save_type: str = SaveType.CHECKPOINT, cache: Any = None, **kwargs: Any
    ) -> dict[str, Any]:
        children = super()._trackable_children(save_type, cache, **kwargs)
        if save_type != SaveType.SAVEDMODEL:
            return {
                name: child
                for name, child in children.items()
                if not isinstance(child, TrackableFunction)
            }
        # Looking on the class finds traced methods without running any property.
        for name in dir(type(self)):
            if isinstance(getattr(type(self), name, None), TrackableFunction):
                children[name] = getattr(self, name)
        return children
