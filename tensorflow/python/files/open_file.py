"""`tf.io.gfile.GFile`."""

from __future__ import annotations

import io
import sys
from typing import Any, Self

from tensorflow.python.bindings import _core
from tensorflow.python.files import gfile
from tensorflow.python.files.paths import Path, to_bytes
from tensorflow.python.framework import errors


class GFile:
    """A file of any file system, which is opened when it is first read or written.

    Text is UTF-8, and its lines are read without carriage returns.
    """

    def __init__(self, name: Path, mode: str = "r") -> None:
        self._name, self._mode = name, mode
        self._path = to_bytes(name)
        self._access = mode.replace("b", "")
        if self._access not in ("r", "w", "a", "r+", "w+", "a+"):
            message = f"The mode must be r, w, a, r+, w+ or a+, with or without b, not {mode!r}."
            raise errors.InvalidArgumentError(None, None, message)
        self._input: Any = None
        self._output: Any = None
        self._written = 0
        self._is_closed = False

    @property
    def name(self) -> Path:
        """The path, as it was given."""
        return self._name

    @property
    def mode(self) -> str:
        """The mode, as it was given."""
        return self._mode

    @property
    def closed(self) -> bool:
        """Whether `close` has been called since it was last used."""
        return self._is_closed

    def _require(self, letters: str, purpose: str) -> None:
        if self._access[-1] not in letters:
            message = f"{self._name!r} isn't open for {purpose}"
            raise errors.PermissionDeniedError(None, None, message)
        self._is_closed = False

    def _reader(self) -> Any:
        self.flush()
        if self._input is None:
            self._require("r+", "reading")
            self._input = _core.files.InputStream(self._path, "")
        return self._input

    def _writer(self) -> Any:
        if self._output is None:
            self._require("wa+", "writing")
            # Nothing can be written in the middle of a file, so "r+" appends too.
            appends = self._access[0] != "w"
            self._output = _core.files.OutputStream(self._path, appends)
            self._written = self.size() if appends and gfile.exists(self._path) else 0
        return self._output

    def size(self) -> int:
        """Returns the file's length in bytes."""
        self.flush()
        return gfile.stat(self._path).length

    def write(self, file_content: Any) -> None:
        """Appends text or bytes."""
        if not isinstance(file_content, bytes):
            is_text = isinstance(file_content, str)
            file_content = file_content.encode() if is_text else bytes(memoryview(file_content))
        self._writer().write(file_content)
        self._written += len(file_content)

    def read(self, n: int | None = -1) -> Any:
        """Returns the next `n` bytes, or all the rest. In text mode it finishes the character."""
        reader = self._reader()
        data = reader.read(sys.maxsize if n is None or n < 0 else n)
        while "b" not in self._mode:
            try:
                return data.decode()
            except UnicodeDecodeError as error:
                if error.reason != "unexpected end of data" or not (more := reader.read(1)):
                    raise
                data += more
        return data

    def readline(self) -> Any:
        """Returns the next line with its newline, or nothing at the end."""
        line = self._reader().read_line()
        return line if "b" in self._mode else line.replace(b"\r", b"").decode()

    def readlines(self) -> list[Any]:
        """Returns the remaining lines."""
        return list(self)

    def seek(self, offset: int | None = None, whence: int = 0, position: int | None = None) -> None:
        """Goes on reading at `offset` from the start, here or the end, for `whence` 0, 1 or 2."""
        offsets = [value for value in (offset, position) if value is not None]
        if len(offsets) != 1:
            raise TypeError("seek takes one of `offset` and `position`.")
        if whence not in (0, 1, 2):
            raise errors.InvalidArgumentError(None, None, f"whence is 0, 1 or 2, not {whence}.")
        reader = self._reader()
        reader.seek(offsets[0] + (int, reader.tell, self.size)[whence]())

    def seekable(self) -> bool:
        """True: reading can go on anywhere."""
        return True

    def tell(self) -> int:
        """Returns the offset of the next read or, if it cannot be read, of the next write."""
        if self._access[-1] in "r+":
            return self._reader().tell()
        self._writer()
        return self._written

    def fileno(self) -> int:
        """Raises `io.UnsupportedOperation`, since the file may not be the system's."""
        raise io.UnsupportedOperation("A GFile has no file descriptor.")

    def flush(self) -> None:
        """Lets others read what has been written."""
        if self._output is not None:
            self._output.flush()

    def close(self) -> None:
        """Finishes the file."""
        output, self._input, self._output, self._is_closed = self._output, None, None, True
        if output is not None:
            output.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if line := self.readline():
            return line
        raise StopIteration

    next = __next__
