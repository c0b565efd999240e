"""Takes Bazel's rule sets from Debian's archive, so that a Debian host needs no Bazel registry."""

from __future__ import annotations

import shutil
from pathlib import Path

from tools.toolchain import cache, debian

_SUITE = "forky"

# Module: Debian package, upstream version, folder. The suite moves, so revisions are not pinned.
_PACKAGED = {
    "bazel_features": ("bazel-features", "1.11.0", "tools/features"),
    "bazel_skylib": ("bazel-skylib", "1.9.1", "tools/skylib"),
    "platforms": ("bazel-platforms", "0.0.10", "tools/platforms"),
    "rules_cc": ("bazel-rules-cc", "0.0.11", "rules/cc"),
    "rules_java": ("bazel-rules-java", "7.6.5", "rules/java"),
    "rules_license": ("bazel-rules-license", "0.0.7", "rules/license"),
    "rules_proto": ("bazel-rules-proto", "6.0.0", "rules/proto"),
    "rules_python": ("bazel-rules-python", "0.22.1", "rules/python"),
}

# Bazel's built-in module names these, and this build never loads them.
_UNUSED = ("apple_support", "buildozer", "protobuf", "zlib")


def _install(folder: Path) -> None:
    work = folder / "apt"
    debian.download(_SUITE, (package for package, _, _ in _PACKAGED.values()), work)
    for module, (package, version, location) in _PACKAGED.items():
        (archive,) = work.glob(f"{package}_*.deb")
        if not archive.name.startswith(f"{package}_{version}-"):
            cache.report(f"warning: expected {package} {version}, but Debian has {archive.name}")
        cache.run(["dpkg", "-x", archive, work / "files"])
        (work / "files/usr/share/bazel" / location).rename(folder / module)
    shutil.rmtree(work)
    for module in _UNUSED:
        (folder / module).mkdir()
        (folder / module / "MODULE.bazel").write_text(f'module(name = "{module}")\n')
        (folder / module / "BUILD").touch()
    (folder / "registry").mkdir()


def bazel_flags() -> list[str]:
    """Returns the flags that make Bazel use Debian's rule sets, which it installs if need be."""
    folder = cache.ensure("rule-sets", [repr(_PACKAGED), repr(_UNUSED)], _install)
    overrides = [f"--override_module={name}={folder / name}" for name in (*_PACKAGED, *_UNUSED)]
    return [*overrides, f"--registry={(folder / 'registry').as_uri()}"]
