"""`python -m tensorflow.doctor` says what Rillflow runs on, and what keeps it from a GPU.

It needs nothing else of the package to find that TensorFlow's own files have replaced ours.
"""

from __future__ import annotations

import base64 as _base64
import hashlib as _hashlib
import importlib.metadata as _metadata
import platform as _platform
import re as _re
import sys as _sys

# A subject, its state and, if that is wrong, the remedy.
_Finding = tuple[str, str, str]
_UPSTREAM = _re.compile(r"(intel-)?(tensorflow|tf-nightly)(-(cpu|gpu|intel|rocm|aarch64|cpu-aws))?")


def _is_changed(file: _metadata.PackagePath) -> bool:
    if file.hash is None:
        return False
    try:
        digest = _hashlib.new(file.hash.mode, file.read_binary()).digest()
    except OSError:
        return True
    return _base64.urlsafe_b64encode(digest).rstrip(b"=").decode() != file.hash.value


def _examine_installation() -> _Finding:
    found = {
        _re.sub("[_.]", "-", (each.metadata["Name"] or "").lower()): each
        for each in reversed(list(_metadata.distributions()))
    }
    ours = found.get("rillflow")
    others = sorted(filter(_UPSTREAM.fullmatch, found))
    files = (ours and ours.files) or []
    changed = [file for file in files if file.parts[0] == "tensorflow" and _is_changed(file)]
    states = [ours.version if ours else "not installed by pip"]
    if others:
        states.append(f"{' and '.join(others)} is installed too, under the same import name")
    if changed:
        states.append(f"{len(changed)} of its files were replaced or removed, such as {changed[0]}")
    remedy = f"Run `pip uninstall {' '.join([*others, 'rillflow'])}`, then install Rillflow again."
    return "Rillflow", "; ".join(states), remedy if others or changed else ""


def _examine_machine() -> list[_Finding]:
    try:
        from tensorflow.python.bindings import _core
    except ImportError as error:
        return [("Runtime", f"cannot be loaded: {error}", "Install Rillflow again.")]
    return [
        ("CPU target", _core.simd_targets()[0], ""),
        ("Threads", str(_core.num_threads()), ""),
        *_core.diagnose_gpus(),
        ("Ops run on", "GPU:0" if _core.physical_gpus() else "the CPU", ""),
    ]


def _main() -> int:
    python = ("Python", f"{_platform.python_version()}, {_sys.executable}", "")
    installation = _examine_installation()
    for subject, state, remedy in [python, installation, *_examine_machine()]:
        print(f"{subject + ':':<16}{state}")
        if remedy:
            print(f"{'':<16}-> {remedy}")
    return bool(installation[2])


if __name__ == "__main__":
    _sys.exit(_main())
