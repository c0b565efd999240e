"""Solves and installs conda-forge environments, through py-rattler.

A lock has a line `<subdir>/<archive> <sha256>` for each package. Installing one needs no solver
and no channel index.
"""

from __future__ import annotations

import asyncio
import importlib
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tools.toolchain import cache, pypi

LOCKS = cache.REPOSITORY / "third_party" / "conda"
PLATFORM = "linux-64"
OLDEST_GLIBC = "2.28"


class Package(NamedTuple):
    """One line of a lock."""

    subdir: str
    archive: str
    sha256: str

    def identity(self) -> list[str]:
        """Returns the name, the version and the build."""
        return self.archive.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)


def parse_lock(text: str) -> list[Package]:
    """Returns the packages that a lock's text names."""
    packages = []
    for line in text.splitlines():
        if line and not line.startswith("#"):
            path, sha256 = line.split()
            subdir, archive = path.split("/")
            packages.append(Package(subdir, archive, sha256))
    return packages


def format_lock(packages: Sequence[Package]) -> str:
    """Returns the text of a lock."""
    lines = sorted(f"{package.subdir}/{package.archive} {package.sha256}\n" for package in packages)
    return "# Written by ./tools/update_locks from environments.toml.\n" + "".join(lines)


def read_lock(name: str) -> str:
    """Returns the text of the lock of the environment `name`."""
    return (LOCKS / f"{name}.lock").read_text()


def _rattler() -> Any:
    sys.path.insert(0, str(pypi.ensure_folder("bootstrap", sys.executable)))
    return importlib.import_module("rattler")


def _channel(rattler: Any) -> Any:
    return rattler.Channel(os.environ.get("RILLFLOW_CONDA_CHANNEL", "conda-forge"))


def solve(specs: Sequence[str], platform: str = PLATFORM) -> list[Package]:
    """Returns the newest packages that satisfy `specs` on the oldest Linux that we support."""
    rattler = _rattler()
    system = {"__glibc": OLDEST_GLIBC, "__linux": "4.18", "__unix": "0"}
    virtual_packages = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in system.items()
    ]
    records = asyncio.run(
        rattler.solve(
            [_channel(rattler)],
            specs,
            platforms=[platform, "noarch"],
            virtual_packages=virtual_packages,
        )
    )
    return [Package(record.subdir, record.file_name, record.sha256.hex()) for record in records]


def _record(rattler: Any, channel: str, package: Package) -> Any:
    name, version, build = package.identity()
    sha256 = bytes.fromhex(package.sha256)
    record = rattler.PackageRecord(
        name, version, rattler.BuildString(build), 0, package.subdir, sha256=sha256
    )
    url = f"{channel}/{package.subdir}/{package.archive}"
    return rattler.RepoDataRecord(record, package.archive, url, channel)


def install(lock: str, prefix: Path) -> None:
    """Installs the packages of the text `lock` in `prefix`, checking their hashes.

    Each package's licence files are put in `share/licenses/<name>`, for the wheel to bundle.
    """
    rattler = _rattler()
    channel = _channel(rattler).base_url.rstrip("/")
    packages = parse_lock(lock)
    records = [_record(rattler, channel, package) for package in packages]
    unpacked = cache.root() / "conda-packages"
    try:
        asyncio.run(
            rattler.install(
                records,
                target_prefix=prefix,
                cache_dir=unpacked,
                show_progress=sys.stderr.isatty(),
            )
        )
    except rattler.exceptions.InstallerError as error:
        raise cache.SetupError(
            f"could not install packages from {channel}: {error}\n"
            "Check the network, or set RILLFLOW_CONDA_CHANNEL to a mirror of conda-forge."
        ) from error
    for package in packages:
        identity = package.identity()
        licenses = unpacked / "-".join(identity) / "info" / "licenses"
        if licenses.is_dir():
            shutil.copytree(licenses, prefix / "share/licenses" / identity[0], dirs_exist_ok=True)
