"""The entry point of every Python test: runs pytest as Bazel's test protocol asks."""

from __future__ import annotations

import os
import sys

import pytest


def _restart_with(libraries: str) -> None:
    os.environ["LD_PRELOAD"] = libraries
    # CPython frees little at exit, and its own allocator would hide errors in objects.
    os.environ["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
    os.environ["PYTHONMALLOC"] = "malloc"
    # A report ends the process, so output that pytest had captured would be lost.
    os.execv(sys.executable, [sys.executable, *sys.argv, "--capture=sys"])


def main() -> int:
    """Runs the tests that the command line names, and returns the exit status."""
    if libraries := os.environ.pop("RILLFLOW_PRELOAD", None):
        _restart_with(libraries)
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
