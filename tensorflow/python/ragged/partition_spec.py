"""`RowPartitionSpec`."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import TypeSpec
from tensorflow.python.ragged.row_partition import RowPartition


class RowPartitionSpec(TypeSpec):
    """Describes a `RowPartition`."""

    __slots__ = ("_dtype", "_sizes")

    def __init__(
        self,
        nrows: int | None = None,
        nvals: int | None = None,
        uniform_row_length: int | None = None,
        dtype: Any = dtypes.int64,
    ) -> None:
        self._dtype = dtypes.as_dtype(dtype)
        if self._dtype not in (dtypes.int32, dtypes.int64):
            raise ValueError("dtype must be tf.int32 or tf.int64")
        if nrows == 0 or (nrows is not None and uniform_row_length is not None):
            total = nrows * (uniform_row_length or 0)
            if nvals not in (None, total):
                raise ValueError(f"{nrows} rows of {uniform_row_length} cannot hold {nvals}.")
            nvals = total
        self._sizes = tuple(TensorShape([size]) for size in (nrows, nvals, uniform_row_length))

    @property
    def value_type(self) -> Any:
        """The class `RowPartition`."""
        return RowPartition

    @property
    def nrows(self) -> int | None:
        """The number of rows, if it is known."""
        return self._sizes[0][0]

    @property
    def nvals(self) -> int | None:
        """The number of values, if it is known."""
        return self._sizes[1][0]

    @property
    def uniform_row_length(self) -> int | None:
        """The length of all rows, if it is known."""
        return self._sizes[2][0]

    @property
    def dtype(self) -> dtypes.DType:
        """The dtype of the encodings."""
        return self._dtype

    @classmethod
    def from_value(cls, value: RowPartition) -> RowPartitionSpec:
        """Returns the spec of `value`."""
        if not isinstance(value, RowPartition):
            raise TypeError(f"Expected a RowPartition, but got {value!r}.")
        sizes = value.static_nrows, value.static_nvals, value.static_uniform_row_length
        return cls(*sizes, value.dtype)

    def with_dtype(self, dtype: Any) -> RowPartitionSpec:
        """Returns the same spec with another dtype."""
        return RowPartitionSpec(self.nrows, self.nvals, self.uniform_row_length, dtype)

    def _serialize(self) -> tuple[Any, ...]:
        return (*self._sizes, self._dtype)

    @classmethod
    def _deserialize(cls, serialization: Any) -> Any:
        nrows, nvals, length, dtype = serialization
        return cls(nrows[0], nvals[0], length[0], dtype)

    @property
    def _component_specs(self) -> TensorSpec:
        return TensorSpec([None if self.nrows is None else self.nrows + 1], self._dtype)

    def _to_components(self, value: RowPartition) -> Tensor:
        return value.row_splits()

    def _from_components(self, components: Any) -> RowPartition:
        partition = RowPartition.from_row_splits(components, validate=False)
        return partition._with_uniform_length(self.uniform_row_length)

    def __repr__(self) -> str:
        return (
            f"RowPartitionSpec(nrows={self.nrows}, nvals={self.nvals}, "
            f"uniform_row_length={self.uniform_row_length}, dtype={self.dtype!r})"
        )
