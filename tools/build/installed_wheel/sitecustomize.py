"""Lets tests, and the programs that they start, import the modules that the wheel leaves out.

Under --config=wheel the runfiles hold only those: tests, their support and the examples.
"""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

_RUNFILES = Path(__file__).absolute().parents[3]


class _RunfilesFinder:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not name.startswith("tensorflow."):
            return None
        return PathFinder.find_spec(name, [str(_RUNFILES.joinpath(*name.split(".")[:-1]))])


sys.meta_path.append(_RunfilesFinder)
