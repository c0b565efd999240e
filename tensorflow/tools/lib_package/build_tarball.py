"""Packs the C library: `build_tarball TARBALL PATCHELF STRIP FILE...`.

The files are the library, its headers, its pkg-config file and the licences.
"""

from __future__ import annotations

import gzip
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from tensorflow.tools.pip_package.native_libraries import Bundler

# Programs that were linked to TensorFlow, or that pass its flags, ask for these.
_OTHER_NAMES = (
    "libtensorflow.so.2",
    "libtensorflow_cc.so.2",
    "libtensorflow_framework.so",
    "libtensorflow_framework.so.2",
)


def _place_of(source: str) -> str:
    if "/licenses/" in source or source == "LICENSE":
        return "share/licenses/rillflow/" + source.split("/licenses/", 1)[-1]
    folder = {".h": "include", ".pc": "lib/pkgconfig", ".so": "lib"}[Path(source).suffix]
    return f"{folder}/{source if folder == 'include' else Path(source).name}"


def _reproducible(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.mtime = entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def main(tarball: str, patchelf: str, strip: str, *sources: str) -> None:
    """Writes the tarball."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for source in sources:
            (root / _place_of(source)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, root / _place_of(source))
        library = root / "lib/libtensorflow.so"
        Bundler(root / "lib/rillflow.libs", patchelf, strip).make_self_contained([library])
        for name in _OTHER_NAMES:
            library.with_name(name).symlink_to(library.name)
        with (
            gzip.GzipFile(tarball, "wb", compresslevel=6, mtime=0) as compressed,
            tarfile.open(fileobj=compressed, mode="w") as archive,
        ):
            for folder in sorted(root.iterdir()):
                archive.add(folder, folder.name, filter=_reproducible)


if __name__ == "__main__":
    main(*sys.argv[1:])
