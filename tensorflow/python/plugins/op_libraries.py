"""Loading plugins that define ops."""

from __future__ import annotations

import errno
import functools
import keyword
import os
import re
import types
from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.dtypes import as_dtype

_SHARED_LIBRARY = re.compile(r"\.so(\.\d+)?$")


def _load(path: str | os.PathLike[str]) -> bytes:
    """Returns the library's serialized `OpList`."""
    import ctypes

    from tensorflow.python.plugins import c_api

    handle = c_api.call("TF_LoadLibrary", os.fsencode(path))
    try:
        listed = c_api.library().TF_GetOpList(handle)
        return ctypes.string_at(listed.data, listed.length)
    finally:
        c_api.library().TF_DeleteLibraryHandle(handle)


def _python_name(name: str) -> str:
    return name + "_" if keyword.iskeyword(name) or name == "name" else name


def _snake_case(name: str) -> str:
    """Returns "conv2d_grad" for "Conv2DGrad"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])", "_", name.replace(">", "_"))
    return _python_name(words.lower())


def _shown(default: Any) -> Any:
    """Returns an `AttrValue` as a signature shows it. A call leaves defaults to the op."""
    kind = default.WhichOneof("value")
    if kind == "list":
        return [item for _, items in default.list.ListFields() for item in items]
    return as_dtype(default.type) if kind == "type" else getattr(default, kind)


def _wrap(op: Any) -> Callable[..., Any]:
    """Returns a function of the inputs, the required attributes, the others and `name`."""
    import inspect

    implied = {
        attr for x in op.input_arg for attr in (x.type_attr, x.number_attr, x.type_list_attr)
    }
    attrs = [attr for attr in op.attr if attr.name not in implied]
    defaults = {
        attr.name: _shown(attr.default_value) for attr in attrs if attr.HasField("default_value")
    }
    required = [each.name for each in (*op.input_arg, *attrs) if each.name not in defaults]
    names = {_python_name(name): name for name in (*required, *defaults)}
    parameter = functools.partial(inspect.Parameter, kind=inspect.Parameter.POSITIONAL_OR_KEYWORD)
    signature = inspect.Signature(
        [
            parameter(own, default=defaults.get(name, inspect.Parameter.empty))
            for own, name in names.items()
        ]
        + [parameter("name", default=None)]
    )
    run = getattr(raw, op.name)

    def function(*args: Any, **kwargs: Any) -> Any:
        given = signature.bind(*args, **kwargs).arguments
        return run(**{names.get(own, own): value for own, value in given.items()})

    function.__name__ = function.__qualname__ = _snake_case(op.name)
    function.__doc__ = f"Runs the op {op.name}."
    function.__dict__["__signature__"] = signature
    return function


@functools.cache
def _module_of(op_list: bytes) -> types.ModuleType:
    from tensorflow.core.framework.op_def_pb2 import OpList

    module = types.ModuleType("op_library")
    for op in OpList.FromString(op_list).op:
        setattr(module, _snake_case(op.name), _wrap(op))
        setattr(module, op.name, getattr(raw, op.name))
    return module


def load_op_library(library_filename: str | os.PathLike[str]) -> Any:
    """Loads a plugin written against the C API, and returns a module with a function per op.

    The op `ZeroOut` becomes `zero_out`. Loading a library again returns the same module.

    Raises:
      tf.errors.NotFoundError: If the library cannot be loaded.
    """
    return _module_of(_load(library_filename))


def load_library(library_location: str | os.PathLike[str]) -> None:
    """Loads a plugin, or each shared library in a folder. Their ops appear in `tf.raw_ops`.

    Raises:
      FileNotFoundError: If there is nothing at `library_location`.
      tf.errors.NotFoundError: If a library cannot be loaded.
    """
    location = os.path.abspath(library_location)
    if not os.path.exists(location):
        raise FileNotFoundError(errno.ENOENT, "There is no library or folder", library_location)
    if not os.path.isdir(location):
        _load(location)
        return
    for name in sorted(filter(_SHARED_LIBRARY.search, os.listdir(location))):
        _load(os.path.join(location, name))
