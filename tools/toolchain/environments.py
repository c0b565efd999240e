"""The pinned environments. Bazel's repository rules run this module to learn where one is."""

from __future__ import annotations

import sys
from pathlib import Path

from tools.toolchain import cache, conda, pypi

PYTHON_VERSIONS = ("3.11", "3.12", "3.13", "3.14")


def requirements_lock(version: str) -> Path:
    """Returns the lock of the Python packages for the interpreter `version`."""
    return pypi.LOCKS / f"requirements_lock_{version.replace('.', '_')}.txt"


def ensure_conda(name: str) -> Path:
    """Returns the prefix of an environment of `third_party/conda/environments.toml`."""
    lock = conda.read_lock(name)
    return cache.ensure(name, [lock], lambda prefix: conda.install(lock, prefix))


def ensure_python(version: str = PYTHON_VERSIONS[0]) -> Path:
    """Returns the prefix of the hermetic Python `version`, with its locked packages."""
    if version not in PYTHON_VERSIONS:
        raise cache.SetupError(
            f"HERMETIC_PYTHON_VERSION must be one of {', '.join(PYTHON_VERSIONS)}, not {version!r}"
        )
    name = f"python-{version}"
    lock = conda.read_lock(name)
    requirements = requirements_lock(version)

    def install(prefix: Path) -> None:
        conda.install(lock, prefix)
        python = prefix / "bin" / "python3"
        cache.report(f"installing the packages of {requirements.name}")
        cache.run([python, "-I", "-m", "ensurepip"])
        pypi.install(python, requirements, "--no-user", "--no-compile")
        # Sandboxed tests cannot write bytecode. Packages' own tests are most of their files.
        library = prefix / "lib" / f"python{version}"
        cache.run([python, "-m", "compileall", "-q", "-j0", "-x", "/(tests?|pip)/", library])

    return cache.ensure(name, [lock, requirements.read_text()], install)


def main(name: str) -> None:
    """Prints the prefix of the environment `name`."""
    try:
        version = name.removeprefix("python-")
        print(ensure_conda(name) if version == name else ensure_python(version))
    except cache.SetupError as error:
        sys.exit(f"rillflow: {error}")


if __name__ == "__main__":
    main(sys.argv[1])
