"""The entry point of every Python test: runs pytest as Bazel's test protocol asks."""

from __future__ import annotations

import os
import sys

import pytest


def main() -> int:
    """Runs the tests that the command line names, and returns the exit status."""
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
