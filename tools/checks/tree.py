"""Checks of the repository as a whole. Each returns its complaints."""

from __future__ import annotations

import collections
from collections.abc import Collection, Iterable
from pathlib import PurePath

_SOURCE_SUFFIXES = (".c", ".cc", ".cu", ".h", ".proto", ".py", ".pyi")


def case_clashes(files: Iterable[str]) -> list[str]:
    """Finds the files and folders that a file system without case could not tell apart."""
    spellings = collections.defaultdict(set)
    for file in files:
        for path in map(str, (file, *PurePath(file).parents)):
            spellings[path.casefold()].add(path)
    clashes = (sorted(paths) for paths in spellings.values() if len(paths) > 1)
    return [f"{' and '.join(paths)} differ only in case" for paths in clashes]


def files_without_target(files: Iterable[str], inputs: Collection[str]) -> list[str]:
    """Finds the source files that are not among `inputs`, those of all targets."""
    sources = (file for file in files if file.endswith(_SOURCE_SUFFIXES))
    return [f"{file} belongs to no target" for file in sources if file not in inputs]
