"""Packs the files that wheel.bzl lists: `build_wheel MANIFEST FOLDER`, beside pyproject.toml."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Mapping
from pathlib import Path

from pyproject_metadata import StandardMetadata

from tensorflow.tools.pip_package.native_libraries import PLATFORM, Bundler

_FIXED_TIME = "315532800"  # 1980, the earliest time in a zip file, so that builds are reproducible.


def _copy(sources: Mapping[str, str], folder: Path) -> None:
    for name, source in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)


def _write_metadata(metadata: StandardMetadata, folder: Path) -> None:
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    (folder / "METADATA").write_bytes(bytes(metadata.as_rfc822()))
    (folder / "WHEEL").write_text(
        "Wheel-Version: 1.0\nGenerator: rillflow\nRoot-Is-Purelib: false\n"
        f"Tag: {python}-{python}-{PLATFORM}\n"
    )
    scripts = "".join(f"{name} = {target}\n" for name, target in metadata.scripts.items())
    (folder / "entry_points.txt").write_text(f"[console_scripts]\n{scripts}")


def main(manifest_path: str, wheel_house: str) -> None:
    """Writes the wheel in the folder `wheel_house`."""
    manifest = json.loads(Path(manifest_path).read_text())
    metadata = StandardMetadata.from_pyproject(tomllib.loads(Path("pyproject.toml").read_text()))
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        _copy(manifest["files"], root)
        bundler = Bundler(root / f"{metadata.name}.libs", manifest["patchelf"], manifest["strip"])
        bundler.make_self_contained(sorted([*root.rglob("*.so"), *root.rglob("*.so.2")]))
        information = root / f"{metadata.name}-{metadata.version}.dist-info"
        own = {str(path): str(path) for path in metadata.license_files or []}
        _copy(manifest["notices"] | own, information / "licenses")
        _write_metadata(metadata, information)
        subprocess.run(
            [sys.executable, "-m", "wheel", "pack", "--dest-dir", wheel_house, scratch],
            env={**os.environ, "SOURCE_DATE_EPOCH": _FIXED_TIME},
            stdout=subprocess.DEVNULL,
            check=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
