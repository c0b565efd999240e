"""Between encoded strings and Unicode code points.

Malformed input becomes `replacement_char` if `errors` is "replace", is left out if it is "ignore",
and is an error if it is "strict". `replace_control_characters` treats U+0000 to U+001F likewise.
Any encoding that the C library knows can be read. UTF-8, UTF-16-BE and UTF-32-BE can be written.
"""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ragged.ragged_tensor import RaggedTensor
from tensorflow.python.strings import rows


def _decode(op: Any, input: Any, *options: Any, name: str | None) -> tuple[Any, ...]:
    def decode(texts: Tensor) -> tuple[RaggedTensor, ...]:
        splits, *parts = op(texts, *options, name=name)
        return tuple(RaggedTensor.from_row_splits(part, splits, validate=False) for part in parts)

    return rows.add_axis(decode, rows.of_known_rank(input, dtypes.string))


def unicode_decode(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Any:
    """Returns each string's code points, along a new ragged axis."""
    options = input_encoding, errors, replacement_char, replace_control_characters
    return _decode(raw.UnicodeDecode, input, *options, name=name)[0]


def unicode_decode_with_offsets(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Any:
    """Returns each string's code points, and the offsets of their first bytes."""
    options = input_encoding, errors, replacement_char, replace_control_characters
    return _decode(raw.UnicodeDecodeWithOffsets, input, *options, name=name)


def unicode_encode(
    input: Any,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    name: str | None = None,
) -> Any:
    """Encodes the code points along the last axis as one string."""

    def encode(values: Tensor, splits: Tensor) -> Tensor:
        return raw.UnicodeEncode(
            values, splits, output_encoding, errors, replacement_char, name=name
        )

    input = rows.of_known_rank(input, dtypes.int32)
    if isinstance(input, RaggedTensor):
        return rows.map_rows(encode, input)
    if input.shape.rank == 0:
        raise ValueError("The input's rank must be at least 1.")
    values, splits, outer = rows.flat_rows(input)
    return raw.Reshape(encode(values, splits), outer)


def _characters(codes: Any, *options: Any) -> Any:
    if isinstance(codes, RaggedTensor):
        return codes.with_flat_values(_characters(codes.flat_values, *options))
    return unicode_encode(raw.ExpandDims(codes, -1), *options)


def unicode_split(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    name: str | None = None,
) -> Any:
    """Splits each string into its characters, along a new ragged axis."""
    options = input_encoding, errors, replacement_char
    return _characters(unicode_decode(input, *options, name=name), *options)


def unicode_split_with_offsets(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    name: str | None = None,
) -> Any:
    """Returns each string's characters, and the offsets of their first bytes."""
    options = input_encoding, errors, replacement_char
    codes, offsets = unicode_decode_with_offsets(input, *options, name=name)
    return _characters(codes, *options), offsets


def unicode_transcode(
    input: TensorLike,
    input_encoding: str,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Tensor:
    """Converts each string from one encoding to another."""
    options = errors, replacement_char, replace_control_characters
    return raw.UnicodeTranscode(input, input_encoding, output_encoding, *options, name=name)


def unicode_script(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns ICU's number for the script of each code point, or -1 for an invalid one."""
    return raw.UnicodeScript(input, name=name)
