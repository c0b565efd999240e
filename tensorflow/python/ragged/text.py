"""Ragged tensors in `tf.strings.format` and `tf.print`."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import is_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ragged import levels
from tensorflow.python.ragged.ragged_tensor import RaggedTensor


def _text(ragged: RaggedTensor, summarize: int) -> Tensor:
    partitions, items = levels.unpack(levels.as_one_row(ragged), levels.rank_of(ragged))
    if items.dtype == dtypes.string:
        items = "'" + raw.StaticRegexReplace(items, r"(['\\])", r"\\\1") + "'"
    else:
        items = raw.AsString(items)
    for rows in reversed(partitions):
        ids = rows.value_rowids()
        if summarize > 0:
            offsets = rows.offsets_in_rows()
            remaining = levels.spread(rows.row_lengths(), [rows]) - offsets
            is_hidden = (offsets >= summarize) & (remaining > summarize)
            # The first hidden item stands for them all.
            kept = raw.Where(~is_hidden | raw.Equal(offsets, summarize))[:, 0]
            items, ids = (
                levels.take(raw.SelectV2(is_hidden, "...", items), kept),
                levels.take(ids, kept),
            )
        items = "[" + raw.UnsortedSegmentJoin(items, ids, rows.nrows(), ", ") + "]"
    return items[0]


def string_format(
    template: str, inputs: Any, placeholder: str = "{}", summarize: int = 3, name: str | None = None
) -> Tensor:
    """Shows a ragged tensor as nested lists."""
    inputs = [inputs] if is_tensor(inputs) else list(inputs)
    first, *texts = template.split(placeholder)
    if len(texts) != len(inputs):
        raise ValueError(f"The template expects {len(texts)} tensors, not {len(inputs)}.")
    pieces: list[Any] = [first]
    for value, text in zip(inputs, texts):
        if isinstance(value, RaggedTensor):
            pieces += [_text(value, summarize), text]
        else:
            pieces += [raw.StringFormat([value], "{}", "{}", summarize), text]
    return raw.StringJoin(pieces, name=name)
