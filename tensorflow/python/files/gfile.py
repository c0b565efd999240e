"""Operations on the files and directories of any file system."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from tensorflow.python.bindings import _core
from tensorflow.python.files.paths import Path, to_bytes, to_text
from tensorflow.python.framework import errors

_files = _core.files


class FileStatistics(NamedTuple):
    """A file's length in bytes and when it last changed, in nanoseconds since 1970."""

    length: int
    mtime_nsec: int
    is_directory: bool


def exists(path: Path) -> bool:
    """Whether there is a file or a directory at `path`."""
    return _files.exists(to_bytes(path))


def isdir(path: Path) -> bool:
    """Whether `path` is a directory. It is not if its file system cannot be reached."""
    try:
        return _files.is_directory(to_bytes(path))
    except errors.OpError:
        return False


def stat(path: Path) -> FileStatistics:
    """Returns the `length`, `mtime_nsec` and `is_directory` of `path`."""
    length, modified, is_directory = _files.stat(to_bytes(path))
    return FileStatistics(length, modified, bool(is_directory))


def listdir(path: Path) -> list[str]:
    """Returns the names in a directory, sorted."""
    if not _files.is_directory(to_bytes(path)):
        raise errors.NotFoundError(None, None, f"Could not find directory {to_text(path)}")
    return [to_text(name) for name in _files.list(to_bytes(path))]


def glob(pattern: Path | Iterable[Path]) -> list[str]:
    """Returns the paths that fit a pattern of `*`, `?` and `[a-z]`, or each of several in turn."""
    patterns: Any = [pattern] if isinstance(pattern, (str, bytes)) else pattern
    if not isinstance(patterns, Iterable) or getattr(patterns, "ndim", None) == 0:
        patterns = [pattern]
    return [to_text(path) for each in patterns for path in _files.match(to_bytes(each))]


def join(path: Path, *paths: Path) -> str:
    """Joins the parts of a path with slashes."""
    return posixpath.join(to_text(path), *map(to_text, paths))


def mkdir(path: Path) -> None:
    """Makes a directory, unless it exists. Its parent must."""
    _files.make_directory(to_bytes(path))


def makedirs(path: Path) -> None:
    """Makes a directory and its parents, where they are missing."""
    _files.make_directories(to_bytes(path))


def remove(path: Path) -> None:
    """Removes a file."""
    _files.remove_file(to_bytes(path))


def rmtree(path: Path) -> None:
    """Removes a directory and all that it holds, without following links."""
    _files.remove_tree(to_bytes(path))


def _target(path: Path, overwrite: bool) -> bytes:
    if not overwrite and exists(path):
        raise errors.AlreadyExistsError(None, None, f"{to_text(path)}: file already exists")
    return to_bytes(path)


def copy(src: Path, dst: Path, overwrite: bool = False) -> None:
    """Copies a file, with its permissions, also from one file system to another."""
    _files.copy(to_bytes(src), _target(dst, overwrite))


def rename(src: Path, dst: Path, overwrite: bool = False) -> None:
    """Moves a file or a directory within its file system."""
    _files.rename(to_bytes(src), _target(dst, overwrite))


def walk(
    top: Path, topdown: bool = True, onerror: Callable[[Exception], Any] | None = None
) -> Iterator[tuple[str, list[str], list[str]]]:
    """Yields each directory from `top` down, with the names of its directories and its files."""
    top = to_text(top)
    try:
        names = listdir(top)
    except errors.NotFoundError as error:
        if onerror:
            onerror(error)
        return
    directories: list[str] = []
    files: list[str] = []
    for name in names:
        (directories if isdir(join(top, name)) else files).append(name)
    if topdown:
        yield top, directories, files
    for name in directories:
        yield from walk(join(top, name), topdown, onerror)
    if not topdown:
        yield top, directories, files


def get_registered_schemes() -> list[str]:
    """Returns the URI schemes of the core. Any other goes to fsspec, if that is installed."""
    return _files.schemes()
