"""Functions that pass their inputs on."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.structure import nest


def _each_component(op: Any, value: Any, name: str | None) -> Any:
    if isinstance(value, CompositeTensor):
        return nest.map_structure(op, value, expand_composites=True)
    return op(value, name=name)


def identity(input: TensorLike, name: str | None = None) -> Any:
    """Returns a tensor with the same data, on the current device. A variable is read."""
    return _each_component(raw.Identity, input, name)


def identity_n(input: Sequence[TensorLike], name: str | None = None) -> list[Tensor]:
    """Returns a list of tensors with the same data, from one op."""
    return raw.IdentityN(input, name=name)


def stop_gradient(input: TensorLike, name: str | None = None) -> Any:
    """Returns the same data, through which no gradient flows."""
    return _each_component(raw.StopGradient, input, name)


def guarantee_const(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the same data, with the caller's promise that it is the same on every run."""
    return raw.GuaranteeConst(input, name=name)


def check_pinned(tensor: TensorLike, name: str | None = None) -> Tensor:
    """Returns a tensor whose memory is pinned for a GPU. Without one it always raises."""
    return raw.CheckPinned(tensor, name=name)
