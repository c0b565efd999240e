"""`tf.RaggedTensor`. The modules that its methods import build on this one."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import EagerTensor, Tensor
from tensorflow.python.framework.tensor_shape import TensorShape, as_shape
from tensorflow.python.ops.precision import to_dtype
from tensorflow.python.ragged.operators import RaggedOperand
from tensorflow.python.ragged.row_partition import RowPartition
from tensorflow.python.ragged.sizes import check, leading_size


@functools.cache
def enable_dispatch() -> None:
    """Programs without ragged values never pay for dispatching to them."""
    from tensorflow.python.ragged import handlers

    handlers.register_all()


def _as_values(values: Any) -> Any:
    return values if isinstance(values, RaggedTensor) else convert_to_tensor(values)


def _dtype_hint(values: Any) -> dtypes.DType:
    return values.row_splits.dtype if isinstance(values, RaggedTensor) else dtypes.int64


def _listed(nested: Any, name: str) -> Sequence[Any]:
    if isinstance(nested, Tensor):
        raise TypeError(f"`{name}` must be a list of tensors, but is {nested}.")
    return nested


def _format_row(row: Any) -> str:
    if not isinstance(row, np.ndarray):
        return str(row)
    return np.array2string(row, separator=", ") if row.size else repr(row.tolist())


def nrows(value: Any, dtype: Any = dtypes.int64) -> Tensor:
    """The size of the first axis of a dense or ragged tensor."""
    return value.nrows(dtype) if isinstance(value, RaggedTensor) else leading_size(value, dtype)


class RaggedTensor(RaggedOperand):
    """A tensor whose rows differ in length: `values`, cut into rows by a partition.

    The values may be ragged in turn. Make one with `tf.ragged.constant` or a `from_...` method.
    """

    def __init__(self, values: Any, row_partition: RowPartition, internal: bool = False) -> None:
        if not internal:
            raise ValueError(
                "The RaggedTensor constructor is private. Make one with tf.ragged.constant, or "
                "with a class method such as from_row_splits."
            )
        if isinstance(values, RaggedTensor):
            row_partition = row_partition.with_dtype(values._row_partition.dtype)
        elif values.ndim == 0:
            raise ValueError("The values of a RaggedTensor must have rank at least 1, not 0.")
        self._values = values
        self._row_partition: RowPartition = row_partition
        enable_dispatch()

    @classmethod
    def _from_row_partition(
        cls, values: Any, row_partition: RowPartition, validate: bool = True
    ) -> RaggedTensor:
        if not isinstance(validate, bool):
            raise TypeError(f"`validate` must be a bool, but is {validate!r}.")
        values = _as_values(values)
        if isinstance(values, RaggedTensor) and values.row_splits.dtype != row_partition.dtype:
            raise ValueError(
                f"The partition has dtype {row_partition.dtype.name}, but those of the values have "
                f"{values.row_splits.dtype.name}. Use RaggedTensor.with_row_splits_dtype()."
            )
        result = cls(values, row_partition, internal=True)
        if validate:
            check(
                raw.Equal(row_partition.nvals(), nrows(values, row_partition.dtype)),
                "The arguments do not form a valid RaggedTensor: the rows must cover the values.",
            )
        return result

    @classmethod
    def _from_nested_row_partitions(
        cls, flat_values: Any, partitions: Sequence[RowPartition]
    ) -> Any:
        """Does not validate. Without partitions, the result is `flat_values`."""
        for partition in reversed(partitions):
            flat_values = cls(flat_values, partition, internal=True)
        return flat_values

    @classmethod
    def from_value_rowids(
        cls,
        values: Any,
        value_rowids: Any,
        nrows: Any = None,
        name: str | None = None,
        validate: bool = True,
    ) -> RaggedTensor:
        """Puts `values[j]` into row `value_rowids[j]`, which must be sorted."""
        hint = _dtype_hint(values)
        partition = RowPartition.from_value_rowids(value_rowids, nrows, validate, None, hint)
        values = _as_values(values)
        values.shape[:1].assert_is_compatible_with(partition.value_rowids().shape)
        return cls._from_row_partition(values, partition, validate)

    @classmethod
    def from_row_splits(
        cls, values: Any, row_splits: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        """Row i is `values[row_splits[i]:row_splits[i + 1]]`."""
        partition = RowPartition.from_row_splits(row_splits, validate, None, _dtype_hint(values))
        return cls._from_row_partition(values, partition, validate)

    @classmethod
    def from_row_lengths(
        cls, values: Any, row_lengths: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        """Row i has the next `row_lengths[i]` of the values."""
        partition = RowPartition.from_row_lengths(row_lengths, validate, None, _dtype_hint(values))
        return cls._from_row_partition(values, partition, validate)

    @classmethod
    def from_row_starts(
        cls, values: Any, row_starts: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        """Row i begins at `values[row_starts[i]]`."""
        values, hint = _as_values(values), _dtype_hint(values)
        count = nrows(values) if values.shape.rank != 0 else 0
        partition = RowPartition.from_row_starts(row_starts, count, validate, None, hint)
        return cls._from_row_partition(values, partition, validate)

    @classmethod
    def from_row_limits(
        cls, values: Any, row_limits: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        """Row i ends just before `values[row_limits[i]]`."""
        partition = RowPartition.from_row_limits(row_limits, validate, None, _dtype_hint(values))
        return cls._from_row_partition(values, partition, validate)

    @classmethod
    def from_uniform_row_length(
        cls,
        values: Any,
        uniform_row_length: Any,
        nrows: Any = None,
        validate: bool = True,
        name: str | None = None,
    ) -> RaggedTensor:
        """Every row has `uniform_row_length` of the values, so this axis has a known size."""
        values = _as_values(values)
        values.shape.with_rank_at_least(1)
        length = convert_to_tensor(uniform_row_length, dtype_hint=_dtype_hint(values))
        ragged = isinstance(values, RaggedTensor)
        count = values.nrows(length.dtype) if ragged else leading_size(values, length.dtype)
        partition = RowPartition.from_uniform_row_length(length, count, nrows, validate)
        return cls._from_row_partition(values, partition, False)

    @classmethod
    def from_nested_value_rowids(
        cls,
        flat_values: Any,
        nested_value_rowids: Any,
        nested_nrows: Any = None,
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        """Applies `from_value_rowids` for each ragged axis. The outermost is listed first."""
        rowids = _listed(nested_value_rowids, "nested_value_rowids")
        counts = [None] * len(rowids) if nested_nrows is None else nested_nrows
        if len(_listed(counts, "nested_nrows")) != len(rowids):
            raise ValueError("`nested_nrows` needs one count for each of `nested_value_rowids`.")
        for ids, count in reversed(list(zip(rowids, counts))):
            flat_values = cls.from_value_rowids(flat_values, ids, count, validate=validate)
        return flat_values

    @classmethod
    def from_nested_row_splits(
        cls,
        flat_values: Any,
        nested_row_splits: Any,
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        """Applies `from_row_splits` for each ragged axis. The outermost is listed first."""
        for splits in reversed(_listed(nested_row_splits, "nested_row_splits")):
            flat_values = cls.from_row_splits(flat_values, splits, validate=validate)
        return flat_values

    @classmethod
    def from_nested_row_lengths(
        cls,
        flat_values: Any,
        nested_row_lengths: Any,
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        """Applies `from_row_lengths` for each ragged axis. The outermost is listed first."""
        for lengths in reversed(_listed(nested_row_lengths, "nested_row_lengths")):
            flat_values = cls.from_row_lengths(flat_values, lengths, validate=validate)
        return flat_values

    @classmethod
    def from_tensor(
        cls,
        tensor: Any,
        lengths: Any = None,
        padding: Any = None,
        ragged_rank: int = 1,
        name: str | None = None,
        row_splits_dtype: Any = dtypes.int64,
    ) -> RaggedTensor:
        """Converts a dense tensor, cutting its rows to `lengths` or dropping trailing `padding`."""
        from tensorflow.python.ragged import conversions

        return conversions.from_tensor(tensor, lengths, padding, ragged_rank, row_splits_dtype)

    @classmethod
    def from_sparse(
        cls, st_input: Any, name: str | None = None, row_splits_dtype: Any = dtypes.int64
    ) -> RaggedTensor:
        """Converts a sparse matrix whose values are at the start of each row."""
        from tensorflow.python.ragged import conversions

        return conversions.from_sparse(st_input, row_splits_dtype)

    def to_tensor(
        self, default_value: Any = None, name: str | None = None, shape: Any = None
    ) -> Tensor:
        """Pads the rows with `default_value` to the longest, or pads and cuts them to `shape`."""
        from tensorflow.python.ragged import conversions

        return conversions.to_tensor(self, default_value, shape, name)

    def to_sparse(self, name: str | None = None) -> Any:
        """Returns a `SparseTensor` of the same values."""
        from tensorflow.python.ragged import conversions

        return conversions.to_sparse(self, name)

    @property
    def dtype(self) -> dtypes.DType:
        """The dtype of the values."""
        return self._values.dtype

    @property
    def shape(self) -> TensorShape:
        """The static shape, with None for each ragged axis."""
        partition = self._row_partition
        outer = [partition.static_nrows, partition.static_uniform_row_length]
        return TensorShape(outer).concatenate(self._values.shape[1:])

    def get_shape(self) -> TensorShape:
        """Returns `shape`."""
        return self.shape

    @property
    def ragged_rank(self) -> int:
        """The number of partitions."""
        return len(self._nested_row_partitions)

    @property
    def values(self) -> Any:
        """The rows, one after another: the first two axes merged."""
        return self._values

    @property
    def flat_values(self) -> Tensor:
        """The dense tensor of values under all partitions."""
        values = self._values
        return values.flat_values if isinstance(values, RaggedTensor) else values

    @property
    def _nested_row_partitions(self) -> tuple[RowPartition, ...]:
        inner = (
            self._values._nested_row_partitions if isinstance(self._values, RaggedTensor) else ()
        )
        return (self._row_partition, *inner)

    @property
    def row_splits(self) -> Tensor:
        """Where in `values` each row begins, and then where the last one ends."""
        return self._row_partition.row_splits()

    @property
    def nested_row_splits(self) -> tuple[Tensor, ...]:
        """The `row_splits` of each ragged axis, outermost first."""
        return tuple(each.row_splits() for each in self._nested_row_partitions)

    @property
    def uniform_row_length(self) -> Any:
        """The length of all rows, or None unless they are equally long by construction."""
        return self._row_partition.uniform_row_length()

    def value_rowids(self, name: str | None = None) -> Tensor:
        """The row of each of `values`."""
        return self._row_partition.value_rowids()

    def nested_value_rowids(self, name: str | None = None) -> tuple[Tensor, ...]:
        """The `value_rowids` of each ragged axis, outermost first."""
        return tuple(each.value_rowids() for each in self._nested_row_partitions)

    def nrows(self, out_type: Any = None, name: str | None = None) -> Tensor:
        """The number of rows."""
        return to_dtype(self._row_partition.nrows(), out_type or self._row_partition.dtype)

    def row_starts(self, name: str | None = None) -> Tensor:
        """Where in `values` each row begins."""
        return self._row_partition.row_starts()

    def row_limits(self, name: str | None = None) -> Tensor:
        """Where in `values` each row ends."""
        return self._row_partition.row_limits()

    def row_lengths(self, axis: int = 1, name: str | None = None) -> Any:
        """The lengths of the slices along `axis`, in the shape of the axes before it."""
        from tensorflow.python.ragged import levels

        axis = levels.positive_axis(axis, self.shape.rank)
        if axis == 0:
            return self.nrows()
        partitions, _ = levels.unpack(self, axis)
        return levels.pack(partitions[:-1], partitions[-1].row_lengths())

    def nested_row_lengths(self, name: str | None = None) -> tuple[Tensor, ...]:
        """The row lengths of each ragged axis, outermost first."""
        return tuple(each.row_lengths() for each in self._nested_row_partitions)

    def bounding_shape(
        self, axis: Any = None, name: str | None = None, out_type: Any = None
    ) -> Tensor:
        """The shape of the smallest dense tensor that holds this one, or its entries at `axis`."""
        sizes = [self.nrows()]
        for partition in self._nested_row_partitions:
            length = partition.uniform_row_length()
            if length is None:
                length = raw.Maximum(raw.Max(partition.row_lengths(), 0), 0)
            sizes.append(length)
        inner = raw.Shape(self.flat_values, sizes[0].dtype)[1:]
        shape = to_dtype(raw.ConcatV2([raw.Pack(sizes), inner], 0), out_type or inner.dtype)
        return shape if axis is None else raw.GatherV2(shape, axis, 0)

    def with_values(self, new_values: Any) -> RaggedTensor:
        """Returns a copy with other `values`, of which there must be as many."""
        values = _as_values(new_values)
        self._values.shape[:1].assert_is_compatible_with(values.shape.with_rank_at_least(1)[:1])
        return RaggedTensor._from_row_partition(values, self._row_partition, validate=False)

    def with_flat_values(self, new_values: Any) -> RaggedTensor:
        """Returns a copy with other `flat_values`, of which there must be as many."""
        if isinstance(self._values, RaggedTensor):
            new_values = self._values.with_flat_values(new_values)
        return self.with_values(new_values)

    def with_row_splits_dtype(self, dtype: Any) -> RaggedTensor:
        """Returns a copy whose partitions are encoded with `dtype`."""
        if self._row_partition.dtype == dtype:
            return self
        partitions = [each.with_dtype(dtype) for each in self._nested_row_partitions]
        return self._from_nested_row_partitions(self.flat_values, partitions)

    def merge_dims(self, outer_axis: int, inner_axis: int) -> Any:
        """Merges the axes from `outer_axis` to `inner_axis`, both included, into one."""
        from tensorflow.python.ragged import levels

        return levels.merge_dims(self, outer_axis, inner_axis)

    def _with_shape(self, shape: Any) -> RaggedTensor:
        """Adds what the caller knows of the static shape. An axis of known size becomes uniform."""
        shape = as_shape(shape)
        if shape.rank is None:
            return self
        partitions = self._nested_row_partitions
        if shape[0] is not None:
            self.row_splits.set_shape([shape[0] + 1])
        self.flat_values.set_shape([None] + shape[len(partitions) + 1 :])
        partitions = tuple(p._with_uniform_length(size) for p, size in zip(partitions, shape[1:]))
        return self._from_nested_row_partitions(self.flat_values, partitions)

    def _is_eager(self) -> bool:
        return all(isinstance(x, EagerTensor) for x in (self.flat_values, *self.nested_row_splits))

    def _rows_of(self, values: Any) -> list[Any]:
        bounds = itertools.pairwise(self.row_splits.numpy().tolist())
        return [values[start:limit] for start, limit in bounds]

    def _require_eager(self, method: str) -> None:
        if not self._is_eager():
            raise ValueError(f"RaggedTensor.{method}() is only supported in eager mode.")

    def numpy(self) -> np.ndarray:
        """Returns an array, which holds the rows as objects if their lengths differ."""
        self._require_eager("numpy")
        values = self._values.numpy()
        rows = self._rows_of(values)
        if not rows:
            return np.zeros((0, 0, *values.shape[1:]), values.dtype)
        if all(len(row) == len(rows[0]) for row in rows):
            return values.reshape(len(rows), len(rows[0]), *values.shape[1:])
        return np.fromiter(rows, object, len(rows))

    def to_list(self) -> list[Any]:
        """Returns the values in nested lists."""
        self._require_eager("to_list")
        values = self._values
        ragged = isinstance(values, RaggedTensor)
        return self._rows_of(values.to_list() if ragged else values.numpy().tolist())

    def __getitem__(self, key: Any) -> Any:
        """Slices as NumPy does. An integer can index a ragged axis only within a single row."""
        from tensorflow.python.ragged import indexing

        return indexing.getitem(self, key)

    def _autograph_rows(self) -> tuple[Tensor, Any]:
        return self.nrows(dtypes.int32), self.__getitem__

    def _printed(self) -> tuple[str, list[Any]]:
        return "{}", [self]

    def __repr__(self) -> str:
        if not self._is_eager():
            return f"tf.RaggedTensor(values={self._values}, row_splits={self.row_splits})"
        with np.printoptions(formatter={"all": _format_row}):
            return f"<tf.RaggedTensor {_format_row(self.numpy())}>"

    def consumers(self) -> list[Any]:
        """Returns the operations of a graph that use this tensor's parts."""
        parts = (self.flat_values, *self.nested_row_splits)
        return list({id(user): user for part in parts for user in part.consumers()}.values())

    @property
    def _type_spec(self) -> Any:
        from tensorflow.python.ragged.ragged_spec import RaggedTensorSpec

        return RaggedTensorSpec.from_value(self)

    def _shape_invariant_to_type_spec(self, shape: Any) -> Any:
        return type(self._type_spec)(shape, self.dtype, self.ragged_rank, self.row_splits.dtype)

    def _differentiable_parts(self) -> list[Tensor]:
        return [self.flat_values]

    def _with_gradients(self, gradients: Sequence[Any]) -> Any:
        return None if gradients[0] is None else self.with_flat_values(gradients[0])
