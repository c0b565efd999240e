"""Installs hash-locked Python requirements with pip."""

from __future__ import annotations

from pathlib import Path

from tools.toolchain import cache

LOCKS = cache.REPOSITORY / "third_party" / "python"


def install(python: str | Path, lock: Path, *options: str | Path) -> None:
    """Installs exactly the wheels that `lock` names, using the pip of `python`."""
    strict = ["--require-hashes", "--no-deps", "--only-binary=:all:"]
    cache.run([python, "-m", "pip", "install", *strict, *options, "-r", lock])


def ensure_folder(name: str, python: str | Path, *pins: str) -> Path:
    """Returns a folder for `sys.path` that holds the packages of `<name>_lock.txt`."""
    lock = LOCKS / f"{name}_lock.txt"
    return cache.ensure(
        name,
        [lock.read_text(), *pins],
        lambda folder: install(python, lock, "--no-user", "--target", folder),
    )
