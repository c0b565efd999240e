"""Writes a release's or a nightly's version in pyproject.toml, the only place that holds it."""

from __future__ import annotations

import argparse
import datetime
import re

from tools.toolchain import cache

_NUMBER = r"(?:0|[1-9][0-9]*)"
_RELEASE = re.compile(rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:(?:a|b|rc){_NUMBER})?")
_LINE = re.compile(r'^version = "(.*)"$', re.MULTILINE)


def stamp(project: str, release: str | None, night: datetime.date | None) -> tuple[str, str]:
    """Returns the new version, and the text `project` of a pyproject.toml with that version.

    Without `release` the present one is kept. A nightly is a development release of it.
    """
    (present,) = _LINE.findall(project)
    version = present.partition(".dev")[0] if release is None else release
    if not _RELEASE.fullmatch(version):
        raise ValueError(f"a version looks like 1.2.0 or 1.2.0rc1, not {version!r}")
    if night:
        version += f".dev{night:%Y%m%d}"
    return version, _LINE.sub(f'version = "{version}"', project)


def main() -> None:
    """Stamps the version that the command line gives, and prints it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", nargs="?", metavar="VERSION", help="such as 1.2.0 or 1.2.0rc1")
    parser.add_argument("--nightly", action="store_true", help="append .dev and the date in UTC")
    options = parser.parse_args()
    if options.release is None and not options.nightly:
        parser.error("give a version, --nightly or both")
    night = datetime.datetime.now(datetime.UTC).date() if options.nightly else None
    path = cache.REPOSITORY / "pyproject.toml"
    try:
        version, text = stamp(path.read_text(), options.release, night)
    except ValueError as error:
        parser.error(str(error))
    path.write_text(text)
    print(version)
