"""Monotone fits, and the largest or smallest elements along any axis."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import TensorLike
from tensorflow.python.ops.cast_ops import cast
from tensorflow.python.ops.permute_ops import axis_to_end


def isotonic_regression(inputs: TensorLike, decreasing: bool = True, axis: int = -1) -> Any:
    """Returns the nearest values that are monotone along `axis`, and the number of each's pool.

    A pool is a run of inputs that were replaced by their mean.
    """
    x = convert_to_tensor(inputs)
    if not x.dtype.is_floating:
        x = cast(x, dtypes.float32 if x.dtype in (dtypes.int8, dtypes.int16) else dtypes.float64)
    order = axis_to_end(x, axis)
    rows = x if order is None else raw.Transpose(x, order)
    result = raw.IsotonicRegression(rows if decreasing else -rows, x.dtype)
    if not decreasing:
        result = -result[0], result[1]
    if order is None:
        return result
    return tuple(raw.Transpose(part, raw.InvertPermutation(order)) for part in result)


def approx_top_k(
    input: TensorLike,
    k: int,
    reduction_dimension: int = -1,
    recall_target: float = 0.95,
    is_max_k: bool = True,
    reduction_input_size_override: int = -1,
    aggregate_to_topk: bool = True,
    name: str | None = None,
) -> Any:
    """Returns the `k` largest or smallest elements along an axis, in order, and their indices.

    The answer is exact, so it meets every `recall_target` and leaves nothing to aggregate.
    """
    options = recall_target, is_max_k, reduction_input_size_override, aggregate_to_topk
    return raw.ApproxTopK(input, k, reduction_dimension, *options, name=name)


def approx_max_k(
    operand: TensorLike,
    k: int,
    reduction_dimension: int = -1,
    recall_target: float = 0.95,
    reduction_input_size_override: int = -1,
    aggregate_to_topk: bool = True,
    name: str | None = None,
) -> Any:
    """`tf.approx_top_k` for the largest elements."""
    options = recall_target, True, reduction_input_size_override, aggregate_to_topk
    return approx_top_k(operand, k, reduction_dimension, *options, name)


def approx_min_k(
    operand: TensorLike,
    k: int,
    reduction_dimension: int = -1,
    recall_target: float = 0.95,
    reduction_input_size_override: int = -1,
    aggregate_to_topk: bool = True,
    name: str | None = None,
) -> Any:
    """`tf.approx_top_k` for the smallest elements."""
    options = recall_target, False, reduction_input_size_override, aggregate_to_topk
    return approx_top_k(operand, k, reduction_dimension, *options, name)
