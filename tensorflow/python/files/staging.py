"""Replacing files so that a crash or a full disk leaves either the old ones or the new ones."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator

from tensorflow.python.bindings import _core
from tensorflow.python.files.paths import Path, to_bytes, to_text


@contextlib.contextmanager
def replacing(directory: Path, name: str, obsolete: Iterable[str] = ()) -> Iterator[str]:
    """Yields an empty directory, whose entries then replace their namesakes in `directory`.

    The entries in `obsolete` go away with the same step, and any others stay. Nothing changes if
    the block raises. Readers must call `recover` with the same `name` first.
    """
    staged = _core.files.StagedFiles(to_bytes(directory), to_bytes(name))
    try:
        yield to_text(staged.path())
        staged.commit([to_bytes(entry) for entry in obsolete])
    finally:
        staged.discard()


def recover(directory: Path, name: str) -> None:
    """Finishes a replacement that was cut short after its files were complete."""
    _core.files.recover(to_bytes(directory), to_bytes(name))


def write_atomically(path: Path, contents: bytes) -> None:
    """Replaces one file."""
    _core.files.write_atomically(to_bytes(path), contents)
