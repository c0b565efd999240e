"""The tensors that one object keeps in a checkpoint, whichever protocol it uses."""

from __future__ import annotations

import abc
from collections.abc import Mapping
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import EagerTensor
from tensorflow.python.trackable.base import VARIABLE_VALUE_KEY, Trackable
from tensorflow.python.variables.resource_variable import ResourceVariable, is_resource_variable


class PythonState(Trackable, metaclass=abc.ABCMeta):
    """The base for Python data that a checkpoint keeps, as one string."""

    @abc.abstractmethod
    def serialize(self) -> str | bytes:
        """Returns the state."""

    @abc.abstractmethod
    def deserialize(self, string_value: Any) -> None:
        """Takes back what `serialize` gave, as bytes."""

    def _serialize_to_tensors(self) -> dict[str, Any]:
        with _core.TraceScope(None):
            return {"py_state": convert_to_tensor(self.serialize(), dtypes.string)}

    def _restore_from_tensors(self, restored_tensors: Mapping[str, Any]) -> None:
        state = restored_tensors["py_state"]
        if not isinstance(state, EagerTensor):
            raise NotImplementedError("A PythonState cannot be restored inside a tf.function.")
        self.deserialize(state.numpy())


def plain_variable(obj: Any) -> ResourceVariable | None:
    """Returns the variable that is all of the object's state, as it is of a Keras variable's."""
    if not isinstance(obj, ResourceVariable) and is_resource_variable(obj):
        obj = getattr(obj, "_value", None)
    restorer = getattr(type(obj), "_restore_from_tensors", None)
    return obj if restorer is ResourceVariable._restore_from_tensors else None


def _serializes_itself(obj: Any) -> bool:
    # A method of a tf.function is trackable only by proxy.
    default = Trackable._serialize_to_tensors
    own = getattr(type(obj), "_serialize_to_tensors", default)
    return own is not default or "_serialize_to_tensors" in vars(obj)


def has_state(obj: Any) -> bool:
    """Whether the object has tensors of its own."""
    return _serializes_itself(obj) or bool(obj._gather_saveables_for_checkpoint())


def common_name(obj: Any) -> str:
    """Returns what the names of all the object's tensors start with, such as "table"."""
    for owner in (obj, obj._serialize_to_tensors):
        if name := getattr(owner, "_legacy_saveable_name", None):
            return name
    return ""


def _saveables(obj: Any) -> dict[str, Any]:
    """Returns the state in the older protocol: variables, or objects with `specs` and `restore`."""
    return {
        name: factory(name=name) if callable(factory) else factory
        for name, factory in obj._gather_saveables_for_checkpoint().items()
    }


def attributes_of(obj: Any) -> dict[str, dict[str, Any]]:
    """Returns the object's tensors by attribute, and then by what follows the attribute's name."""
    if plain_variable(obj) is not None:
        return {VARIABLE_VALUE_KEY: {"": obj}}  # It is read when it is written.
    if not _serializes_itself(obj):
        return {
            name: {spec.name.removeprefix(name): spec.tensor for spec in saveable.specs}
            if hasattr(saveable, "specs")
            else {"": saveable}
            for name, saveable in _saveables(obj).items()
        }
    tensors = obj._serialize_to_tensors()
    if name := common_name(obj):
        return {name: tensors}
    return {name: {"": tensor} for name, tensor in tensors.items()}


def restore_state(obj: Any, tensors: Mapping[str, Any]) -> None:
    """Gives an object its tensors, each under its attribute's name and its suffix, joined."""
    if _serializes_itself(obj):
        start = common_name(obj)
        obj._restore_from_tensors({name.removeprefix(start): t for name, t in tensors.items()})
        return
    for name, saveable in _saveables(obj).items():
        if not hasattr(saveable, "specs"):
            if name in tensors:
                saveable.assign(tensors[name])
        elif all(spec.name in tensors for spec in saveable.specs):
            saveable.restore([tensors[spec.name] for spec in saveable.specs], None)
