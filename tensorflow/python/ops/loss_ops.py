"""Losses that treat each element by itself."""

from __future__ import annotations

import math

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike


def _convert_pair(labels: TensorLike, predictions: TensorLike) -> tuple[Tensor, Tensor]:
    predictions = convert_to_tensor(predictions)
    labels = convert_to_tensor(labels, dtype_hint=predictions.dtype)
    if labels._dims != predictions._dims and not labels.shape.is_compatible_with(predictions.shape):
        raise ValueError(
            "the labels and the predictions must have the same shape, "
            f"but have {labels.shape} and {predictions.shape}"
        )
    return labels, predictions


def _logistic_loss(logits: Tensor, yes: Tensor, no: Tensor, name: str | None) -> Tensor:
    # Neither term can cancel the other, both are smooth at 0, and a weight of 0 beats infinity.
    return raw.AddV2(
        raw.MulNoNan(raw.Softplus(-logits), yes), raw.MulNoNan(raw.Softplus(logits), no), name=name
    )


def sigmoid_cross_entropy_with_logits(
    labels: TensorLike | None = None, logits: TensorLike | None = None, name: str | None = None
) -> Tensor:
    """The cross-entropy between the probabilities `labels` and `sigmoid(logits)`."""
    if labels is None or logits is None:
        raise ValueError("sigmoid_cross_entropy_with_logits needs both labels and logits")
    labels, logits = _convert_pair(labels, logits)
    return _logistic_loss(logits, labels, raw.Sub(1, labels), name)


def weighted_cross_entropy_with_logits(
    labels: TensorLike, logits: TensorLike, pos_weight: TensorLike, name: str | None = None
) -> Tensor:
    """`sigmoid_cross_entropy_with_logits`, with the positive class's term times `pos_weight`."""
    labels, logits = _convert_pair(labels, logits)
    return _logistic_loss(logits, labels * pos_weight, raw.Sub(1, labels), name)


def log_poisson_loss(
    targets: TensorLike,
    log_input: TensorLike,
    compute_full_loss: bool = False,
    name: str | None = None,
) -> Tensor:
    """The negative log-likelihood of the counts `targets` at the Poisson rates `exp(log_input)`.

    The constant `log(targets!)` is left out, or with `compute_full_loss` taken by Stirling's rule.
    """
    targets, log_input = _convert_pair(targets, log_input)
    loss = raw.Sub(raw.Exp(log_input), raw.MulNoNan(log_input, targets), name=name)
    if not compute_full_loss:
        return loss
    # The rule is not used on [0, 1]. A stand-in there keeps NaN out of the gradient.
    is_small = (targets >= 0) & (targets <= 1)
    count = raw.SelectV2(is_small, raw.OnesLike(targets), targets)
    stirling = count * raw.Log(count) - count + 0.5 * raw.Log(2 * math.pi * count)
    return loss + raw.SelectV2(is_small, raw.ZerosLike(targets), stirling)
