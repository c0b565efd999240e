"""Runs a function of a test file as a program of its own, which may fork, be signalled and exit."""

from __future__ import annotations

import contextlib
import os
import resource
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

# Only a hang takes this long, even under a sanitizer.
PATIENCE = 120

_PROGRAM = """
import ast, importlib.util, sys
_, path, name, arguments = sys.argv
spec = importlib.util.spec_from_file_location("program", path)
module = sys.modules["program"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
getattr(module, name)(*ast.literal_eval(arguments))
"""


@contextlib.contextmanager
def started(function: Callable[..., Any], *literals: Any) -> Iterator[subprocess.Popen[str]]:
    """Starts `function(*literals)`, with pipes. The block's end kills it and its children."""
    path = function.__code__.co_filename
    options = ["-W", "ignore:This process", "-c", _PROGRAM]  # Python warns of forks among threads.
    with subprocess.Popen(
        [sys.executable, *options, path, function.__name__, repr(literals)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
    ) as process:
        try:
            yield process
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)


def ending(process: subprocess.Popen[str]) -> str:
    """Returns the rest of the output, once the process has ended well and without complaint."""
    output, complaints = process.communicate(timeout=PATIENCE)
    assert (process.returncode, complaints) == (0, ""), f"{process.returncode}: {complaints}"
    return output


def run(function: Callable[..., Any], *literals: Any) -> str:
    """Returns what `function(*literals)` prints in a new process, which must end well."""
    with started(function, *literals) as process:
        return ending(process)


def limit_memory(spare_bytes: int) -> None:
    """Limits what this process may add to its memory."""
    # A sanitizer has reserved terabytes, holds on to freed memory, and dies if it gets no more. So
    # there it is ASAN_OPTIONS that limits each block.
    if "ASAN_OPTIONS" in os.environ:
        spare_bytes += 8 << 30
    pages = int(Path("/proc/self/statm").read_text().split()[5])
    most = pages * resource.getpagesize() + spare_bytes
    resource.setrlimit(resource.RLIMIT_DATA, (most, most))
