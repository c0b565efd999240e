"""The PEP 517 hooks. The wheel is Bazel's, built for the version of the calling interpreter."""

from __future__ import annotations

import io
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
from collections.abc import Mapping
from pathlib import Path

from pyproject_metadata import StandardMetadata

from tools.toolchain import cache, environments

_WHEEL_PACKAGE = "tensorflow/tools/pip_package"

# What a source distribution holds, as patterns in the repository's root.
_SOURCES = (
    *(".bazel*", ".clang-*", "*.md", "BUILD", "LICENSE", "MODULE.bazel", "pyproject.toml"),
    *("ci", "docs", "tensorflow", "third_party", "tools"),
)


def python_version() -> str:
    """Returns the calling interpreter's version, or exits if no wheel can be built for it."""
    version = sysconfig.get_python_version()
    is_ordinary = sys.implementation.name == "cpython" and "t" not in sys.abiflags
    if not is_ordinary or version not in environments.PYTHON_VERSIONS:
        sys.exit(
            f"rillflow: needs CPython {', '.join(environments.PYTHON_VERSIONS)} with the GIL, "
            f"not {sys.implementation.name} {version}{sys.abiflags}"
        )
    return version


def build_wheel(
    wheel_directory: str,
    config_settings: Mapping[str, str | list[str]] | None = None,
    metadata_directory: str | None = None,
) -> str:
    """Builds the wheel in `wheel_directory` and returns its name.

    The setting `config` names configs of .bazelrc, as in `pip install . -C config=dbg`.
    """
    configs = (config_settings or {}).get("config", [])
    flags = [f"--config={name}" for name in ([configs] if isinstance(configs, str) else configs)]
    flags.append(f"--repo_env=HERMETIC_PYTHON_VERSION={python_version()}")
    # An output base of its own leaves a developer's server and links alone, and nothing behind
    # for a temporary clone. Compiled files still come from the shared cache.
    with tempfile.TemporaryDirectory() as scratch:
        bazel = [sys.executable, f"{cache.REPOSITORY}/tools/bazel", f"--output_base={scratch}/base"]
        build = [*bazel, "build", *flags, f"--symlink_prefix={scratch}/link-"]
        build.append(f"//{_WHEEL_PACKAGE}:wheel")
        try:
            if subprocess.call(build, cwd=cache.REPOSITORY) != 0:
                sys.exit("rillflow: the build failed; its output is above")
            (wheel,) = Path(scratch, "link-bin", _WHEEL_PACKAGE, "wheel_house").glob("*.whl")
            shutil.copyfile(wheel, Path(wheel_directory, wheel.name))
        finally:
            subprocess.call([*bazel, "shutdown"], cwd=cache.REPOSITORY)
    return wheel.name


def write_sdist(repository: Path, directory: Path) -> str:
    """Packs the sources of `repository` in `directory`, and returns the archive's name."""
    project = tomllib.loads((repository / "pyproject.toml").read_text())
    metadata = StandardMetadata.from_pyproject(project, repository, metadata_version="2.4")
    stem = f"{metadata.canonical_name}-{metadata.version}"

    def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        entry.uid = entry.gid = 0
        entry.uname = entry.gname = ""
        return None if entry.name.endswith("/__pycache__") else entry

    with tarfile.open(directory / f"{stem}.tar.gz", "w:gz") as archive:
        for path in sorted(path for pattern in _SOURCES for path in repository.glob(pattern)):
            archive.add(path, f"{stem}/{path.name}", filter=anonymous)
        text = bytes(metadata.as_rfc822())
        entry = tarfile.TarInfo(f"{stem}/PKG-INFO")
        entry.size = len(text)
        archive.addfile(entry, io.BytesIO(text))
    return f"{stem}.tar.gz"


def build_sdist(
    sdist_directory: str, config_settings: Mapping[str, str | list[str]] | None = None
) -> str:
    """Builds the source distribution in `sdist_directory` and returns its name."""
    return write_sdist(cache.REPOSITORY, Path(sdist_directory))
