"""Runs clang-tidy, with the checks of .clang-tidy, on the C++ files that have changed."""

from __future__ import annotations

import argparse
import concurrent.futures
import json
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from tools.checks import build_graph, lint
from tools.toolchain import cache, environments

# Prints a target's label, and the flags that its headers and its dependencies' need.
_DESCRIBE = """[
    json.encode([
        str(target.label).lstrip("@"),
        ["-D" + define for define in context.defines.to_list() + context.local_defines.to_list()] +
        ["-iquote" + path for path in context.quote_includes.to_list()] +
        ["-isystem" + path for path in context.system_includes.to_list()],
    ])
    for context in [providers(target)["CcInfo"].compilation_context]
][0]"""


def _git(*arguments: str) -> list[str]:
    return cache.run(["git", *arguments], cache.REPOSITORY).splitlines()


def _changed_files(base: str) -> list[str]:
    changed = _git("diff", "--name-only", "--diff-filter=d", "--merge-base", base, "--")
    return changed + _git("ls-files", "--others", "--exclude-standard")


def units_of(files: Iterable[str], repository: Path) -> list[str]:
    """Returns the files to parse. An `-inl.h` is read through the files that include it."""
    units = {file for file in files if file.endswith((".cc", ".h"))}
    if fragments := {file for file in units if file.endswith("-inl.h")}:
        sources = [
            *repository.glob("tensorflow/**/*.cc"),
            *repository.glob("tensorflow/**/*-inl.h"),
        ]
        texts = {str(path.relative_to(repository)): path.read_text() for path in sorted(sources)}
        pending = sorted(fragments)
        while pending:
            line = f'#include "{pending.pop()}"'
            users = [file for file, text in texts.items() if line in text and file not in units]
            units.update(users)
            pending += [file for file in users if file.endswith("-inl.h")]
    return sorted(file for file in units if not file.endswith("-inl.h"))


def _flags_of(units: Sequence[str]) -> dict[str, list[str]]:
    """Returns each file's flags, after generating the headers that it may include."""
    owners = build_graph.owners()
    labels = " + ".join(f'"{label}"' for unit in units for label in owners.get(unit, []))
    query = f"kind('^cc_', {labels or 'set()'})"
    lines = build_graph.bazel("cquery", query, "--output=starlark", f"--starlark:expr={_DESCRIBE}")
    flags = dict(map(json.loads, lines.splitlines()))
    build_graph.bazel("build", "--output_groups=compilation_prerequisites_INTERNAL_", *flags)
    return {unit: flags[name] for unit in units for name in owners.get(unit, []) if name in flags}


def _check(units: Sequence[str]) -> bool:
    flags = _flags_of(units)
    root = build_graph.bazel("info", "execution_root").strip()
    program = environments.ensure_conda("tidy") / "bin" / "clang-tidy"
    compiler = environments.ensure_conda("compiler")
    common = ["-xc++", "-std=c++20", "-w", "--target=x86_64-conda-linux-gnu"]
    common += [
        f"--gcc-toolchain={compiler}",
        f"--sysroot={compiler}/x86_64-conda-linux-gnu/sysroot",
    ]

    def passes(unit: str) -> bool:
        if unit not in flags:
            print(f"{unit}: skipped, since no C++ target compiles it")
            return True
        command = [str(program), "--quiet", f"--config-file={cache.REPOSITORY}/.clang-tidy", unit]
        command += ["--", *common, *flags[unit]]
        result = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
        output = (result.stdout + result.stderr).replace(f"{root}/", "")
        print(f"{output}{unit}: FAILED" if result.returncode else f"{unit}: ok", flush=True)
        return result.returncode == 0

    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(passes, units)))


def main() -> None:
    """Checks the named files, or the changed ones. Exits with 1 on a fault."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="default: the changes")
    parser.add_argument("--base", default="origin/main", help="the branch that changes start from")
    options = parser.parse_args()
    lint.check_paths(parser, options.paths)
    try:
        named = lint.source_files(cache.REPOSITORY, options.paths)
        units = units_of(named if options.paths else _changed_files(options.base), cache.REPOSITORY)
        if not units:
            print("There is no C++ to check.")
        elif not _check(units):
            sys.exit(1)
    except cache.SetupError as error:
        sys.exit(f"rillflow: {error}")
