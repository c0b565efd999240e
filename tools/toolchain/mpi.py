"""Prints the prefix that holds the `[mpi]` extra for a hermetic Python, such as `python-3.11`."""

from __future__ import annotations

import sys

from tools.toolchain import cache, environments, pypi

if __name__ == "__main__":
    version = sys.argv[1].removeprefix("python-")
    python = environments.ensure_python(version) / "bin" / "python3"
    lock = pypi.LOCKS / "mpi_lock.txt"
    # A prefix, since pip's `--target` drops the libraries.
    print(
        cache.ensure(
            f"mpi-{version}",
            [lock.read_text()],
            lambda prefix: pypi.install(python, lock, "--no-user", "--prefix", prefix),
        )
    )
