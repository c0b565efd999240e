"""Paths as users give them, and as the core takes them."""

from __future__ import annotations

import os
from typing import Any, TypeAlias

from tensorflow.python.framework.tensor import EagerTensor

Path: TypeAlias = "str | bytes | os.PathLike[Any]"


def to_text(path: Any) -> str:
    """Takes text, bytes, a path object or an eager string. Bytes that are not UTF-8 survive."""
    path = os.fspath(path.numpy() if isinstance(path, EagerTensor) else path)
    return path.decode(errors="surrogateescape") if isinstance(path, bytes) else path


def to_bytes(path: Any) -> bytes:
    """The inverse of `to_text`, for anything that it takes."""
    return to_text(path).encode(errors="surrogateescape")


def to_operand(path: Any) -> Any:
    """Returns what an op can take for a path, a tensor of them or a list of them."""
    if isinstance(path, (list, tuple)):
        return [to_operand(each) for each in path]
    return to_bytes(path) if isinstance(path, (str, os.PathLike)) else path
