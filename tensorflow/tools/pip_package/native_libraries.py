"""Makes shared libraries independent of the build machine.

Dependencies that come only as shared libraries are copied beside them. Both the copies and their
symbols are renamed, so that they cannot clash with another version in the same process.
"""

from __future__ import annotations

import os
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from elftools.elf.elffile import ELFFile

PLATFORM = "manylinux_2_28_x86_64"

_SUFFIX = "rillflow"
_LIBGCC = "libgcc_s.so.1"
_NEWEST_SYSTEM_LIBGCC = 7
# libjxl takes one function from a libstdc++ newer than the platform promises. It throws a kind of
# bad_alloc, so the function that throws a plain one takes its place.
_RECENT_LIBSTDCXX = "GLIBCXX_3.4.29"
_THROW_BAD_LENGTH = "_ZSt28__throw_bad_array_new_lengthv"
_THROW_BAD_ALLOC = "_ZSt17__throw_bad_allocv"
_SYSTEM_LIBRARIES = {
    *("ld-linux-x86-64.so.2", "libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0"),
    *("librt.so.1", "libstdc++.so.6", _LIBGCC),
}


class _Linkage(NamedTuple):
    needed: list[str]
    search_path: list[str]
    exported: list[str]
    needed_versions: list[str]


def _read_linkage(library: Path) -> _Linkage:
    with library.open("rb") as file:
        sections: dict[str, Any] = {each.name: each for each in ELFFile(file).iter_sections()}
        tags = sections[".dynamic"].iter_tags
        symbols = sections[".dynsym"].iter_symbols()
        needs_versions = ".gnu.version_r" in sections
        versions = sections[".gnu.version_r"].iter_versions() if needs_versions else []
        return _Linkage(
            [tag.needed for tag in tags("DT_NEEDED")],
            [path for tag in tags("DT_RPATH") for path in tag.rpath.split(":")],
            [each.name for each in symbols if each["st_shndx"] not in ("SHN_UNDEF", "SHN_ABS")],
            [need.name for _, needs in versions for need in needs],
        )


def _is_recent_libgcc(version: str) -> bool:
    family, _, number = version.partition("_")
    return family == "GCC" and int(number.split(".")[0]) > _NEWEST_SYSTEM_LIBGCC


def _make_private(version: str, libraries: Sequence[Path]) -> None:
    """Renames a symbol version, so that it does not read as a demand on the system's libgcc."""
    old, new = (f"{name}\0".encode() for name in (version, version.replace("GCC", "OWN")))
    for library in libraries:
        library.write_bytes(library.read_bytes().replace(old, new))


def _lower_demand(library: Path, version: str, older: str) -> None:
    """Makes a library ask for `older` wherever it asks for the symbol version `version`."""
    with library.open("rb") as file:
        section: Any = ELFFile(file).get_section_by_name(".gnu.version_r")
        needs = {need.name: need for _, needs in section.iter_versions() for need in needs}
    index = needs[version]["vna_other"]
    old, new = (
        struct.pack("<IHHI", need["vna_hash"], need["vna_flags"], index, need["vna_name"])
        for need in (needs[version], needs[older])
    )
    library.write_bytes(library.read_bytes().replace(old, new))


class Bundler:
    """Copies what a set of shared libraries needs into one folder, and points them at it."""

    def __init__(self, folder: Path, patchelf: str, strip: str | None) -> None:
        self._folder = folder
        self._patchelf = patchelf
        self._strip = strip
        self._copies: dict[str, Path] = {}

    def make_self_contained(self, libraries: Sequence[Path]) -> None:
        """Rewrites `libraries` in place."""
        own = {library.name for library in libraries}
        for library in libraries:
            self._relink(library, own, inherited_path=[])
        copies = [copy for name, copy in self._copies.items() if name != _LIBGCC]
        symbols = {symbol for copy in copies for symbol in _read_linkage(copy).exported}
        with tempfile.NamedTemporaryFile("w") as renames:
            renames.writelines(f"{symbol} {symbol}.{_SUFFIX}\n" for symbol in sorted(symbols))
            renames.write(f"{_THROW_BAD_LENGTH} {_THROW_BAD_ALLOC}\n")
            renames.flush()
            for library in [*libraries, *copies] if symbols else []:
                self._patch(library, "--rename-dynamic-symbols", renames.name)

    def _patch(self, library: Path, *arguments: str) -> None:
        subprocess.run([self._patchelf, *arguments, library], check=True)

    def _relink(self, library: Path, own: set[str], inherited_path: list[str]) -> None:
        if self._strip:  # Before patching: strip does not understand patchelf's layout.
            subprocess.run([self._strip, "--strip-unneeded", library], check=True)
        linkage = _read_linkage(library)
        relative = [path for path in linkage.search_path if path.startswith("$ORIGIN")]
        absolute = [path for path in linkage.search_path if path not in relative] + inherited_path
        foreign = [name for name in linkage.needed if name not in own | _SYSTEM_LIBRARIES]
        # Highway takes a float16 conversion from a libgcc newer than the platform promises.
        if recent := list(filter(_is_recent_libgcc, linkage.needed_versions)):
            foreign.append(_LIBGCC)
            for version in recent:
                _make_private(version, [library, self._copy(_LIBGCC, own, absolute)])
        if _RECENT_LIBSTDCXX in linkage.needed_versions:
            _lower_demand(library, _RECENT_LIBSTDCXX, "GLIBCXX_3.4")
        for name in foreign:
            self._patch(library, "--replace-needed", name, self._copy(name, own, absolute).name)
        if foreign:
            relative.append("$ORIGIN/" + os.path.relpath(self._folder, library.parent))
        search_path = ":".join(dict.fromkeys(relative)) or "$ORIGIN"
        self._patch(library, "--force-rpath", "--set-rpath", search_path)

    def _copy(self, name: str, own: set[str], search_path: list[str]) -> Path:
        if name not in self._copies:
            sources = [Path(folder, name) for folder in search_path if Path(folder, name).exists()]
            if not sources:
                raise FileNotFoundError(f"{name} is in none of {search_path}")
            self._folder.mkdir(exist_ok=True)
            self._copies[name] = copy = self._folder / name.replace(".so", f"-{_SUFFIX}.so", 1)
            shutil.copyfile(sources[0], copy)
            self._relink(copy, own, search_path)
            self._patch(copy, "--set-soname", copy.name)
        return self._copies[name]
