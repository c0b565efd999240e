"""Tells this package's source files from the user's, so that errors point at the user's line."""

from __future__ import annotations

import os

import tensorflow.python

_IMPLEMENTATION = os.path.dirname(tensorflow.python.__file__) + os.sep


def is_own_file(path: str) -> bool:
    """Whether `path` is part of the implementation. Its tests count as users."""
    return path.startswith(_IMPLEMENTATION) and not path.endswith("_test.py")
