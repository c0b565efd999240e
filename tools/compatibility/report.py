"""Prints the figures of docs/compatibility.md: how much of upstream's API Rillflow has.

Usage: python tools/compatibility/report.py UPSTREAM_PYTHON RILLFLOW_PYTHON
"""

from __future__ import annotations

import functools
import inspect
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

_NAMESPACES = [
    "tf",
    "audio",
    "autodiff",
    "bitwise",
    "config",
    "data",
    "data.experimental",
    "debugging",
    "distribute",
    "experimental",
    "experimental.numpy",
    "image",
    "io",
    "io.gfile",
    "linalg",
    "lookup",
    "math",
    "math.special",
    "nn",
    "profiler.experimental",
    "quantization",
    "ragged",
    "random",
    "raw_ops",
    "saved_model",
    "sets",
    "signal",
    "sparse",
    "strings",
    "summary",
    "test",
    "train",
]


def _parameters(value: Any) -> list[str]:
    """Classes are left out, since users do not construct many of them."""
    if not inspect.isfunction(value):
        return []
    named = inspect.signature(value).parameters.values()
    return [one.name for one in named if one.kind is one.POSITIONAL_OR_KEYWORD]


def _describe() -> dict[str, dict[str, list[str]]]:
    import tensorflow as tf

    found = {}
    for name in _NAMESPACES:
        module = tf if name == "tf" else functools.reduce(getattr, name.split("."), tf)
        members = {key: getattr(module, key) for key in dir(module) if not key.startswith("_")}
        found[name] = {
            key: [] if name == "raw_ops" else _parameters(value)
            for key, value in members.items()
            if not inspect.ismodule(value)
        }
    return found


def main(upstream_python: str, own_python: str) -> None:
    """Prints a table with a row for each namespace, and the number of recorded calls."""
    upstream, own = (
        json.loads(subprocess.check_output([python, __file__], stderr=subprocess.DEVNULL))
        for python in (upstream_python, own_python)
    )
    print("| Namespace | Upstream's names | Ours, with their arguments | Missing |")
    print("| --- | --- | --- | --- |")
    for name, wanted in upstream.items():
        ours = own[name]
        missing = [
            key
            for key, parameters in wanted.items()
            if key not in ours or ours[key][: len(parameters)] != parameters
        ]
        listed = (
            ", ".join(f"`{key}`" for key in missing) if len(missing) <= 8 else f"{len(missing)}"
        )
        label = "tf" if name == "tf" else f"tf.{name}"
        print(f"| `{label}` | {len(wanted)} | {len(wanted) - len(missing)} | {listed} |")
    files = Path(__file__).parents[2].glob("tensorflow/**/*.calls")
    count = sum(len(json.loads(file.with_suffix(".json").read_text())) for file in files)
    print(f"\nThe tests replay {count} recorded calls.")


if __name__ == "__main__":
    if len(sys.argv) == 1:
        print(json.dumps(_describe()))
    else:
        main(*sys.argv[1:])
