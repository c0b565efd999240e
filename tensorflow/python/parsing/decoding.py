"""Decoding CSV records, raw numbers, base64 and compressed strings."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike


def decode_csv(
    records: TensorLike,
    record_defaults: Sequence[Any],
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    select_cols: Sequence[int] | None = None,
    name: str | None = None,
) -> list[Tensor]:
    """Returns a tensor for each column, or each of `select_cols`, of records in RFC 4180's form.

    `record_defaults` gives each column's dtype, and its value where a field is empty or equals
    `na_value`. An empty vector there makes the column required.
    """
    if select_cols is not None:
        if any(a >= b for a, b in itertools.pairwise([-1, *select_cols])):
            raise ValueError(f"select_cols must rise strictly from 0 or more: {select_cols}.")
        if len(select_cols) != len(record_defaults):
            raise ValueError("select_cols and record_defaults must have the same length.")
    defaults = [convert_to_tensor(default) for default in record_defaults]
    options = field_delim, use_quote_delim, na_value, select_cols
    return raw.DecodeCSV(records, defaults, *options, name=name)


def decode_raw(
    input_bytes: TensorLike,
    out_type: Any,
    little_endian: bool = True,
    fixed_length: Any = None,
    name: str | None = None,
) -> Tensor:
    """Reads each string's bytes as numbers, along a new last axis.

    The strings must have one length, unless they are cut or padded with zeros to `fixed_length`.
    """
    if fixed_length is None:
        return raw.DecodeRaw(input_bytes, out_type, little_endian, name=name)
    return raw.DecodePaddedRaw(input_bytes, fixed_length, out_type, little_endian, name=name)


def encode_base64(input: TensorLike, pad: bool = False, name: str | None = None) -> Tensor:
    """Encodes each string in the base64 alphabet that is safe in URLs, with - and _."""
    return raw.EncodeBase64(input, pad, name=name)


def decode_base64(input: TensorLike, name: str | None = None) -> Tensor:
    """Undoes `encode_base64`, with or without padding."""
    return raw.DecodeBase64(input, name=name)


def decode_compressed(
    bytes: TensorLike, compression_type: str = "", name: str | None = None
) -> Tensor:
    """Decompresses each string from "ZLIB" or "GZIP".

    A result may have 1 GiB, or as many bytes as RILLFLOW_MAX_DECOMPRESSED_BYTES says.
    """
    return raw.DecodeCompressed(bytes, compression_type, name=name)
