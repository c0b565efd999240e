"""What the objects of a saved model become, since their own classes are not in it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.saved_model.signatures import SignatureMap
from tensorflow.python.trackable.autotrackable import AutoTrackable
from tensorflow.python.trackable.data_structures import ListWrapper, _DictWrapper, _TupleWrapper
from tensorflow.python.trackable.resource import TrackableResource
from tensorflow.python.variables.resource_variable import ResourceVariable

# A list has None wherever its item was not saved, and a file could ask for any number of those.
_LONGEST_LIST = 1 << 24


class _UserObject(AutoTrackable):
    """An object that has only its saved children, as attributes."""


class _CallableUserObject(_UserObject):
    """One that has a child named `__call__`."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return vars(self)["__call__"](*args, **kwargs)


class _RestoredOptimizer(_UserObject):
    """An optimizer's state. It cannot optimize, but a checkpoint keeps its slot variables."""

    _object_identifier = "optimizer"

    def __init__(self) -> None:
        vars(self)["_slot_variables"] = {}

    def _set_slot(self, variable: Any, name: str, slot: Any) -> None:
        vars(self)["_slot_variables"][variable.handle._id, name] = slot

    def get_slot(self, var: Any, slot_name: str) -> Any:
        """Returns a variable's slot of that name."""
        return vars(self)["_slot_variables"][var.handle._id, slot_name]

    def get_slot_names(self) -> list[str]:
        """Returns the names of the slots."""
        return list(dict.fromkeys(name for _, name in vars(self)["_slot_variables"]))


class RestoredResource(AutoTrackable, TrackableResource):
    """A table or the like. Its children are the functions that make and fill it."""

    _trackable_children = AutoTrackable._trackable_children

    def __init__(self, handle: Any) -> None:
        vars(self)["_resource_handle"] = handle


def new_user_object(proto: Any) -> Any:
    """Returns an object, as yet without children, for a `SavedObject`."""
    identifier = proto.user_object.identifier
    if identifier in (ListWrapper._object_identifier, _TupleWrapper._object_identifier):
        return ListWrapper([])
    if identifier == _DictWrapper._object_identifier:
        return _DictWrapper({})
    if identifier == SignatureMap._object_identifier:
        return SignatureMap()
    if proto.slot_variables:
        return _RestoredOptimizer()
    is_callable = any(child.local_name == "__call__" for child in proto.children)
    return _CallableUserObject() if is_callable else _UserObject()


def add_children(obj: Any, children: Mapping[str, Any]) -> None:
    """Attaches the children to their restored parent."""
    if isinstance(obj, ListWrapper):
        items = {int(name): child for name, child in children.items() if name.isdecimal()}
        if (last := max(items, default=-1)) >= _LONGEST_LIST:
            raise ValueError(f"A saved list has an item at the impossible position {last}.")
        obj.extend([items.get(index) for index in range(last + 1)])
    elif type(obj) is _DictWrapper:
        obj.update(children)
    else:
        for name, child in children.items():
            obj._add_trackable_child(name, child)


def new_variable(proto: Any) -> ResourceVariable:
    """Returns a variable, as yet without a value, for a `SavedVariable`."""
    shape, dtype = TensorShape(proto.shape), dtypes.as_dtype(proto.dtype)
    name = proto.name or "Variable"
    handle = raw.VarHandleOp(dtype, shape, debug_name=name)
    settings = proto.trainable, name, proto.synchronization, proto.aggregation
    return ResourceVariable._of_handle(handle, shape, dtype, *settings)


def _suffixes_of(save: Any) -> Callable[[], list[str]]:
    @functools.cache
    def suffixes() -> list[str]:
        with _core.TraceScope(None):
            return [row["name"].numpy().decode() for row in save(convert_to_tensor(""))]

    return suffixes


def add_state(obj: Any, functions: Mapping[str, tuple[Any, Any]]) -> None:
    """Lets checkpoints save and restore an object through its pairs of saved functions.

    The pair named "" gives and takes a dictionary. Any other belongs to one attribute, and gives
    rows with a tensor and the end of its key.
    """
    if "" in functions:
        vars(obj)["_serialize_to_tensors"], vars(obj)["_restore_from_tensors"] = functions[""]
        return
    suffixes = {name: _suffixes_of(save) for name, (save, _) in functions.items()}
    shared = next(iter(functions)) if len(functions) == 1 else ""

    def keys_of(name: str) -> list[str]:
        return [(name + suffix).removeprefix(shared) for suffix in suffixes[name]()]

    def serialize() -> dict[str, Any]:
        return {
            key: row["tensor"]
            for name, (save, _) in functions.items()
            for key, row in zip(keys_of(name), save(convert_to_tensor("")))
        }

    def restore(tensors: Mapping[str, Any]) -> None:
        for name, (_, restore_attribute) in functions.items():
            restore_attribute(*(tensors[key] for key in keys_of(name)))

    vars(obj).update(
        _serialize_to_tensors=serialize, _restore_from_tensors=restore, _legacy_saveable_name=shared
    )
