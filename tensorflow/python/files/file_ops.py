"""The ops on whole files."""

from __future__ import annotations

from typing import Any

from tensorflow.python.files.paths import to_operand
from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.variables.variable import Variable


def read_file(filename: Any, name: str | None = None) -> Tensor:
    """Returns all the bytes of a file, as a string scalar."""
    return raw.ReadFile(to_operand(filename), name=name)


def write_file(filename: Any, contents: TensorLike, name: str | None = None) -> Any:
    """Writes a string scalar to a file, making its directory if need be."""
    return raw.WriteFile(to_operand(filename), contents, name=name)


def matching_files(pattern: Any, name: str | None = None) -> Tensor:
    """Returns the sorted paths that fit a pattern, or any of a vector of them."""
    return raw.MatchingFiles(to_operand(pattern), name=name)


def match_filenames_once(pattern: Any, name: str | None = None) -> Variable:
    """Returns a variable that holds the paths which fit `pattern` now."""
    return Variable(
        matching_files(pattern),
        trainable=False,
        validate_shape=False,
        name=name or "matching_filenames",
    )
