"""Where the C library and its headers are."""

from __future__ import annotations

import collections
import os

from tensorflow.python.devices import accelerators

# How the library itself was compiled. Its C API depends on neither.
CXX11_ABI_FLAG = 1
CXX_VERSION = 202002
# The core is a shared library that plugins can link to.
MONOLITHIC_BUILD = 0


def get_lib() -> str:
    """Returns the folder that has libtensorflow.so."""
    return os.path.abspath(os.path.join(__file__, os.pardir, os.pardir, os.pardir))


def get_include() -> str:
    """Returns the folder below which `tensorflow/c/c_api.h` and the other headers lie."""
    return os.path.join(get_lib(), "include")


def get_compile_flags() -> list[str]:
    """Returns the flags for compiling a C or C++ file that uses the C API."""
    return [f"-I{get_include()}"]


def get_link_flags() -> list[str]:
    """Returns the flags for linking a program or a plugin, with the path to the library."""
    return [f"-L{get_lib()}", "-l:libtensorflow.so", f"-Wl,-rpath,{get_lib()}"]


def get_build_info() -> collections.OrderedDict[str, bool]:
    """Returns which accelerators' libraries this build can use."""
    return collections.OrderedDict(
        is_cuda_build=accelerators.is_built_with_cuda(),
        is_rocm_build=accelerators.is_built_with_rocm(),
        is_tensorrt_build=False,
    )
