"""`RowPartition`: how a sequence of values is cut into rows."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.precision import convert_and_cast, to_dtype
from tensorflow.python.ragged.sizes import check, count_to, leading_size, static_int


def _positions(value: TensorLike, name: str, rank: int, dtype: Any, dtype_hint: Any) -> Tensor:
    if isinstance(value, np.ndarray) and value.dtype == np.int32 and dtype is None:
        dtype = dtypes.int32
    tensor = convert_to_tensor(value, dtype, dtype_hint or dtypes.int64)
    if tensor.dtype not in (dtypes.int32, dtypes.int64):
        raise ValueError(f"{name} must have dtype int32 or int64, but has {tensor.dtype.name}.")
    if tensor.ndim is None:
        return raw.EnsureShape(tensor, [None] * rank)
    if tensor.ndim != rank:
        raise ValueError(f"Shape {tensor.shape} must have rank {rank}: it is that of {name}.")
    return tensor


def _check_sorted(vector: Tensor, name: str) -> None:
    check(vector[1:] >= vector[:-1], f"{name} must be sorted in ascending order.")


class RowPartition(CompositeTensor):
    """Cuts `nvals` values into `nrows` consecutive rows. Make one with a `from_...` method."""

    def __init__(
        self,
        row_splits: Any,
        row_lengths: Any = None,
        value_rowids: Any = None,
        nrows: Any = None,
        uniform_row_length: Any = None,
        nvals: Any = None,
        internal: Any = False,
    ) -> None:
        if not internal:
            raise ValueError(
                "The RowPartition constructor is private. Make one with a class method such as "
                "from_row_splits."
            )
        self._row_splits = row_splits
        # The other encodings are kept if they were given, and computed otherwise.
        self._row_lengths = row_lengths
        self._value_rowids = value_rowids
        self._nrows = nrows
        self._uniform_row_length = uniform_row_length
        self._nvals = nvals

    @classmethod
    def from_row_splits(
        cls, row_splits: Any, validate: bool = True, dtype: Any = None, dtype_hint: Any = None
    ) -> RowPartition:
        """Row i has the values from `row_splits[i]` up to `row_splits[i + 1]`."""
        if not isinstance(validate, bool):
            raise TypeError("validate must have type bool")
        if isinstance(row_splits, (list, tuple)) and not row_splits:
            raise ValueError("row_splits tensor may not be empty.")
        splits = _positions(row_splits, "row_splits", 1, dtype, dtype_hint)
        if validate:
            check(raw.Equal(splits[0], 0), "row_splits must start at 0.")
            _check_sorted(splits, "row_splits")
        return cls(splits, internal=True)

    @classmethod
    def from_row_lengths(
        cls, row_lengths: Any, validate: bool = True, dtype: Any = None, dtype_hint: Any = None
    ) -> RowPartition:
        """Row i has the next `row_lengths[i]` values."""
        lengths = _positions(row_lengths, "row_lengths", 1, dtype, dtype_hint)
        if validate:
            check(lengths >= 0, "row_lengths must not be negative.")
        return cls(raw.ConcatV2([[0], raw.Cumsum(lengths, 0)], 0), lengths, internal=True)

    @classmethod
    def from_value_rowids(
        cls,
        value_rowids: Any,
        nrows: Any = None,
        validate: bool = True,
        dtype: Any = None,
        dtype_hint: Any = None,
    ) -> RowPartition:
        """Value j lies in row `value_rowids[j]`. Without `nrows`, the last value ends the rows."""
        rowids = _positions(value_rowids, "value_rowids", 1, dtype, dtype_hint)
        needed = raw.ConcatV2([rowids[-1:], [-1]], 0)[0] + 1
        count = needed if nrows is None else _positions(nrows, "nrows", 0, rowids.dtype, None)
        known, least = static_int(count), static_int(needed)
        if nrows is not None and known is not None and known < max(least or 0, 0):
            raise ValueError(
                f"Expected nrows >= value_rowids[-1] + 1 and nrows >= 0; got nrows={known}."
            )
        if validate:
            check(rowids[:1] >= 0, "value_rowids must not be negative.")
            _check_sorted(rowids, "value_rowids")
            check(needed <= count, "value_rowids must be less than nrows.")
        lengths = raw.UnsortedSegmentSum(raw.OnesLike(rowids), rowids, count)
        splits = cls.from_row_lengths(lengths, validate=False).row_splits()
        return cls(splits, lengths, rowids, count, internal=True)

    @classmethod
    def from_row_starts(
        cls,
        row_starts: Any,
        nvals: Any,
        validate: bool = True,
        dtype: Any = None,
        dtype_hint: Any = None,
    ) -> RowPartition:
        """Row i begins at `row_starts[i]`, and the last row ends at `nvals`."""
        starts = _positions(row_starts, "row_starts", 1, dtype, dtype_hint)
        total = convert_and_cast(nvals, starts.dtype)
        return cls.from_row_splits(raw.ConcatV2([starts, [total]], 0), validate)

    @classmethod
    def from_row_limits(
        cls, row_limits: Any, validate: bool = True, dtype: Any = None, dtype_hint: Any = None
    ) -> RowPartition:
        """Row i ends just before `row_limits[i]`."""
        limits = _positions(row_limits, "row_limits", 1, dtype, dtype_hint)
        return cls.from_row_splits(raw.ConcatV2([[0], limits], 0), validate)

    @classmethod
    def from_uniform_row_length(
        cls,
        uniform_row_length: Any,
        nvals: Any = None,
        nrows: Any = None,
        validate: bool = True,
        dtype: Any = None,
        dtype_hint: Any = None,
    ) -> RowPartition:
        """Every row has `uniform_row_length` values. `nvals` or `nrows` must be given."""
        if nrows is None and nvals is None:
            raise ValueError("Rows of a uniform length need `nvals` or `nrows`.")
        given = [x.dtype for x in (uniform_row_length, nvals, nrows) if isinstance(x, Tensor)]
        hint = given[0] if given else dtype_hint
        length = _positions(uniform_row_length, "uniform_row_length", 0, dtype, hint)
        if nvals is not None:
            nvals = _positions(nvals, "nvals", 0, length.dtype, None)
        if nrows is None:
            nrows = nvals // raw.Maximum(length, 1)
        nrows = _positions(nrows, "nrows", 0, length.dtype, None)
        total = nrows * length
        if validate:
            if (static_int(length) or 0) < 0:
                raise ValueError("uniform_row_length must be >= 0.")
            check(raw.Minimum(length, nrows) >= 0, "uniform_row_length and nrows must be >= 0.")
        if validate and nvals is not None:
            message = "uniform_row_length times nrows must equal the number of values."
            if len({static_int(total), static_int(nvals)} - {None}) > 1:
                raise ValueError(message)
            check(raw.Equal(total, nvals), message)
        return cls(count_to(nrows + 1) * length, None, None, nrows, length, total, internal=True)

    @property
    def dtype(self) -> dtypes.DType:
        """The dtype of the encodings: int32 or int64."""
        return self._row_splits.dtype

    def row_splits(self) -> Tensor:
        """Where each row begins, and then where the last one ends."""
        return self._row_splits

    def row_starts(self) -> Tensor:
        """Where each row begins."""
        return self._row_splits[:-1]

    def row_limits(self) -> Tensor:
        """Where each row ends."""
        return self._row_splits[1:]

    def row_lengths(self) -> Tensor:
        """How many values each row has."""
        if self._row_lengths is not None:
            return self._row_lengths
        return self.row_limits() - self.row_starts()

    def value_rowids(self) -> Tensor:
        """The row of each value."""
        if self._value_rowids is not None:
            return self._value_rowids
        limits = self.row_limits()
        # A value's row is the number of rows that have ended before it.
        endings = raw.UnsortedSegmentSum(raw.OnesLike(limits), limits, self.nvals() + 1)
        return raw.Cumsum(endings[:-1], 0)

    def offsets_in_rows(self) -> Tensor:
        """The place of each value within its row."""
        return raw.RaggedRange(0, self.row_lengths(), 1, Tsplits=self.dtype)[1]

    def nrows(self) -> Tensor:
        """The number of rows."""
        if self._nrows is not None:
            return self._nrows
        return leading_size(self._row_splits, self.dtype) - 1

    def nvals(self) -> Tensor:
        """The number of values."""
        return self._row_splits[-1] if self._nvals is None else self._nvals

    def uniform_row_length(self) -> Any:
        """The length of all rows, or None unless they are equally long by construction."""
        return self._uniform_row_length

    def is_uniform(self) -> bool:
        """Whether the rows are equally long by construction."""
        return self._uniform_row_length is not None

    @property
    def static_nrows(self) -> int | None:
        """The number of rows, if it is known without running a graph."""
        size = self._row_splits.shape[0]
        return static_int(self._nrows) if size is None else size - 1

    @property
    def static_nvals(self) -> int | None:
        """The number of values, if the partition was made from it and it is a constant."""
        if self._nvals is None and self._value_rowids is not None:
            return self._value_rowids.shape[0]
        return static_int(self._nvals)

    @property
    def static_uniform_row_length(self) -> int | None:
        """`uniform_row_length`, if there is one and it is a constant."""
        return static_int(self._uniform_row_length)

    def with_dtype(self, dtype: Any) -> RowPartition:
        """Returns the same partition, encoded with `dtype`."""
        dtype = dtypes.as_dtype(dtype)
        if dtype not in (dtypes.int32, dtypes.int64):
            raise ValueError(f"dtype must be int32 or int64, but is {dtype.name}.")
        if dtype == self.dtype:
            return self
        result = copy.copy(self)
        for key, part in vars(self).items():
            setattr(result, key, None if part is None else to_dtype(part, dtype))
        return result

    def _with_uniform_length(self, length: Any) -> RowPartition:
        """The caller vouches that all rows have `length`, unless that is None."""
        if length is None:
            return self
        result = copy.copy(self)
        result._uniform_row_length = convert_and_cast(length, self.dtype)
        return result

    def __repr__(self) -> str:
        if self.is_uniform():
            length = self._uniform_row_length
            return f"tf.RowPartition(nrows={self.nrows()}, uniform_row_length={length})"
        return f"tf.RowPartition(row_splits={self._row_splits})"

    @property
    def _type_spec(self) -> Any:
        from tensorflow.python.ragged.partition_spec import RowPartitionSpec

        return RowPartitionSpec.from_value(self)
