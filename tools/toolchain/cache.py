"""The per-user cache of installed tools: one folder for each set of pins, made once."""

from __future__ import annotations

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]


class SetupError(Exception):
    """A tool could not be installed. The message says what to do about it."""


def root() -> Path:
    """Returns the folder that holds everything installed or cached for this user."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "rillflow"


def report(message: str) -> None:
    """Shows progress on the standard error, which keeps the standard output for results."""
    print(f"rillflow: {message}", file=sys.stderr, flush=True)


def run(command: Sequence[str | Path], cwd: Path | None = None) -> str:
    """Runs one step of an installation and returns its output, or raises with all it printed."""
    words = [str(word) for word in command]
    result = subprocess.run(words, cwd=cwd, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise SetupError(f"`{' '.join(words)}` failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def ensure(name: str, pins: Sequence[str], install: Callable[[Path], None]) -> Path:
    """Returns the folder for these pins, calling `install` on it unless that has been done.

    Conda packages record their prefix, so the folder is filled in place and then marked as
    complete. Concurrent callers wait on a lock, and an interrupted installation starts again.
    """
    key = hashlib.sha256("\0".join(pins).encode()).hexdigest()[:12]
    folder = root() / f"{name}-{key}"
    marker = folder / ".complete"
    if marker.exists():
        return folder
    root().mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            report(f"waiting for another process to install {name}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        if not marker.exists():
            report(f"installing {name} in {folder}")
            start = time.monotonic()
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            install(folder)
            marker.touch()
            report(f"installed {name} in {time.monotonic() - start:.0f} s")
    return folder
