"""Rewrites the lock files from the pins in `third_party/conda` and `third_party/python`."""

from __future__ import annotations

import argparse
import sys
import tomllib
from pathlib import Path

from tools.toolchain import cache, conda, environments, pypi


def _lock_requirements(uv: Path, source: str, lock: Path, version: str, upgrade: bool) -> None:
    cache.report(f"locking {lock.name}")
    cache.run(
        [
            *(uv, "pip", "compile", "--quiet", "--generate-hashes", "--no-annotate"),
            *("--only-binary=:all:", "--system-certs", "--no-python-downloads"),
            f"--python={sys.executable}",
            f"--python-version={version}",
            f"--python-platform=x86_64-manylinux_{conda.OLDEST_GLIBC.replace('.', '_')}",
            "--custom-compile-command=./tools/update_locks",
            *(["--upgrade"] if upgrade else []),
            *("--output-file", lock, pypi.LOCKS / source),
        ]
    )


def _update_python(upgrade: bool) -> None:
    uv = pypi.ensure_folder("resolver", sys.executable) / "bin" / "uv"
    versions = environments.PYTHON_VERSIONS
    for version in versions:
        lock = environments.requirements_lock(version)
        _lock_requirements(uv, "requirements.in", lock, version, upgrade)
    for name in sorted({source.stem for source in pypi.LOCKS.glob("*.in")} - {"requirements"}):
        _lock_requirements(uv, f"{name}.in", pypi.LOCKS / f"{name}_lock.txt", versions[0], upgrade)


def _update_conda(name: str, specs: list[str]) -> None:
    cache.report(f"locking {name}.lock")
    packages = conda.solve(specs, "linux-aarch64" if name == "arm64-libraries" else conda.PLATFORM)
    if name == "cuda":
        named = {spec.split()[0] for spec in specs}
        packages = [package for package in packages if package.identity()[0] in named]
    (conda.LOCKS / f"{name}.lock").write_text(conda.format_lock(packages))


def main() -> None:
    """Updates the locks that the command line names, or all of them."""
    specs = tomllib.loads((conda.LOCKS / "environments.toml").read_text())
    known = ["requirements", *specs]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(known)}")
    parser.add_argument(
        "--upgrade", action="store_true", help="move locked Python packages to their newest release"
    )
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"no lock is named {', '.join(sorted(unknown))}")
    try:
        for name in options.names or known:
            if name == "requirements":
                _update_python(options.upgrade)
            else:
                _update_conda(name, specs[name])
    except cache.SetupError as error:
        sys.exit(f"rillflow: {error}")
