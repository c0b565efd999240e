"""Sharing tensors with other array libraries, without a copy."""

from __future__ import annotations

from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework.tensor import Tensor


def to_dlpack(tf_tensor: Tensor) -> Any:
    """Returns a DLPack capsule of the tensor's memory, which its consumer must not change."""
    return _core.to_dlpack(tf_tensor, False, False)


def from_dlpack(dlcapsule: Any) -> Tensor:
    """Returns a tensor over the memory of a capsule, or of an object that has `__dlpack__`.

    Data that is not dense and row-major is copied.
    """
    if hasattr(dlcapsule, "__dlpack__"):
        try:
            dlcapsule = dlcapsule.__dlpack__(max_version=(1, 0))
        except TypeError:  # The protocol's way to ask an older producer, such as NumPy 2.0.
            dlcapsule = dlcapsule.__dlpack__()
    return _core.from_dlpack(dlcapsule)
