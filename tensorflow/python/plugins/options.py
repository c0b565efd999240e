"""A file system's options, to and from the structs of filesystem_interface.h."""

from __future__ import annotations

import ctypes
from typing import Any

from tensorflow.python.plugins import c_api

_INT, _REAL, _BUFFER = range(3)


class _Bytes(ctypes.Structure):
    _fields_ = (("data", ctypes.POINTER(ctypes.c_char)), ("length", ctypes.c_int))


class _Value(ctypes.Union):
    _fields_ = (("int", ctypes.c_int64), ("real", ctypes.c_double), ("buffer", _Bytes))


class _Values(ctypes.Structure):
    _fields_ = (("type", ctypes.c_int), ("count", ctypes.c_int), ("items", ctypes.POINTER(_Value)))


class _Option(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("description", ctypes.c_char_p),
        ("per_file", ctypes.c_int),
        ("values", ctypes.POINTER(_Values)),
    )


def _pack(value: Any) -> tuple[int, _Value]:
    if isinstance(value, int) and -(2**63) <= value < 2**63:
        return _INT, _Value(int=value)
    if isinstance(value, float):
        return _REAL, _Value(real=value)
    if isinstance(value, str | bytes):
        data = value.encode() if isinstance(value, str) else value
        return _BUFFER, _Value(buffer=_Bytes(ctypes.create_string_buffer(data), len(data)))
    raise TypeError(f"An option's value must be an int64, a float or a string, but is {value!r}.")


def _unpack(kind: int, value: _Value) -> Any:
    if kind == _BUFFER:
        return value.buffer.data[: value.buffer.length]
    return value.int if kind == _INT else value.real


def write(scheme: str, name: str, values: list[Any]) -> None:
    """Sets an option to one or more values of one type."""
    packed = [_pack(value) for value in values]
    if len({kind for kind, _ in packed}) != 1:
        raise TypeError(f"An option needs one or more values of one type, but got {values!r}.")
    items = (_Value * len(packed))(*(value for _, value in packed))
    listed = _Values(packed[0][0], len(packed), items)
    option = _Option(name.encode(), b"", 0, ctypes.pointer(listed))
    c_api.call("TF_SetFilesystemOption", scheme.encode(), ctypes.byref(option))


def read(scheme: str) -> dict[str, list[Any]]:
    """Returns every option's values."""
    found = {}

    @ctypes.CFUNCTYPE(None, ctypes.POINTER(_Option), ctypes.c_void_p)
    def visit(pointer: Any, _: Any) -> None:
        option = pointer.contents
        values = option.values.contents if option.values else _Values()
        items = (values.items[i] for i in range(values.count))
        found[option.name.decode()] = [_unpack(values.type, item) for item in items]

    c_api.call("TF_ForEachFilesystemOption", scheme.encode(), visit, None)
    return found
