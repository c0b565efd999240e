"""Downloads packages of any Debian suite with apt, which verifies them, and installs nothing."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from tools.toolchain import cache

_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")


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
            "apt's sources name no Debian mirror. Add one, or, for Bazel's rule sets, "
            "set RILLFLOW_RULE_SETS=registry."
        )
    return mirrors[0]


def download(suite: str, packages: Iterable[str], work: Path) -> None:
    """Leaves each package's `<name>_<version>_<architecture>.deb` in the new folder `work`."""
    for name in ("lists/partial", "parts", "cache"):
        (work / name).mkdir(parents=True)
    (work / "sources.list").write_text(f"deb [signed-by={_KEYRING}] {_mirror()} {suite} main\n")
    apt = [
        "apt-get",
        f"-oDir::Etc::SourceList={work}/sources.list",
        f"-oDir::Etc::SourceParts={work}/parts",
        f"-oDir::State::Lists={work}/lists",
        f"-oDir::Cache={work}/cache",
    ]
    cache.run([*apt, "update"])
    cache.run([*apt, "download", *packages], cwd=work)
