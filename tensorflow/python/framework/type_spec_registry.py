"""The names under which saved models know classes of `TypeSpec`."""

from __future__ import annotations

import importlib
import re
from collections.abc import Callable

from tensorflow.python.framework.type_spec import TypeSpec

_classes: dict[str, type] = {}
_names: dict[type, str] = {}


def register(name: str) -> Callable[[type], type]:
    """Returns a class decorator. `name` has the form "project.TypeName"."""
    if not isinstance(name, str):
        raise TypeError(f"A spec is registered under a string, not under {name!r}.")
    if not re.fullmatch(r"(\w+\.)+\w+", name):
        raise ValueError(f"A registered name has the form 'project.TypeName', unlike {name!r}.")

    def add(cls: type) -> type:
        if not (isinstance(cls, type) and issubclass(cls, TypeSpec)):
            raise TypeError(f"Only a subclass of TypeSpec can be registered, not {cls!r}.")
        if cls in _names or name in _classes:
            raise ValueError(f"The name {name} or the class {cls} has already been registered.")
        _classes[name], _names[cls] = cls, name
        return cls

    return add


def get_name(cls: type) -> str:
    """Returns the name of a registered class, or raises `ValueError`."""
    if cls not in _names:
        raise ValueError(f"TypeSpec {cls.__module__}.{cls.__name__} has not been registered.")
    return _names[cls]


def lookup(name: str) -> type:
    """Returns the class of a registered name, or raises `ValueError`."""
    if name.startswith("tf.linalg."):
        importlib.import_module("tensorflow.python.linear_operators.classes")
    if name not in _classes:
        raise ValueError(f"No TypeSpec has been registered with name {name!r}")
    return _classes[name]
