"""The entry point of every Python test: runs pytest as Bazel's test protocol asks."""

from __future__ import annotations

import importlib
import os
import sys
from pathlib import Path

import pytest


def _restart_with(libraries: str) -> None:
    os.environ["LD_PRELOAD"] = libraries
    # CPython frees little at exit, and its own allocator would hide errors in objects.
    os.environ["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
    os.environ["PYTHONMALLOC"] = "malloc"
    # A report ends the process, so output that pytest had captured would be lost.
    os.execv(sys.executable, [sys.executable, *sys.argv, "--capture=sys"])


def _use_installed_wheel() -> None:
    """Restarts in the interpreter that has the wheel, and there imports the test's package."""
    python = os.environ.get("RILLFLOW_WHEEL_PYTHON")
    if not python:
        sys.exit("--config=wheel needs RILLFLOW_WHEEL_PYTHON, an interpreter that has the wheel.")
    if not os.environ.pop("RILLFLOW_RESTARTED", None):
        os.execve(python, [python, *sys.argv], {**os.environ, "RILLFLOW_RESTARTED": "1"})
    origin = importlib.import_module("tensorflow").__file__
    if not origin or not Path(origin).is_relative_to(sys.prefix):
        sys.exit(f"{python} does not import an installed wheel: `tensorflow` is at {origin}.")
    # Otherwise pytest would make empty packages of the folders above the test.
    importlib.import_module(".".join(Path(sys.argv[1]).parent.parts))


def main() -> int:
    """Runs the tests that the command line names, and returns the exit status."""
    if libraries := os.environ.pop("RILLFLOW_PRELOAD", None):
        _restart_with(libraries)
    if any(Path(folder).name == "installed_wheel" for folder in sys.path):
        _use_installed_wheel()
    options = ["-q", "--tb=short", "--rootdir=."]
    if report := os.environ.get("XML_OUTPUT_FILE"):
        options.append(f"--junitxml={report}")
    if scratch := os.environ.get("TEST_TMPDIR"):
        options.append(f"--basetemp={scratch}/pytest")
    if expression := os.environ.get("TESTBRIDGE_TEST_ONLY"):  # From --test_filter.
        options += ["-k", expression]
    return pytest.main([*options, *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
