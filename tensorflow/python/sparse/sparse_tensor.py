"""`SparseTensor`, a list of the entries of a tensor that is otherwise zero, and its spec."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.framework.tensor_shape import TensorShape, as_shape, unknown_shape
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import (
    BatchableTypeSpec,
    register_type_spec_from_value_converter,
)


class SparseTensorValue(NamedTuple):
    """The parts of a sparse tensor as NumPy arrays."""

    indices: Any
    values: Any
    dense_shape: Any


def _static_shape(dense_shape: Tensor) -> TensorShape:
    sizes = get_static_value(dense_shape, partial=True)
    if sizes is None:
        return unknown_shape(dense_shape.shape.with_rank(1)[0])
    return TensorShape([None if size is None or size == -1 else int(size) for size in sizes])


@functools.cache
def _register_handlers() -> None:
    """Waits for the first sparse tensor, since a function with handlers is a little slower."""
    from tensorflow.python.sparse import handlers

    handlers.register()


class SparseTensor(CompositeTensor):
    """The tensor of shape `dense_shape` with `values[i]` at `indices[i]`, and zeros elsewhere.

    Some functions need the entries in row-major order, which `tf.sparse.reorder` gives.
    """

    is_tensor_like = True

    def __init__(self, indices: TensorLike, values: TensorLike, dense_shape: TensorLike) -> None:
        self._indices = convert_to_tensor(indices, dtypes.int64, name="indices")
        self._values = convert_to_tensor(values, name="values")
        self._dense_shape = convert_to_tensor(dense_shape, dtypes.int64, name="dense_shape")
        count, rank = self._indices.shape.with_rank(2)
        self._values.shape.with_rank(1).assert_is_compatible_with([count])
        self._dense_shape.shape.with_rank(1).assert_is_compatible_with([rank])
        self._shape = _static_shape(self._dense_shape)
        _register_handlers()

    @classmethod
    def from_value(cls, sparse_tensor_value: Any) -> SparseTensor:
        """Returns a sparse tensor with the parts of another, or of a `SparseTensorValue`."""
        value = sparse_tensor_value
        if not isinstance(value, (SparseTensor, SparseTensorValue)):
            raise TypeError(f"Expected a SparseTensor or a SparseTensorValue, but got {value!r}.")
        return SparseTensor(value.indices, value.values, value.dense_shape)

    @property
    def indices(self) -> Tensor:
        """An int64 matrix with the coordinates of an entry in each row."""
        return self._indices

    @property
    def values(self) -> Tensor:
        """The vector of the entries."""
        return self._values

    @property
    def dense_shape(self) -> Tensor:
        """The shape as an int64 vector."""
        return self._dense_shape

    @property
    def dtype(self) -> DType:
        """The dtype of the entries."""
        return self._values.dtype

    @property
    def shape(self) -> TensorShape:
        """What is statically known of the shape."""
        return self._shape

    @property
    def op(self) -> Any:
        """The operation that makes the values, in a graph."""
        return self._values.op

    @property
    def graph(self) -> Any:
        """The graph that makes the indices."""
        return self._indices.graph

    def get_shape(self) -> TensorShape:
        """Returns what is statically known of the shape."""
        return self._shape

    def set_shape(self, shape: Any) -> None:
        """Adds to what is statically known of the shape, or raises `ValueError` if it differs."""
        self._shape = self._shape.merge_with(as_shape(shape))

    def with_values(self, new_values: TensorLike) -> SparseTensor:
        """Returns a sparse tensor with other values in the same places."""
        result = SparseTensor(self._indices, new_values, self._dense_shape)
        result._shape = self._shape
        return result

    def consumers(self) -> list[Any]:
        """Returns the operations that use any part, in a graph."""
        return list(dict.fromkeys(op for part in parts_of(self) for op in part.consumers()))

    def eval(self, feed_dict: Any = None, session: Any = None) -> SparseTensorValue:
        """Computes the parts in a session."""
        from tensorflow.python.graph.session import get_default_session

        session = session or get_default_session()
        if session is None:
            raise ValueError("SparseTensor.eval needs a session, or a default one.")
        return SparseTensorValue(*session.run(list(parts_of(self)), feed_dict))

    def __mul__(self, y: TensorLike) -> SparseTensor:
        dense = convert_to_tensor(y, self.dtype)
        return self.with_values(raw.SparseDenseCwiseMul(*parts_of(self), dense))

    def __div__(self, y: TensorLike) -> SparseTensor:
        dense = convert_to_tensor(y, self.dtype)
        return self.with_values(raw.SparseDenseCwiseDiv(*parts_of(self), dense))

    def __truediv__(self, y: TensorLike) -> SparseTensor:
        dense = convert_to_tensor(y, self.dtype)
        if not self.dtype.is_integer:
            return self.__div__(dense)
        wide = dtypes.float32 if self.dtype.size <= 2 else dtypes.float64
        widened = self.with_values(raw.Cast(self._values, DstT=wide))
        return widened.__div__(raw.Cast(dense, DstT=wide))

    def __repr__(self) -> str:
        parts = f"indices={self._indices!s}, values={self._values!s}"
        return f"SparseTensor({parts}, dense_shape={self._dense_shape!s})"

    def _printed(self) -> tuple[str, list[Tensor]]:
        """The template and the tensors that `tf.print` shows."""
        return "'SparseTensor(indices={}, values={}, shape={})'", list(parts_of(self))

    @property
    def _type_spec(self) -> SparseTensorSpec:
        return SparseTensorSpec(self._shape, self.dtype)

    def _shape_invariant_to_type_spec(self, shape: TensorShape) -> SparseTensorSpec:
        # The invariant describes `dense_shape`, so all it can fix is the rank.
        if shape.rank not in (None, 1):
            raise ValueError(f"The shape invariant of a SparseTensor is [rank], but got {shape}.")
        return SparseTensorSpec(unknown_shape(shape[0]), self.dtype)


def as_sparse(value: Any) -> SparseTensor:
    """Returns `value` as a sparse tensor, or raises `TypeError`."""
    return value if isinstance(value, SparseTensor) else SparseTensor.from_value(value)


def is_sparse(value: Any) -> bool:
    """Whether `value` is a `SparseTensor` or a `SparseTensorValue`."""
    return isinstance(value, (SparseTensor, SparseTensorValue))


def parts_of(value: Any) -> tuple[Tensor, Tensor, Tensor]:
    """Returns a sparse tensor's indices, values and shape, in the order that ops take them."""
    value = as_sparse(value)
    return value._indices, value._values, value._dense_shape


