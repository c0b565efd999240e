"""The file `checkpoint`, which lists the checkpoints of a directory."""

from __future__ import annotations

import posixpath
import re
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tensorflow.python.debugging.logs import get_logger
from tensorflow.python.files import gfile, staging
from tensorflow.python.files.open_file import GFile
from tensorflow.python.files.paths import Path, to_text
from tensorflow.python.framework import errors


def get_checkpoint_state(checkpoint_dir: Path, latest_filename: str | None = None) -> Any:
    """Returns a directory's `CheckpointState`, with usable paths, or None if it has none."""
    from google.protobuf import text_format

    from tensorflow.core.protobuf.checkpoint_state_pb2 import CheckpointState

    path = gfile.join(checkpoint_dir, latest_filename or "checkpoint")
    if not gfile.exists(path):
        return None
    try:
        with GFile(path) as file:
            state = text_format.Merge(file.read(), CheckpointState())
    except (errors.OpError, text_format.ParseError, UnicodeDecodeError) as error:
        get_logger().warning("%s cannot be read, and is ignored: %s", path, error)
        return None
    if not state.model_checkpoint_path:
        raise ValueError(f"{path} names no checkpoint.")

    def located(prefix: str) -> str:
        return prefix if "://" in prefix else gfile.join(checkpoint_dir, prefix)

    state.model_checkpoint_path = located(state.model_checkpoint_path)
    state.all_model_checkpoint_paths[:] = map(located, list(state.all_model_checkpoint_paths))
    return state


def record(
    directory: str,
    prefixes: Sequence[str],
    timestamps: Sequence[float] = (),
    last_preserved_timestamp: float = 0.0,
) -> None:
    """Replaces the list. The newest comes last. Paths are relative, so the directory can move."""
    from google.protobuf import text_format

    from tensorflow.core.protobuf.checkpoint_state_pb2 import CheckpointState

    names = [posixpath.relpath(prefix, directory or ".") for prefix in prefixes]
    state = CheckpointState(
        model_checkpoint_path=names[-1],
        all_model_checkpoint_paths=names,
        all_model_checkpoint_timestamps=timestamps,
        last_preserved_timestamp=last_preserved_timestamp,
    )
    text = text_format.MessageToString(state)
    staging.write_atomically(gfile.join(directory, "checkpoint"), text.encode())


def checkpoint_exists(checkpoint_prefix: Path) -> bool:
    """Whether there is a checkpoint at this prefix."""
    return gfile.exists(to_text(checkpoint_prefix) + ".index")


def remove_checkpoint(prefix: str) -> None:
    """Removes a checkpoint's files, the index first."""
    directory, base = posixpath.split(prefix)
    if not gfile.isdir(directory or "."):
        return
    staging.recover(directory, base)
    pattern = re.compile(re.escape(base) + r"\.(index|data-\d{5}-of-\d{5})")
    for name in filter(pattern.fullmatch, reversed(gfile.listdir(directory or "."))):
        try:
            gfile.remove(gfile.join(directory, name))
        except errors.NotFoundError:
            continue  # Another process was first.


def latest_checkpoint(checkpoint_dir: Path, latest_filename: str | None = None) -> str | None:
    """Returns the prefix of a directory's newest checkpoint, or None."""
    state = get_checkpoint_state(checkpoint_dir, latest_filename)
    if state is None:
        return None
    if checkpoint_exists(state.model_checkpoint_path):
        return state.model_checkpoint_path
    get_logger().error("The checkpoint %s is listed, but missing.", state.model_checkpoint_path)
    return None


def checkpoints_iterator(
    checkpoint_dir: Path,
    min_interval_secs: float = 0,
    timeout: float | None = None,
    timeout_fn: Callable[[], bool] | None = None,
) -> Iterator[str]:
    """Yields the newest checkpoint of a directory whenever there is another.

    It ends after waiting `timeout` seconds for one, unless `timeout_fn` then returns false.
    """
    previous = None
    while True:
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        while (prefix := latest_checkpoint(checkpoint_dir)) in (None, previous):
            if (left := deadline - time.monotonic()) <= 0:
                break
            time.sleep(min(left, 1))
        if prefix is not None and prefix != previous:
            earliest = time.monotonic() + min_interval_secs
            yield (previous := prefix)
            time.sleep(max(0, earliest - time.monotonic()))
        elif timeout_fn is None or timeout_fn():
            return
