"""Connectionist temporal classification: labelling frames whose alignment is unknown."""

from __future__ import annotations

import math
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.cast_ops import cast
from tensorflow.python.ops.mask_ops import sequence_mask
from tensorflow.python.ops.precision import widen_half
from tensorflow.python.sparse.sparse_tensor import SparseTensor, from_parts

# With dense labels, an example that has no alignment counts as having the probability 1e-307.
_IMPOSSIBLE_LOSS = 307 * math.log(10)


def _sparse_loss(labels: SparseTensor, logits: Tensor, frames: Tensor, blank: Tensor) -> Tensor:
    # The op wants the blank last.
    classes = raw.Shape(logits)[2]
    order = raw.ConcatV2([raw.Range(0, blank, 1), raw.Range(blank + 1, classes, 1), [blank]], 0)
    values = cast(labels.values, dtypes.int32)
    values = raw.SelectV2(values < blank, values, values - 1)
    return raw.CTCLoss(raw.GatherV2(widen_half(logits), order, 2), labels.indices, values, frames)[
        0
    ]


def _dense_loss(
    labels: Tensor, lengths: Tensor, logits: Tensor, frames: Tensor, blank: Tensor
) -> Tensor:
    # Keras passes padding that equals the blank as labels. So the op gets a copy of that class as
    # its blank, and what the copy adds to each frame's normalizer is taken off again.
    logs = raw.LogSoftmax(cast(logits, dtypes.float64))
    blanks = raw.GatherV2(logs, [blank], 2)
    indices = raw.Where(sequence_mask(lengths, raw.Shape(labels)[1]))
    # This gather refuses a label that is no class.
    values = raw.GatherV2(raw.Range(0, raw.Shape(logs)[2], 1), raw.GatherNd(labels, indices), 0)
    extended = raw.ConcatV2([logs, blanks], 2)
    loss, _ = raw.CTCLoss(extended, indices, values, frames, ignore_longer_outputs_than_inputs=True)
    is_used = raw.Range(0, raw.Shape(logs)[0], 1)[:, None] < frames
    excess = raw.Sum(raw.SelectV2(is_used, raw.Softplus(blanks[:, :, 0]), 0.0), 0)
    is_impossible = (lengths > frames) | raw.IsInf(loss)
    return raw.SelectV2(is_impossible, _IMPOSSIBLE_LOSS, loss - excess)


def ctc_loss(
    labels: Any,
    logits: TensorLike,
    label_length: TensorLike | None,
    logit_length: TensorLike,
    logits_time_major: bool = True,
    unique: Any = None,
    blank_index: int | None = None,
    name: str | None = None,
) -> Tensor:
    """The negative log-probability of each example's labels, summed over all alignments.

    `labels` is a padded matrix, for which the blank is class 0 by default, or a sparse one, which
    needs `blank_index` and no `label_length`. `unique` is a hint about speed that is not needed.
    """
    scores = convert_to_tensor(logits)
    if not logits_time_major:
        scores = raw.Transpose(scores, [1, 0, 2])
    if isinstance(labels, SparseTensor) and blank_index is None:
        raise ValueError("tf.nn.ctc_loss needs `blank_index` when the labels are sparse.")
    frames = cast(logit_length, dtypes.int32)
    blank = cast(0 if blank_index is None else blank_index, dtypes.int32)
    blank = raw.SelectV2(blank < 0, blank + raw.Shape(scores)[2], blank)
    if isinstance(labels, SparseTensor):
        loss = _sparse_loss(labels, scores, frames, blank)
    else:
        lengths = cast(label_length, dtypes.int32)
        loss = _dense_loss(cast(labels, dtypes.int32), lengths, scores, frames, blank)
    return cast(loss, scores.dtype, name)


def ctc_greedy_decoder(
    inputs: TensorLike,
    sequence_length: TensorLike,
    merge_repeated: bool = True,
    blank_index: int | None = None,
) -> tuple[list[SparseTensor], Tensor]:
    """Takes the best class of each frame, and drops repeats and blanks (by default the last class).

    Returns a list of one sparse matrix of labels, and the negated sums of the chosen logits.
    """
    *parts, scores = raw.CTCGreedyDecoder(inputs, sequence_length, merge_repeated, blank_index)
    return [from_parts(parts)], scores


def ctc_beam_search_decoder(
    inputs: TensorLike, sequence_length: TensorLike, beam_width: int = 100, top_paths: int = 1
) -> tuple[list[SparseTensor], Tensor]:
    """Searches for the likeliest labellings. The last class is the blank.

    Returns a sparse matrix of labels for each of the `top_paths`, and their log-probabilities.
    """
    *lists, scores = raw.CTCBeamSearchDecoder(inputs, sequence_length, beam_width, top_paths, False)
    return [from_parts(parts) for parts in zip(*lists)], scores


def _packed_left(rows: Tensor, keep: Tensor, width: Tensor) -> Tensor:
    """Moves the kept elements of each row to its start, and pads with zeros to `width`."""
    places = raw.Where(keep)
    ranks = raw.Cumsum(cast(keep, dtypes.int64), 1, exclusive=True)
    targets = raw.Pack([places[:, 0], raw.GatherNd(ranks, places)], axis=1)
    shape = cast(raw.Pack([raw.Shape(rows)[0], width]), dtypes.int64)
    return raw.ScatterNd(targets, raw.GatherNd(rows, places), shape)


def collapse_repeated(
    labels: TensorLike, seq_length: TensorLike, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Merges each run of equal labels into one. Returns the padded rows and their new lengths."""
    rows, lengths = convert_to_tensor(labels), convert_to_tensor(seq_length)
    starts_run = raw.ConcatV2(
        [raw.OnesLike(cast(rows[:, :1], dtypes.bool)), raw.NotEqual(rows[:, 1:], rows[:, :-1])], 1
    )
    keep = starts_run & sequence_mask(lengths, raw.Shape(rows)[1])
    counts = raw.Sum(cast(keep, dtypes.int32), 1)
    collapsed = _packed_left(rows, keep, raw.Maximum(raw.Max(counts, 0), 0))
    return raw.Identity(collapsed, name=name), cast(counts, lengths.dtype)


def ctc_unique_labels(labels: TensorLike, name: str | None = None) -> list[Tensor]:
    """Returns each row's distinct labels, padded with zeros, and where each label is among them."""
    rows = cast(labels, dtypes.int64)
    width = raw.Shape(rows)[1]
    columns = raw.Range(0, width, 1)
    firsts = raw.Min(raw.SelectV2(raw.Equal(rows[:, :, None], rows[:, None, :]), columns, width), 2)
    is_first = raw.Equal(firsts, columns)
    ranks = raw.Cumsum(cast(is_first, dtypes.int32), 1, exclusive=True)
    places = raw.GatherV2(ranks, firsts, 1, batch_dims=1, name=name)
    return [raw.Reshape(_packed_left(rows, is_first, width), raw.Shape(rows)), places]
