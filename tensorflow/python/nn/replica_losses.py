"""Scaling each replica's loss so that the replicas' gradients add up to the whole batch's."""

from __future__ import annotations

from typing import Any

from tensorflow.python.debugging.assertions import assert_non_negative
from tensorflow.python.distribute import scopes
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.graph.dependencies import control_dependencies
from tensorflow.python.ops.cast_ops import cast
from tensorflow.python.ops.precision import convert_and_cast, widen_half
from tensorflow.python.ops.reduction_ops import reduce_sum


def _count_replicas(function: str) -> int:
    if scopes.has_strategy() and scopes.in_cross_replica_context():
        raise RuntimeError(f"tf.nn.{function} must be called in a replica, as by `strategy.run`.")
    return scopes.get_strategy().num_replicas_in_sync


def _weighted(losses: Tensor, sample_weight: TensorLike) -> Tensor:
    weights = convert_and_cast(sample_weight, losses.dtype)
    if losses.ndim is None or weights.ndim is None:
        # The same rule as below: a last axis of size 1 comes or goes.
        shape, rank = raw.Shape(weights), raw.Rank(losses)
        is_off_by_one = raw.Equal(raw.Abs(raw.Size(shape) - rank), 1)
        length = raw.SelectV2(is_off_by_one, rank, raw.Size(shape))
        weights = raw.Reshape(weights, raw.ConcatV2([shape, [1]], 0)[:length])
    elif weights.ndim == losses.ndim + 1:
        weights = raw.Squeeze(weights, [-1])
    elif weights.ndim == losses.ndim - 1:
        weights = raw.ExpandDims(weights, -1)
    return losses * weights


def compute_average_loss(
    per_example_loss: TensorLike,
    sample_weight: TensorLike | None = None,
    global_batch_size: TensorLike | None = None,
) -> Tensor:
    """The weighted sum of the losses, over the number of examples on all the replicas."""
    losses = convert_to_tensor(per_example_loss)
    wide = widen_half(losses)
    if sample_weight is not None:
        wide = _weighted(wide, sample_weight)
    if global_batch_size is None:
        global_batch_size = raw.Shape(wide)[0] * _count_replicas("compute_average_loss")
    size = convert_to_tensor(global_batch_size)
    size.shape.assert_has_rank(0)
    if size.dtype not in (dtypes.int32, dtypes.int64):
        raise TypeError(f"`global_batch_size` must be an int, but is {global_batch_size!r}.")
    message = "`global_batch_size` must not be negative."
    with control_dependencies([assert_non_negative(size, message)]):
        return cast(raw.DivNoNan(reduce_sum(wide), cast(size, wide.dtype)), losses.dtype)


def scale_regularization_loss(regularization_loss: TensorLike) -> Tensor:
    """The sum of the losses, over the number of replicas."""
    total: Any = reduce_sum(regularization_loss)
    return total / _count_replicas("scale_regularization_loss")
