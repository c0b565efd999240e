"""Functions of each string by itself, and conversion to and from strings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor, TensorLike


def as_string(
    input: TensorLike,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
    name: str | None = None,
) -> Tensor:
    """Formats each element as C's `printf` would, with `fill` as its flag: " ", +, -, 0 or #.

    Floats take the conversion `f`, or `e` if `scientific`, or `g` if `shortest`.
    """
    return raw.AsString(input, precision, scientific, shortest, width, fill, name=name)


def to_number(input: TensorLike, out_type: Any = dtypes.float32, name: str | None = None) -> Tensor:
    """Reads each string as a float or an integer of 32 or 64 bits."""
    return raw.StringToNumber(input, out_type, name=name)


def length(input: TensorLike, unit: str = "BYTE", name: str | None = None) -> Tensor:
    """Counts each string's bytes, or its characters if `unit` is "UTF8_CHAR"."""
    return raw.StringLength(input, unit, name=name)


def lower(input: TensorLike, encoding: str = "", name: str | None = None) -> Tensor:
    """Puts ASCII letters in lower case, or all letters if `encoding` is "utf-8"."""
    return raw.StringLower(input, encoding, name=name)


def upper(input: TensorLike, encoding: str = "", name: str | None = None) -> Tensor:
    """Puts ASCII letters in upper case, or all letters if `encoding` is "utf-8"."""
    return raw.StringUpper(input, encoding, name=name)


def strip(input: TensorLike, name: str | None = None) -> Tensor:
    """Removes ASCII white space from both ends of each string."""
    return raw.StringStrip(input, name=name)


def substr(
    input: TensorLike, pos: TensorLike, len: TensorLike, unit: str = "BYTE", name: str | None = None
) -> Tensor:
    """Takes up to `len` bytes or UTF-8 characters from `pos` on, with broadcasting.

    A negative `pos` counts from the end, and a negative `len` takes all the rest.
    """
    return raw.Substr(input, pos, len, unit, name=name)


def to_hash_bucket(input: TensorLike, num_buckets: int, name: str | None = None) -> Tensor:
    """Returns each string's MurmurHash modulo `num_buckets`."""
    return raw.StringToHashBucket(input, num_buckets, name=name)


def to_hash_bucket_fast(input: TensorLike, num_buckets: int, name: str | None = None) -> Tensor:
    """Returns each string's FarmHash fingerprint modulo `num_buckets`."""
    return raw.StringToHashBucketFast(input, num_buckets, name=name)


def to_hash_bucket_strong(
    input: TensorLike, num_buckets: int, key: Sequence[int], name: str | None = None
) -> Tensor:
    """Returns each string's SipHash, under a `key` of two integers, modulo `num_buckets`."""
    return raw.StringToHashBucketStrong(input, num_buckets, key, name=name)


def fingerprint(data: TensorLike, method: Any = "farmhash64", name: str | None = None) -> Tensor:
    """Returns the 8 bytes of a fingerprint for each item along the first axis."""
    return raw.Fingerprint(data, method, name=name)
