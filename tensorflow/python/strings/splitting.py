"""Cutting strings into tokens, and tokens into n-grams."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ragged.ragged_tensor import RaggedTensor
from tensorflow.python.strings import rows


def _ragged_pieces(pieces: Any) -> RaggedTensor:
    indices, values, shape = pieces
    return RaggedTensor.from_value_rowids(values, indices[:, 0], shape[0], validate=False)


def split(input: Any, sep: Any = None, maxsplit: int = -1, name: str | None = None) -> Any:
    """Splits each string at `sep`, or at runs of white space, along a new ragged axis.

    Unless `maxsplit` is negative, a string is cut at most that often. An input whose rank is not
    known while tracing must be a vector.
    """
    if isinstance(input, (Tensor, list, tuple)):
        input = convert_to_tensor(input, dtypes.string)
        input = raw.EnsureShape(input, [None]) if input.ndim is None else input
    separator = "" if sep is None else sep
    return rows.add_axis(
        lambda texts: _ragged_pieces(raw.StringSplitV2(texts, separator, maxsplit, name=name)),
        rows.of_known_rank(input, dtypes.string),
    )


def bytes_split(input: Any, name: str | None = None) -> Any:
    """Splits each string into its bytes, along a new ragged axis."""
    return rows.add_axis(
        lambda texts: _ragged_pieces(raw.StringSplit(texts, "", skip_empty=False, name=name)),
        rows.of_known_rank(input, dtypes.string),
    )


def _padding(pad_values: Any, padding_width: int | None) -> tuple[Any, Any, int]:
    """The texts for the left and the right, and how many of them. -1 is as many as fit."""
    if padding_width is not None and padding_width < 1:
        raise ValueError(f"padding_width must be greater than 0, but is {padding_width}.")
    if pad_values is None:
        if padding_width is not None:
            raise ValueError("`padding_width` needs `pad_values` to pad with.")
        return "", "", 0
    pair = pad_values if isinstance(pad_values, (list, tuple)) else (pad_values, pad_values)
    if len(pair) != 2 or not all(isinstance(text, (str, bytes)) for text in pair):
        raise TypeError(f"pad_values must be a string or a pair of them, but is {pad_values!r}.")
    return pair[0], pair[1], -1 if padding_width is None else padding_width


def ngrams(
    data: Any,
    ngram_width: Any,
    separator: str = " ",
    pad_values: Any = None,
    padding_width: int | None = None,
    preserve_short_sequences: bool = False,
    name: str | None = None,
) -> Any:
    """Joins each run of `ngram_width` neighbours along the last axis, for one width or a list.

    `pad_values`, a string or a (left, right) pair, extends each sequence by `padding_width` tokens,
    or else by one less than the width. With `preserve_short_sequences`, a sequence that is too
    short for any n-gram gives one of all its tokens.
    """
    padding = _padding(pad_values, padding_width)
    widths = list(ngram_width) if isinstance(ngram_width, (list, tuple)) else [ngram_width]
    if any(width < 1 for width in widths):
        raise ValueError(f"All ngram_widths must be greater than 0, but got {ngram_width}.")

    def join(values: Tensor, splits: Tensor) -> RaggedTensor:
        joined, new_splits = raw.StringNGrams(
            values, splits, separator, widths, *padding, preserve_short_sequences, name=name
        )
        return RaggedTensor.from_row_splits(joined, new_splits, validate=False)

    data = rows.of_known_rank(data, dtypes.string)
    if isinstance(data, RaggedTensor):
        return rows.map_rows(join, data)
    if data.shape.rank == 0:
        raise ValueError("The data must have a rank above 0.")
    values, splits, outer = rows.flat_rows(data)
    joined = join(values, splits)
    count = raw.Maximum(raw.Max(joined.row_lengths(), [0], keep_dims=True), 0)
    result = raw.Reshape(joined.values, raw.ConcatV2([outer, count], 0))
    result.set_shape([*data.shape[:-1], None])
    return result
