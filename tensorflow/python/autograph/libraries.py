"""Tells library code, which never branches on a symbolic tensor, from the user's code."""

from __future__ import annotations

import functools
import os
import sys

_FOUNDATIONS = ("numpy", "tensorflow")
_OTHER_LIBRARIES = (
    "PIL",
    "absl",
    "google.protobuf",
    "ipdb",
    "keras",
    "matplotlib",
    "ml_dtypes",
    "mock",
    "pandas",
    "scipy",
    "tensorflow_datasets.core",
    "tensorflow_probability",
    "tf_keras",
)
# These lie in our source tree, as `*_test` modules do, but are users of the package.
_PROGRAMS = ("tensorflow.benchmarks", "tensorflow.examples", "tensorflow.python.testing")


def _is_within(module: str, packages: tuple[str, ...]) -> bool:
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def _is_standard(module: str) -> bool:
    package = module.partition(".")[0]
    if package not in sys.stdlib_module_names:
        return False
    # A user's module may have the name of a standard one.
    path = getattr(sys.modules.get(package), "__file__", None)
    return path is None or path.startswith(os.path.dirname(functools.__file__))


@functools.lru_cache(maxsize=1024)
def is_foundation(module: str) -> bool:
    """Whether `module` is ours, NumPy's or standard. Not even `tf.function` converts these."""
    if _is_within(module, _PROGRAMS) or module.endswith("_test"):
        return False
    return _is_within(module, _FOUNDATIONS) or _is_standard(module)


@functools.lru_cache(maxsize=1024)
def is_library(module: str) -> bool:
    """Whether converted code calls the functions of `module` as they are."""
    return is_foundation(module) or _is_within(module, _OTHER_LIBRARIES)
