"""The virtual environments of the wheel and of the peers, kept in the user's cache."""

from __future__ import annotations

import os
import platform
import re
import sys
from pathlib import Path

from tools.toolchain import cache

_PEERS = Path(__file__).with_name("peers.txt")
_VERSIONS = """
import importlib.metadata, sys
found = {one.name.replace("_", "-"): one.version for one in importlib.metadata.distributions()}
print(", ".join(f"{name} {found.get(name, 'missing')}" for name in sys.argv[1:]))
"""


def _install(python: Path, *arguments: str | Path) -> None:
    cache.run([python, "-I", "-m", "pip", "install", *arguments])


def _ensure(name: str, requirements: list[str]) -> Path:
    def create(folder: Path) -> None:
        cache.run([sys.executable, "-I", "-m", "venv", folder])
        if requirements:
            _install(folder / "bin" / "python", *requirements)

    return cache.ensure(name, [platform.python_version(), *requirements], create) / "bin" / "python"


def _peer_requirements() -> list[str]:
    return [line for line in _PEERS.read_text().splitlines() if line and not line.startswith("#")]


def peers_python() -> Path:
    """Returns an interpreter that has the peers, installing them the first time."""
    return _ensure("benchmark-peers", _peer_requirements())


def wheel_python(wheel: Path) -> Path:
    """Returns an interpreter in which `wheel` has just been installed."""
    python = _ensure("benchmark-wheel", [])
    # Every build has the same version, so pip would keep the one before.
    cache.run([python, "-I", "-m", "pip", "uninstall", "--yes", "rillflow"])
    _install(python, f"{wheel}[mpi]")
    return python


def scratch() -> Path:
    """Returns a folder that lasts between runs, cleared of the last run's logs."""
    folder = cache.root() / "benchmark-scratch"
    folder.mkdir(parents=True, exist_ok=True)
    for log in folder.glob("*.log"):
        log.unlink()
    return folder


def describe(own: Path, peers: Path) -> str:
    """Names the machine, and the versions that the two interpreters have."""
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = models[0] if models else platform.machine()
    names = [requirement.partition("==")[0] for requirement in _peer_requirements()]
    versions = (
        cache.run([python, "-I", "-c", _VERSIONS, *packages]).strip()
        for python, packages in ((own, ["rillflow"]), (peers, names))
    )
    return f"{processor}, {len(os.sched_getaffinity(0))} cores; {', '.join(versions)}"
