"""Finding a name of `tf.compat.v1` in the current API."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable, Mapping
from typing import Any


def with_old_parameters(function: Callable[..., Any], parameters: str) -> Callable[..., Any]:
    """Returns `function` under other parameters, listed in order as `name` or `old=new`.

    An argument that is None is left out, so that it takes the function's default.
    """
    new_names = {word.partition("=")[0]: word.rpartition("=")[2] for word in parameters.split()}

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) > len(new_names) or kwargs.keys() - new_names.keys():
            raise TypeError(f"{function.__name__} takes the arguments {', '.join(new_names)}.")
        arguments: dict[str, Any] = {}
        for name, value in [*zip(new_names, args), *kwargs.items()]:
            if value is not None and arguments.setdefault(new_names[name], value) is not value:
                raise ValueError(f"{function.__name__} got two values for `{new_names[name]}`.")
        return function(**arguments)

    return call


def finder(
    namespace: str, moved: Mapping[str, str], parameters: Mapping[str, str], refused: str
) -> Callable[[str], Any]:
    """Returns the `__getattr__` of the version 1 twin of `namespace`, which is "" or like "nn.".

    A name means what it does today, unless it has `moved` to another path, has other `parameters`,
    or is among the `refused`, which behaved otherwise.
    """

    @functools.cache
    def find(name: str) -> Any:
        if not name.startswith("_") and name not in refused.split():
            path = moved.get(name, namespace + name).split(".")
            try:
                found: Any = functools.reduce(getattr, path, importlib.import_module("tensorflow"))
            except AttributeError:
                pass
            else:
                return with_old_parameters(found, parameters[name]) if name in parameters else found
        raise AttributeError(
            f"tf.compat.v1.{namespace}{name} is not part of Rillflow, which has only the part of "
            "TensorFlow 1 that builds and runs graphs."
        )

    return find
