"""Prints the folder of GoogleTest's source, which the ARM tests compile. It comes from Debian."""

from __future__ import annotations

import shutil
import sys
from pathlib import Path

from tools.toolchain import cache, debian

# A released suite, whose versions stay.
_SUITE = "trixie"
_PACKAGE = "googletest=1.16.0-1"


def _install(folder: Path) -> None:
    if not debian.available():
        raise cache.SetupError("the ARM tests take GoogleTest from Debian, and need a Debian host")
    work = folder / "apt"
    debian.download(_SUITE, [_PACKAGE], work)
    cache.run(["dpkg", "-x", *work.glob("*.deb"), folder])
    shutil.rmtree(work)


if __name__ == "__main__":
    try:
        print(cache.ensure("googletest", [_PACKAGE], _install) / "usr/src/googletest")
    except cache.SetupError as error:
        sys.exit(f"rillflow: {error}")
