"""The file system that serves, through fsspec, the URI schemes that the core lacks."""

from __future__ import annotations

import contextlib
import datetime
import posixpath
import threading
from collections.abc import Iterator
from typing import Any

from tensorflow.python.files.paths import to_bytes, to_text
from tensorflow.python.framework import errors
from tensorflow.python.framework.per_process import per_process

_CODES = (
    (FileNotFoundError, errors.NOT_FOUND),
    (FileExistsError, errors.ALREADY_EXISTS),
    (PermissionError, errors.PERMISSION_DENIED),
    ((IsADirectoryError, NotADirectoryError), errors.FAILED_PRECONDITION),
    ((ConnectionError, TimeoutError), errors.UNAVAILABLE),
    (NotImplementedError, errors.UNIMPLEMENTED),
)


def _locate(path: str) -> tuple[Any, str]:
    scheme = path.partition("://")[0]
    try:
        import fsspec

        fsspec.get_filesystem_class(scheme)
    except (ImportError, ValueError) as error:
        raise NotImplementedError(
            f"File system scheme '{scheme}' not implemented. It needs the package fsspec, and one "
            f"that gives fsspec this scheme ({error})"
        ) from None
    if "::" in path:
        raise NotImplementedError("fsspec's chains of file systems, with '::', are not supported")
    return fsspec.core.url_to_fs(path)


def _nanoseconds(info: dict[str, Any]) -> int:
    # Each file system has its own name for the time.
    for key in ("mtime", "LastModified", "last_modified", "created"):
        time = info.get(key)
        if isinstance(time, datetime.datetime):
            time = time.timestamp()
        if isinstance(time, (int, float)):
            return int(time * 1e9)
    return 0


class _File:
    """An open file, whose methods are the operations that take one."""

    # Some file systems hand every reader of a path the same object.
    _locks = tuple(per_process(threading.Lock) for _ in range(64))

    def __init__(self, file: Any) -> None:
        self._file = file
        self._lock = self._locks[(id(file) >> 4) % len(self._locks)]
        self.write, self.flush, self.close = file.write, file.flush, file.close

    def read(self, offset: int, count: int) -> bytes:
        with self._lock():
            self._file.seek(offset)
            data = self._file.read(count)
            while len(data) < count and (more := self._file.read(count - len(data))):
                data += more
        return data

    def size(self) -> int:
        with self._lock():
            return self._file.seek(0, 2)


class _Entry:
    """A path, whose methods are the other operations."""

    def __init__(self, path: str) -> None:
        self._system, self._path = _locate(path)

    def open(self, mode: str) -> _File:
        return _File(self._system.open(self._path, mode))

    def stat(self) -> tuple[int, ...]:
        try:
            info = self._system.info(self._path)
        except FileNotFoundError:
            return ()
        return info.get("size") or 0, _nanoseconds(info), int(info["type"] == "directory")

    def _children(self, directory: str) -> Iterator[str]:
        self._system.invalidate_cache(directory)
        paths = (path.rstrip("/") for path in self._system.ls(directory, detail=False))
        return (path for path in paths if path != directory.rstrip("/"))

    def make_directory(self) -> None:
        self._system.makedirs(self._path, exist_ok=True)

    def remove_file(self) -> None:
        self._system.info(self._path)
        self._system.rm_file(self._path)

    # fsspec's own `rm` and `mv` would take brackets and stars for patterns.
    def remove_tree(self) -> None:
        self._empty(self._path, None)

    def rename(self, target: bytes) -> None:
        destination = _locate(to_text(target))[1]
        if destination.startswith(self._path + "/"):
            raise IsADirectoryError("a directory cannot move into itself")
        if destination != self._path:
            self._empty(self._path, destination)

    def _empty(self, path: str, destination: str | None) -> None:
        """Removes a file or a tree, having copied each file to `destination` if there is one."""
        system = self._system
        if system.info(path)["type"] != "directory":
            if destination:
                system.cp_file(path, destination)
            system.rm_file(path)
            return
        if destination:
            system.makedirs(destination, exist_ok=True)
        for child in self._children(path):
            self._empty(child, destination and f"{destination}/{posixpath.basename(child)}")
        # In an object store, a directory goes away with its last file.
        with contextlib.suppress(FileNotFoundError):
            system.rmdir(path)

    def list(self) -> Any:
        return [to_bytes(posixpath.basename(path)) for path in self._children(self._path)]


def perform(operation: str, path: bytes, arguments: tuple[Any, ...]) -> tuple[int, Any]:
    """Runs an operation for the core. Returns 0 and the result, or an error's code and message."""
    try:
        if arguments and isinstance(arguments[0], _File):
            return errors.OK, getattr(arguments[0], operation)(*arguments[1:])
        return errors.OK, getattr(_Entry(to_text(path)), operation)(*arguments)
    except Exception as error:
        code = next((code for cls, code in _CODES if isinstance(error, cls)), errors.UNKNOWN)
        return code, path + to_bytes(f"; {type(error).__name__}: {error}")
