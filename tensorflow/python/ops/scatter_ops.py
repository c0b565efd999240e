"""Writing to a tensor at given coordinates.

The coordinates lie along the last axis of `indices`. One that is out of range is an error, unless
`bad_indices_policy` is "IGNORE", under which its update is left out.
"""

from __future__ import annotations

from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor, TensorLike


def scatter_nd(
    indices: TensorLike,
    updates: TensorLike,
    shape: TensorLike,
    bad_indices_policy: str = "",
    name: str | None = None,
) -> Tensor:
    """Adds `updates` to zeros of the given shape, at the coordinates in `indices`."""
    return raw.ScatterNd(indices, updates, shape, bad_indices_policy, name=name)


def tensor_scatter_nd_update(
    tensor: TensorLike, indices: TensorLike, updates: TensorLike, name: str | None = None
) -> Tensor:
    """Returns `tensor` with `updates` at the coordinates in `indices`. The last of several wins."""
    return raw.TensorScatterUpdate(tensor, indices, updates, name=name)


def tensor_scatter_nd_add(
    tensor: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    bad_indices_policy: str = "",
    name: str | None = None,
) -> Tensor:
    """Returns `tensor` with `updates` added at the coordinates in `indices`."""
    return raw.TensorScatterAdd(tensor, indices, updates, bad_indices_policy, name=name)


def tensor_scatter_nd_sub(
    tensor: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    bad_indices_policy: str = "",
    name: str | None = None,
) -> Tensor:
    """Returns `tensor` with `updates` subtracted at the coordinates in `indices`."""
    return raw.TensorScatterSub(tensor, indices, updates, bad_indices_policy, name=name)


def tensor_scatter_nd_min(
    tensor: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    bad_indices_policy: str = "",
    name: str | None = None,
) -> Tensor:
    """Returns `tensor` lowered to at most `updates` at the coordinates in `indices`."""
    return raw.TensorScatterMin(tensor, indices, updates, bad_indices_policy, name=name)


def tensor_scatter_nd_max(
    tensor: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    bad_indices_policy: str = "",
    name: str | None = None,
) -> Tensor:
    """Returns `tensor` raised to at least `updates` at the coordinates in `indices`."""
    return raw.TensorScatterMax(tensor, indices, updates, bad_indices_policy, name=name)