def from_parts(parts: Sequence[Any], shape: Any = None) -> SparseTensor:
    """Returns the sparse tensor of these indices, values and shape, known to fit `shape`."""
    result = SparseTensor(*parts)
    result.set_shape(shape)
    return result


class SparseTensorSpec(BatchableTypeSpec):
    """Describes sparse tensors by dtype and by a shape that may be partly unknown."""

    __slots__ = ("_dtype", "_shape")
    # The shape of the variant tensor that holds one value.
    _boxed_shape = (3,)

    def __init__(self, shape: Any = None, dtype: Any = dtypes.float32) -> None:
        self._shape = as_shape(shape)
        self._dtype = dtypes.as_dtype(dtype)

    @classmethod
    def from_value(cls, value: Any) -> SparseTensorSpec:
        """Returns the spec of a `SparseTensor` or a `SparseTensorValue`."""
        value = as_sparse(value)
        return cls(value.shape, value.dtype)

    @property
    def value_type(self) -> Any:
        """`tf.SparseTensor`."""
        return SparseTensor

    @property
    def shape(self) -> TensorShape:
        """What is known about the shape."""
        return self._shape

    @property
    def dtype(self) -> DType:
        """The dtype of the entries."""
        return self._dtype

    def _serialize(self) -> tuple[TensorShape, DType]:
        return self._shape, self._dtype

    @property
    def _component_specs(self) -> list[TensorSpec]:
        rank = self._shape.rank
        return [
            TensorSpec([None, rank], dtypes.int64),
            TensorSpec([None], self._dtype),
            TensorSpec([rank], dtypes.int64),
        ]

    def _to_components(self, value: Any) -> list[Tensor]:
        return list(parts_of(value))

    def _from_components(self, components: Any) -> SparseTensor:
        return from_parts(components, self._shape)

    @property
    def _flat_tensor_specs(self) -> list[TensorSpec]:
        return [TensorSpec(None, dtypes.variant)]

    def _to_tensor_list(self, value: Any) -> list[Tensor]:
        return [raw.SerializeSparse(*parts_of(value), out_type=dtypes.variant)]

    def _to_batched_tensor_list(self, value: Any) -> list[Tensor]:
        value = as_sparse(value)
        SparseTensorSpec(self._shape.merge_with(value.shape))._unbatch()  # Refuses a scalar.
        return [raw.SerializeManySparse(*parts_of(value), out_type=dtypes.variant)]

    def _from_compatible_tensor_list(self, tensor_list: Sequence[Any]) -> SparseTensor:
        indices, values, dense_shape = raw.DeserializeSparse(tensor_list[0], dtype=self._dtype)
        indices.set_shape([None, self._shape.rank])
        dense_shape.set_shape([self._shape.rank])
        if self._shape.is_fully_defined():
            dense_shape = self._shape.as_list()
        return from_parts((indices, values, dense_shape), self._shape)

    def _batch(self, batch_size: int | None) -> SparseTensorSpec:
        return SparseTensorSpec(TensorShape([batch_size]).concatenate(self._shape), self._dtype)

    def _unbatch(self) -> SparseTensorSpec:
        if self._shape.rank == 0:
            raise ValueError("A sparse tensor of rank 0 has no axis to unbatch.")
        return SparseTensorSpec(self._shape[1:], self._dtype)


register_type_spec_from_value_converter(SparseTensorValue, SparseTensorSpec.from_value)
