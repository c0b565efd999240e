"""Ops between tensors and the bytes of a `TensorProto`."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor, TensorLike


def serialize_tensor(tensor: TensorLike, name: str | None = None) -> Tensor:
    """Returns a scalar string that holds the dtype, shape and elements of `tensor`."""
    return raw.SerializeTensor(tensor, name=name)


def parse_tensor(serialized: TensorLike, out_type: Any, name: str | None = None) -> Tensor:
    """Reverses `serialize_tensor`. `out_type` must be the dtype that was serialized."""
    return raw.ParseTensor(serialized, out_type, name=name)
