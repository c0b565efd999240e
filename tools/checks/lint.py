"""Checks formatting, lint and types with the pinned tools, and the repository as a whole."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from tools.checks import build_graph, results, tree
from tools.toolchain import cache, environments, pypi

_PYTHON_SCRIPTS = [
    f"tools/{name}" for name in ("bazel", "fuzz", "lint", "stamp_version", "tidy", "update_locks")
]


def is_python(path: str) -> bool:
    """Returns whether ruff reads this file."""
    return path.endswith((".py", ".pyi")) or path in _PYTHON_SCRIPTS


def is_typed_python(path: str) -> bool:
    """Returns whether mypy reads this file: source, and not a test or test support."""
    is_test = path.endswith("_test.py") or {"testdata", "testing"} & set(PurePath(path).parts)
    return path.endswith(".py") and not is_test


def is_c_family(path: str) -> bool:
    """Returns whether clang-format reads this file."""
    return path.endswith((".c", ".cc", ".cu", ".h", ".proto"))


def is_starlark(path: str) -> bool:
    """Returns whether buildifier reads this file."""
    return path.endswith((".bzl", ".bazel", ".BUILD.tpl")) or PurePath(path).name == "BUILD"


def is_shell(path: str) -> bool:
    """Returns whether shellcheck reads this file."""
    return path.endswith(".sh") or path == ".ci/run" or path.startswith("ci/official/envs/")


class Check(NamedTuple):
    """One tool: the files that it reads, and its command to check them and to mend them."""

    name: str
    reads: Callable[[str], bool]
    check: Sequence[str | Path]
    fix: Sequence[str | Path] | None


def _checks() -> tuple[list[Check], dict[str, str]]:
    """Installs the tools, and returns them with the environment that they run in."""
    python = environments.ensure_python() / "bin" / "python3"
    packages = pypi.ensure_folder("lint", python, str(python))
    formatters = environments.ensure_conda("formatters") / "bin"
    shellcheck = environments.ensure_conda("shellcheck") / "bin" / "shellcheck"
    ruff = packages / "bin" / "ruff"
    clang_format, buildifier = formatters / "clang-format", formatters / "buildifier"
    # Errors in a module that is only imported belong to the run that names that module.
    mypy = [str(python), "-s", "-m", "mypy", "--follow-imports=silent", "--no-error-summary"]
    checks = [
        Check("ruff check", is_python, [ruff, "check", "-q"], [ruff, "check", "-s", "--fix-only"]),
        Check("ruff format", is_python, [ruff, "format", "-q", "--diff"], [ruff, "format", "-q"]),
        Check("mypy", is_typed_python, mypy, None),
        Check("clang-format", is_c_family, [clang_format, "-n", "-Werror"], [clang_format, "-i"]),
        Check(
            "buildifier",
            is_starlark,
            [buildifier, "-mode=check", "-lint=warn"],
            [buildifier, "-lint=fix"],
        ),
        Check("shellcheck", is_shell, [shellcheck, "--shell=bash", "--external-sources"], None),
    ]
    return checks, {**os.environ, "PYTHONPATH": str(packages)}


def _holds_sources(folder: Path) -> bool:
    is_hidden = folder.name.startswith((".", "__")) and folder.name != ".ci"
    is_output = folder == cache.REPOSITORY / "dist" or (folder / "pyvenv.cfg").exists()
    return not is_hidden and not is_output


def source_files(repository: Path, paths: Iterable[Path]) -> list[str]:
    """Returns the files under `paths`, relative to `repository`, without caches and outputs."""
    files = set()
    for path in map(Path.resolve, paths):
        if path.is_file():
            files.add(path)
        for folder, folders, names in os.walk(path):  # It does not follow Bazel's links.
            folders[:] = [name for name in folders if _holds_sources(Path(folder, name))]
            files.update(Path(folder, name) for name in names)
    return sorted(str(file.relative_to(repository)) for file in files)


def _run(paths: Sequence[Path], fix: bool) -> dict[str, bool]:
    """Returns, for each check that has files to read, whether it passed."""
    files = source_files(cache.REPOSITORY, paths)
    checks, environment = _checks()
    selections = [(check, list(filter(check.reads, files))) for check in checks]
    selections = [(check, selected) for check, selected in selections if selected]

    def succeeds(command: Sequence[str | Path], selected: list[str]) -> bool:
        return subprocess.call([*command, *selected], cwd=cache.REPOSITORY, env=environment) == 0

    for check, selected in selections:
        if fix and check.fix:
            succeeds(check.fix, selected)  # The check below reports what could not be mended.
    outcomes = {}
    for check, selected in selections:
        outcomes[check.name] = passed = succeeds(check.check, selected)
        print(f"{check.name}: {'ok' if passed else 'FAILED'} ({len(selected)} files)", flush=True)
    return outcomes


def _check_tree() -> dict[str, bool]:
    """Returns, for each check of the whole repository, whether it passed."""
    files = source_files(cache.REPOSITORY, [cache.REPOSITORY])
    found = {
        "case of names": tree.case_clashes(files),
        "files in targets": tree.files_without_target(files, build_graph.owners()),
    }
    for name, complaints in found.items():
        print(*complaints, f"{name}: {'FAILED' if complaints else 'ok'}", sep="\n", flush=True)
    return {name: not complaints for name, complaints in found.items()}


def check_paths(parser: argparse.ArgumentParser, paths: Sequence[Path]) -> None:
    """Exits with the usage unless `paths` exist in the repository."""
    if missing := [str(path) for path in paths if not path.exists()]:
        parser.error(f"no such file or folder: {', '.join(missing)}")
    if not all(path.resolve().is_relative_to(cache.REPOSITORY) for path in paths):
        parser.error(f"the paths must lie in {cache.REPOSITORY}")


def main() -> None:
    """Runs the checks as the command line asks, and exits with 1 if any fails."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="default: everything")
    parser.add_argument("--fix", action="store_true", help="first mend what the tools can")
    parser.add_argument("--report", type=Path, help="write the outcomes to this JUnit XML file")
    options = parser.parse_args()
    check_paths(parser, options.paths)
    try:
        outcomes = _run(options.paths or [cache.REPOSITORY], options.fix)
        if not options.paths:
            outcomes |= _check_tree()
    except cache.SetupError as error:
        sys.exit(f"rillflow: {error}")
    if options.report:
        results.write_report(options.report, outcomes)
    sys.exit(not all(outcomes.values()))
