"""Takes Bazel's rule sets from Debian's archive, so that a Debian host needs no Bazel registry."""

from __future__ import annotations

import shutil
from pathlib import Path

from tools.toolchain import cache

_SUITE = "forky"
_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")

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


def available() -> bool:
    """Returns whether the host is Debian, and so can fetch and verify Debian's packages."""
    release = Path("/etc/os-release")
    is_debian = release.exists() and "ID=debian" in release.read_text().splitlines()
    return is_debian and _KEYRING.exists()


def _mirror() -> str:
    listing = ["apt-get", "indextargets", "--format", "$(REPO_URI)"]
    mirrors = cache.run([*listing, "Origin: Debian", "Label: Debian"]).split()
    if not mirrors:  # The package lists are empty, as in a fresh container.
        sources = cache.run([*listing, "--no-release-info"]).split()
        mirrors = [source for source in sources if source.rstrip("/").endswith("/debian")]
    if not mirrors:
        raise cache.SetupError(
            "apt's sources name no Debian mirror. Add one, or set RILLFLOW_RULE_SETS=registry."
        )
    return mirrors[0]


def _install(folder: Path) -> None:
    work = folder / "apt"
    for name in ("lists/partial", "parts", "cache"):
        (work / name).mkdir(parents=True)
    (work / "sources.list").write_text(f"deb [signed-by={_KEYRING}] {_mirror()} {_SUITE} main\n")
    apt = [
        "apt-get",
        f"-oDir::Etc::SourceList={work}/sources.list",
        f"-oDir::Etc::SourceParts={work}/parts",
        f"-oDir::State::Lists={work}/lists",
        f"-oDir::Cache={work}/cache",
    ]
    cache.run([*apt, "update"])
    cache.run([*apt, "download", *(package for package, _, _ in _PACKAGED.values())], cwd=work)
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
