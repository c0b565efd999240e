"""Reading a tensor at given indices."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor, TensorLike


def gather(
    params: Any,
    indices: TensorLike,
    validate_indices: bool | None = None,
    axis: TensorLike | None = None,
    batch_dims: int = 0,
    name: str | None = None,
) -> Tensor:
    """Takes the items at `indices` along `axis`, which the axes of `indices` replace.

    The first `batch_dims` axes of both are batch axes: each example has its own indices. `axis` is
    by default the first after them. Indices are always checked, whatever `validate_indices` says.
    """
    if axis is None:
        axis = batch_dims
    if hasattr(params, "sparse_read") and batch_dims == 0 and get_static_value(axis) == 0:
        return params.sparse_read(indices, name=name)
    return raw.GatherV2(params, indices, axis, batch_dims, name=name)


def _with_batch_coordinates(params: Tensor, indices: Tensor, batch_dims: int) -> Tensor:
    """Puts before each tuple of coordinates those of its example."""
    if batch_dims < 0 or any(
        tensor.ndim is not None and batch_dims >= tensor.ndim for tensor in (params, indices)
    ):
        raise ValueError(
            f"tf.gather_nd: batch_dims must be at least 0 and less than the ranks of params "
            f"{params.shape} and indices {indices.shape}, but is {batch_dims}."
        )
    # With the batch shape taken from params, the concatenation fails if the two differ.
    grid = raw.ConcatV2([raw.Shape(params)[:batch_dims], raw.Shape(indices)[batch_dims:-1]], 0)
    examples = raw.Where(raw.Fill(grid, True))[:, :batch_dims]
    examples = raw.Reshape(examples, raw.ConcatV2([grid, [batch_dims]], 0))
    if indices.dtype.is_integer:
        indices = raw.Cast(indices, DstT=dtypes.int64)
    return raw.ConcatV2([examples, indices], -1)


def gather_nd(
    params: Any,
    indices: TensorLike,
    batch_dims: int = 0,
    name: str | None = None,
    bad_indices_policy: str = "",
) -> Tensor:
    """Takes the parts of `params` at the coordinates that lie along the last axis of `indices`.

    The first `batch_dims` axes of both are batch axes. Coordinates out of range are an error,
    unless `bad_indices_policy` is "IGNORE", under which they give zeros.
    """
    if batch_dims != 0:
        params = convert_to_tensor(params)
        indices = _with_batch_coordinates(params, convert_to_tensor(indices), int(batch_dims))
    elif hasattr(params, "gather_nd") and bad_indices_policy in ("", "DEFAULT"):
        return params.gather_nd(indices, name=name)
    return raw.GatherNd(params, indices, bad_indices_policy, name=name)
