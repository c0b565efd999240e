"""Limiting values and norms, as is done to gradients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops import reduction_ops
from tensorflow.python.ops.cast_ops import cast
from tensorflow.python.ops.precision import convert_and_cast, widen_half


def _values(t: TensorLike | IndexedSlices) -> Tensor:
    return convert_to_tensor(t.values if isinstance(t, IndexedSlices) else t)


def _with_values(t: TensorLike | IndexedSlices, values: Tensor) -> Any:
    return (
        IndexedSlices(values, t.indices, t.dense_shape) if isinstance(t, IndexedSlices) else values
    )


def clip_by_value(
    t: TensorLike | IndexedSlices,
    clip_value_min: TensorLike,
    clip_value_max: TensorLike,
    name: str | None = None,
) -> Any:
    """Holds each element between two limits, which must broadcast to the shape of `t`."""
    values = _values(t)
    clipped = raw.Maximum(raw.Minimum(values, clip_value_max), clip_value_min, name=name)
    values.shape.assert_is_compatible_with(clipped.shape)
    return _with_values(t, clipped)


def clip_by_norm(
    t: TensorLike | IndexedSlices,
    clip_norm: TensorLike,
    axes: TensorLike | None = None,
    name: str | None = None,
) -> Any:
    """Scales `t` down where its Euclidean norm over `axes`, by default all, exceeds `clip_norm`."""
    narrow = _values(t)
    values = widen_half(narrow)
    clip_norm = convert_and_cast(clip_norm, values.dtype)
    squares = reduction_ops.reduce_sum(values * values, axes, keepdims=True)
    # The root has no derivative at zero, so zero goes around it.
    is_positive = squares > 0
    norm = raw.SelectV2(is_positive, raw.Sqrt(raw.SelectV2(is_positive, squares, 1)), squares)
    scaled = values * clip_norm
    values.shape.assert_is_compatible_with(scaled.shape)
    clipped = raw.RealDiv(scaled, raw.Maximum(norm, clip_norm), name=name)
    return _with_values(t, cast(clipped, narrow.dtype))


def _require_sequence(t_list: object, caller: str) -> None:
    if not isinstance(t_list, Sequence) or isinstance(t_list, str):
        raise TypeError(f"{caller}: `t_list` must be a sequence of tensors, but is {type(t_list)}")


def global_norm(
    t_list: Sequence[TensorLike | IndexedSlices | None], name: str | None = None
) -> Tensor:
    """Returns the Euclidean norm of all the tensors' elements together, skipping `None`."""
    _require_sequence(t_list, "global_norm")
    tensors = [_values(t) for t in t_list if t is not None]
    halves = [raw.L2Loss(widen_half(t)) for t in tensors]
    norm = raw.Sqrt(2.0 * reduction_ops.reduce_sum(raw.Pack(halves or [0.0])), name=name)
    return cast(norm, tensors[0].dtype) if len({t.dtype for t in tensors}) == 1 else norm


def clip_by_global_norm(
    t_list: Sequence[TensorLike | IndexedSlices | None],
    clip_norm: TensorLike,
    use_norm: TensorLike | None = None,
    name: str | None = None,
) -> tuple[list[Any], Tensor]:
    """Scales all the tensors by one factor, so that their global norm is at most `clip_norm`.

    Returns them, and the norm that they had, which `use_norm` supplies if it is known. If that
    norm is not finite, every element becomes NaN.
    """
    _require_sequence(t_list, "clip_by_global_norm")
    norm = global_norm(t_list, name) if use_norm is None else convert_to_tensor(use_norm)
    limit, is_over = convert_to_tensor(clip_norm, norm.dtype), norm > clip_norm
    factor = raw.SelectV2(is_over, limit, 1) / raw.SelectV2(is_over, norm, 1) + (norm - norm)
    clipped = [
        None if t is None else _with_values(t, _values(t) * raw.Cast(factor, _values(t).dtype))
        for t in t_list
    ]
    return clipped, norm
