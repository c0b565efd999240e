"""The hermetic Python with the built package importable: `bazel run //tools:python -- ARGS`."""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":
    # Bazel's PYTHONPATH names the built package, and its PYTHONSAFEPATH keeps the source folder
    # of the same name off the path.
    os.chdir(os.environ.get("BUILD_WORKING_DIRECTORY", "."))
    os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
