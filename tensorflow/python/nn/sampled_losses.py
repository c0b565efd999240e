"""Losses over very many classes that look at the true ones and at a sample of the others.

`weights` has a row per class, or is a list of shards of them, and `labels` has `num_true` classes
per example. `sampled_values` is a candidate sampler's result, by default a log-uniform one's.
"""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.nn.candidates import compute_accidental_hits, log_uniform_candidate_sampler
from tensorflow.python.ops.cast_ops import cast
from tensorflow.python.ops.embedding_ops import embedding_lookup
from tensorflow.python.ops.loss_ops import sigmoid_cross_entropy_with_logits
from tensorflow.python.ops.softmax_ops import softmax_cross_entropy_with_logits


def _targets_and_logits(
    layer: tuple[Any, Any, TensorLike],
    labels: TensorLike,
    sizes: tuple[int, int, int],
    sampled_values: Any,
    remove_hits: bool,
    seed: int | None,
) -> tuple[Tensor, Tensor]:
    """The true classes come first. Each logit is corrected for how often its class is drawn."""
    weights, biases, inputs = layer
    num_true, num_sampled, num_classes = sizes
    x, truth = convert_to_tensor(inputs), cast(labels, dtypes.int64)
    if sampled_values is None:
        sampled_values = log_uniform_candidate_sampler(
            truth, num_true, num_sampled, True, num_classes, seed
        )
    sampled, true_counts, sampled_counts = map(raw.StopGradient, sampled_values)
    sampled, flat = cast(sampled, dtypes.int64), raw.Reshape(truth, [-1])
    ids, split = raw.ConcatV2([flat, sampled], 0), raw.Size(flat)
    rows, offsets = (cast(embedding_lookup(table, ids), x.dtype) for table in (weights, biases))

    true_rows = raw.Reshape(rows[:split], [-1, num_true, raw.Shape(rows)[1]])
    true_logits = raw.Sum(x[:, None] * true_rows, 2) + raw.Reshape(offsets[:split], [-1, num_true])
    sampled_logits = raw.MatMul(x, rows[split:], transpose_b=True) + offsets[split:]
    if remove_hits:
        examples, places, _ = compute_accidental_hits(truth, sampled, num_true)
        hits = raw.Pack([cast(examples, dtypes.int64), places], axis=1)
        shape = raw.Shape(sampled_logits, dtypes.int64)
        is_hit = raw.SparseToDense(hits, shape, True, False, validate_indices=False)
        # Half of the lowest number leaves room for the corrections.
        sampled_logits = raw.SelectV2(is_hit, x.dtype.min / 2, sampled_logits)
    true_logits -= cast(raw.Log(true_counts), x.dtype)
    sampled_logits -= cast(raw.Log(sampled_counts), x.dtype)
    targets = [raw.OnesLike(true_logits) / num_true, raw.ZerosLike(sampled_logits)]
    return raw.ConcatV2(targets, 1), raw.ConcatV2([true_logits, sampled_logits], 1)


def nce_loss(
    weights: Any,
    biases: Any,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = False,
    name: str | None = "nce_loss",
) -> Tensor:
    """Noise-contrastive estimation: the logistic loss of telling true classes from drawn ones."""
    layer, sizes = (weights, biases, inputs), (num_true, num_sampled, num_classes)
    pair = _targets_and_logits(layer, labels, sizes, sampled_values, remove_accidental_hits, None)
    return raw.Sum(sigmoid_cross_entropy_with_logits(*pair), 1, name=name)


def sampled_softmax_loss(
    weights: Any,
    biases: Any,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = True,
    seed: int | None = None,
    name: str | None = "sampled_softmax_loss",
) -> Tensor:
    """The cross-entropy of a softmax over the true and the drawn classes alone."""
    layer, sizes = (weights, biases, inputs), (num_true, num_sampled, num_classes)
    pair = _targets_and_logits(layer, labels, sizes, sampled_values, remove_accidental_hits, seed)
    return softmax_cross_entropy_with_logits(*pair, name=name)
