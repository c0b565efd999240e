"""Sets a process up to use the stand-in for NVIDIA's libraries, and reads what that has counted."""

import ctypes
import os
from pathlib import Path

IS_IN_USE = "STAND_IN_LIBRARY" in os.environ
LIBRARIES = (
    "libcuda.so.1",
    "libnvrtc.so.13",
    "libcublasLt.so.13",
    "libcudnn.so.9",
    "libnccl.so.2",
)


def environment(folder, libraries=LIBRARIES):
    """Puts the stand-in in `folder` under these names, and returns the variables that use it."""
    for name in libraries:
        Path(folder, name).symlink_to(Path(os.environ["STAND_IN_LIBRARY"]).resolve())
    cache = os.environ.get("RILLFLOW_KERNEL_CACHE", f"{folder}/kernels")
    return {"RILLFLOW_CUDA_LIBRARIES": str(folder), "RILLFLOW_KERNEL_CACHE": cache}


def count(name):
    """How many "launches", "replays", "waits" and so on there have been."""
    return ctypes.CDLL(os.path.abspath(os.environ["STAND_IN_LIBRARY"])).StandInCount(name.encode())


def counted(work, *names):
    """Runs `work`, and returns how many of each it made. On a real GPU, that is None."""
    before = [count(name) for name in names] if IS_IN_USE else None
    work()
    return before and [count(name) - earlier for name, earlier in zip(names, before)]
