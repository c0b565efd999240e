"""Calls the C API of the library that Python has loaded, so that plugins need no bindings."""

from __future__ import annotations

import ctypes
import functools
from typing import Any

from tensorflow.python.bindings import _core  # noqa: F401 (loads the library)
from tensorflow.python.framework.errors import exception_for


class Buffer(ctypes.Structure):
    """A `TF_Buffer`."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("length", ctypes.c_size_t),
        ("deallocator", ctypes.c_void_p),
    )


class Pointer(ctypes.c_void_p):
    """As a subclass, it stays a pointer when it is returned, and does not become an int."""


@functools.cache
def library() -> ctypes.CDLL:
    """Returns libtensorflow.so."""
    loaded = ctypes.CDLL("libtensorflow.so")
    loaded.TF_NewStatus.restype = loaded.TF_LoadLibrary.restype = Pointer
    loaded.TF_Message.restype = ctypes.c_char_p
    loaded.TF_GetOpList.restype = Buffer
    return loaded


def call(name: str, *arguments: Any) -> Any:
    """Calls a function whose last parameter is a status, and raises the error in that."""
    api = library()
    status = api.TF_NewStatus()
    try:
        result = getattr(api, name)(*arguments, status)
        if code := api.TF_GetCode(status):
            raise exception_for(code, api.TF_Message(status).decode(errors="replace"))
        return result
    finally:
        api.TF_DeleteStatus(status)
