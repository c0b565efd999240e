"""Starts a worker: `python worker_main.py FRAMEWORK DESCRIPTOR`."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    # The folder above cannot go on the path: its `math` and `random` would hide Python's.
    spec = importlib.util.spec_from_file_location(
        "benchmarks", Path(__file__).with_name("__init__.py")
    )
    assert spec is not None
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    importlib.import_module("benchmarks.timer").serve(sys.argv[1], int(sys.argv[2]))
