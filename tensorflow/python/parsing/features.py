"""Descriptions of the features to take from examples. A dtype is float32, int64 or string."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from tensorflow.python.framework import dtypes


class VarLenFeature(NamedTuple):
    """Any number of values, which become a `SparseTensor`."""

    dtype: Any


class FixedLenFeature(NamedTuple):
    """Values that fill `shape`. Without a `default_value`, every example must have them."""

    shape: Any
    dtype: Any
    default_value: Any = None


class FixedLenSequenceFeature(NamedTuple):
    """Any number of items of `shape`, along a new axis that a batch pads with `default_value`."""

    shape: Any
    dtype: Any
    allow_missing: bool = False
    default_value: Any = None


class SparseFeature(NamedTuple):
    """A `SparseTensor` of the dense `size`, from one feature of values and one for each axis."""

    index_key: Any
    value_key: str
    dtype: Any
    size: Any
    already_sorted: bool = False


class _RaggedFields(NamedTuple):
    dtype: Any
    value_key: str | None
    partitions: tuple[Any, ...]
    row_splits_dtype: Any
    validate: bool


class RaggedFeature(_RaggedFields):
    """Any number of values, which become a `RaggedTensor`.

    Each of `partitions`, from the outermost, adds an axis. All but `UniformRowLength` name an int64
    feature, which has the meaning that it has for `RaggedTensor.from_row_splits` and its kin.
    """

    class RowSplits(NamedTuple):
        """The start of each row, and the end of the last."""

        key: str

    class RowLengths(NamedTuple):
        """The length of each row."""

        key: str

    class RowStarts(NamedTuple):
        """The start of each row."""

        key: str

    class RowLimits(NamedTuple):
        """The end of each row."""

        key: str

    class ValueRowIds(NamedTuple):
        """The row of each value."""

        key: str

    class UniformRowLength(NamedTuple):
        """The one length of all rows."""

        length: int

    def __new__(
        cls,
        dtype: Any,
        value_key: str | None = None,
        partitions: Iterable[Any] = (),
        row_splits_dtype: Any = dtypes.int32,
        validate: bool = False,
    ) -> RaggedFeature:
        if value_key is not None and not (isinstance(value_key, str) and value_key):
            raise ValueError(f"`value_key` must be a string that is not empty, not {value_key!r}.")
        dtype, row_splits_dtype = dtypes.as_dtype(dtype), dtypes.as_dtype(row_splits_dtype)
        if dtype not in (dtypes.int64, dtypes.float32, dtypes.string):
            raise ValueError(f"`dtype` must be int64, float32 or string, but is {dtype.name}.")
        if row_splits_dtype not in (dtypes.int32, dtypes.int64):
            raise ValueError(f"`row_splits_dtype` must be int32 or int64, not {row_splits_dtype}.")
        kinds = cls.RowSplits, cls.RowLengths, cls.RowStarts, cls.RowLimits, cls.ValueRowIds
        if not isinstance(partitions, (list, tuple)) or not all(
            isinstance(partition, (*kinds, cls.UniformRowLength)) for partition in partitions
        ):
            raise TypeError(f"`partitions` must be a list of partitions, but is {partitions!r}.")
        if not isinstance(validate, bool):
            raise TypeError(f"`validate` must be a bool, but is {validate!r}.")
        return super().__new__(cls, dtype, value_key, tuple(partitions), row_splits_dtype, validate)
