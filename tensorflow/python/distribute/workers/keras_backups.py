"""Makes Keras's `BackupAndRestore` work with several workers, of which it knows nothing.

Left alone, they would write and remove the same files at once, or resume from different epochs.
So each works in a temporary folder. Only the chief's backup is kept, and it sends that to the
others, so they need not share a file system.
"""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tensorflow.python.files import gfile, staging
from tensorflow.python.files.open_file import GFile

_PATHS = ("_weights_path", "_training_metadata_path")
_SETTINGS = ("backup_dir", *_PATHS, "_prev_weights_path", "_prev_training_metadata_path")
_STAGE = "backup"

Method = Callable[..., Any]


@contextlib.contextmanager
def _working_in(callback: Any, folder: str) -> Iterator[None]:
    before = {name: getattr(callback, name) for name in _SETTINGS}
    moved = {name: os.path.join(folder, os.path.basename(path)) for name, path in before.items()}
    vars(callback).update(moved, backup_dir=folder)
    try:
        yield
    finally:
        vars(callback).update(before)


def _save(callback: Any, extended: Any, save: Method) -> None:
    # All save, because reading a metric's variables takes all of them.
    place: contextlib.AbstractContextManager[str] = tempfile.TemporaryDirectory()
    if extended._worker_index == 0:
        gfile.makedirs(callback.backup_dir)
        place = staging.replacing(callback.backup_dir, _STAGE)
    with place as folder, _working_in(callback, folder):
        save()


def _restore(callback: Any, extended: Any, restore: Method) -> None:
    is_chief = extended._worker_index == 0
    if is_chief and gfile.exists(callback.backup_dir):
        staging.recover(callback.backup_dir, _STAGE)
    with tempfile.TemporaryDirectory() as folder:
        for path in (getattr(callback, name) for name in _PATHS):
            contents = b""
            if is_chief and gfile.exists(path):
                with GFile(path, "rb") as file:
                    contents = file.read()
            contents = extended._collectives.exchange_bytes("restoring a backup", contents)[0]
            if len(contents):
                Path(folder, os.path.basename(path)).write_bytes(contents)
        with _working_in(callback, folder):
            restore()


def _remove(callback: Any, extended: Any, remove: Method) -> None:
    if extended._worker_index == 0:
        remove()


def _wrapped(method: Method, wrapper: Method) -> Method:
    @functools.wraps(method)
    def on_any_strategy(callback: Any, *args: Any, **kwargs: Any) -> Any:
        call = functools.partial(method, callback, *args, **kwargs)
        strategy = getattr(callback.model, "distribute_strategy", None)
        if strategy is None or not strategy.extended._in_multi_worker_mode():
            return call()
        return wrapper(callback, strategy.extended, call)

    return on_any_strategy


@functools.cache
def _adapt(cls: type) -> None:
    wrappers = {"on_train_begin": _restore, "_save_model": _save, "on_train_end": _remove}
    for name, wrapper in wrappers.items():
        setattr(cls, name, _wrapped(getattr(cls, name), wrapper))


def adapt_if_imported() -> None:
    """Wraps the callback's methods once. Under other strategies they do as before."""
    if (callbacks := sys.modules.get("keras.callbacks")) is not None:
        _adapt(callbacks.BackupAndRestore)
