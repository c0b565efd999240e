"""Softmax along any axis, and the cross-entropies of its result."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dtypes import int32
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.permute_ops import axis_to_end


def _along_axis(op: Any, logits: TensorLike, axis: Any, name: str | None) -> Tensor:
    logits = convert_to_tensor(logits)
    order = axis_to_end(logits, axis)
    if order is None:
        return op(logits, name=name)
    if isinstance(order, list):
        inverse = [order.index(axis) for axis in range(len(order))]
    else:
        inverse = raw.InvertPermutation(order)
    result = raw.Transpose(op(raw.Transpose(logits, order)), inverse, name=name)
    result.set_shape(logits.shape)
    return result


def softmax(logits: TensorLike, axis: TensorLike | None = None, name: str | None = None) -> Tensor:
    """`exp(logits)`, scaled to sum to 1 along `axis`, which is the last by default."""
    if axis is None:
        return raw.Softmax(logits, name=name)
    return _along_axis(raw.Softmax, logits, axis, name)


def log_softmax(
    logits: TensorLike, axis: TensorLike | None = None, name: str | None = None
) -> Tensor:
    """The logarithm of `softmax`, which stays accurate where the probability underflows."""
    if axis is None:
        return raw.LogSoftmax(logits, name=name)
    return _along_axis(raw.LogSoftmax, logits, axis, name)


def _shape(x: Tensor) -> Any:
    dims = x._dims
    return raw.Shape(x) if dims is None or None in dims else dims


def _as_matrix(x: Tensor) -> Tensor:
    if x.ndim == 2:
        return x
    if x.ndim == 0:
        raise ValueError("the logits and the labels need an axis of classes, but one is a scalar")
    return raw.Reshape(x, [-1, _shape(x)[-1]])


def _unflatten(losses: Tensor, logits: Tensor) -> Tensor:
    if logits.ndim == 2:
        return losses
    losses = raw.Reshape(losses, convert_to_tensor(_shape(logits)[:-1], dtype_hint=int32))
    if logits.ndim is not None:
        losses.set_shape(logits.shape[:-1])
    return losses


def softmax_cross_entropy_with_logits(
    labels: TensorLike, logits: TensorLike, axis: int = -1, name: str | None = None
) -> Tensor:
    """`-sum(labels * log_softmax(logits))` along `axis`.

    A class whose label is 0 adds nothing, even if its logit is `-inf`.
    """
    logits = convert_to_tensor(logits)
    labels = convert_to_tensor(labels, dtype_hint=logits.dtype)
    if labels.dtype != logits.dtype:
        labels = raw.Cast(labels, logits.dtype)
    if axis != -1 and (order := axis_to_end(logits, axis)) is not None:
        logits, labels = raw.Transpose(logits, order), raw.Transpose(labels, order)
    losses = raw.SoftmaxCrossEntropyWithLogits(_as_matrix(logits), _as_matrix(labels), name=name)[0]
    return _unflatten(losses, logits)


def sparse_softmax_cross_entropy_with_logits(
    labels: TensorLike, logits: TensorLike, name: str | None = None
) -> Tensor:
    """`-log_softmax(logits)` at the classes numbered in `labels`, which lacks the last axis."""
    labels, logits = convert_to_tensor(labels), convert_to_tensor(logits)
    dims = logits._dims
    if dims is not None and (
        not dims or (labels._dims != dims[:-1] and not labels.shape.is_compatible_with(dims[:-1]))
    ):
        raise ValueError(
            "the labels must have the shape of the logits without their last axis, but the "
            f"labels have shape {labels.shape} and the logits {logits.shape}"
        )
    if logits.ndim != 2:
        labels = raw.Reshape(labels, [-1])
    losses = raw.SparseSoftmaxCrossEntropyWithLogits(_as_matrix(logits), labels, name=name)[0]
    return _unflatten(losses, logits)
