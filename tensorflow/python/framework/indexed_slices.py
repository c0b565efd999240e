"""Some rows of a tensor that is otherwise zero, as the gradient of a gather is."""

from __future__ import annotations

from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import TensorShape, as_shape
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import TypeSpec


class IndexedSlices(CompositeTensor):
    """The tensor `dense` with `dense[indices[i]] += values[i]`, starting from zeros."""

    is_tensor_like = True

    def __init__(self, values: Any, indices: Any, dense_shape: Any = None) -> None:
        self._values = values
        self._indices = indices
        self._dense_shape = dense_shape

    @property
    def values(self) -> Any:
        """The rows."""
        return self._values

    @property
    def indices(self) -> Any:
        """Where each row belongs. An index may repeat."""
        return self._indices

    @property
    def dense_shape(self) -> Any:
        """The dense tensor's shape as a vector, or None."""
        return self._dense_shape

    @property
    def shape(self) -> TensorShape:
        """What is statically known of the dense tensor's shape."""
        return TensorShape(get_static_value(self._dense_shape, partial=True))

    @property
    def dtype(self) -> dtypes.DType:
        """The dtype of the rows."""
        return self._values.dtype

    @property
    def device(self) -> str:
        """The device of the rows."""
        return self._values.device

    @property
    def name(self) -> str:
        """The name of the rows' tensor, in a graph."""
        return self._values.name

    @property
    def op(self) -> Any:
        """The operation that makes the rows, in a graph."""
        return self._values.op

    @property
    def graph(self) -> Any:
        """The graph that makes the rows."""
        return self._values.graph

    def consumers(self) -> list[Any]:
        """Returns the operations that use the rows, in a graph."""
        return self._values.consumers()

    def __neg__(self) -> IndexedSlices:
        return IndexedSlices(-self._values, self._indices, self._dense_shape)

    def __str__(self) -> str:
        shape = "" if self._dense_shape is None else f", dense_shape={self._dense_shape!s}"
        return f"IndexedSlices(indices={self._indices!s}, values={self._values!s}{shape})"

    def __tf_tensor__(self, dtype: Any = None, name: str | None = None) -> Tensor:
        return _core.densify(self)

    @property
    def _type_spec(self) -> IndexedSlicesSpec:
        values, indices = convert_to_tensor(self._values), convert_to_tensor(self._indices)
        shape = TensorShape([None]).concatenate(values.shape[1:]).merge_with(self.shape)
        sizes = None if self._dense_shape is None else convert_to_tensor(self._dense_shape).dtype
        count = values.shape[:1].merge_with(indices.shape)
        return IndexedSlicesSpec(shape, values.dtype, indices.dtype, sizes, count)

    def _shape_invariant_to_type_spec(self, shape: TensorShape) -> IndexedSlicesSpec:
        _, dtype, indices_dtype, sizes_dtype, _ = self._type_spec._serialize()
        dense = TensorShape([None]).concatenate(shape[1:])
        return IndexedSlicesSpec(dense, dtype, indices_dtype, sizes_dtype, shape[:1])


class IndexedSlicesSpec(TypeSpec):
    """Describes `IndexedSlices`."""

    def __init__(
        self,
        shape: Any = None,
        dtype: Any = dtypes.float32,
        indices_dtype: Any = dtypes.int64,
        dense_shape_dtype: Any = None,
        indices_shape: Any = None,
    ) -> None:
        self._shape = as_shape(shape)
        self._dtype = dtypes.as_dtype(dtype)
        self._indices_dtype = dtypes.as_dtype(indices_dtype)
        self._sizes_dtype = dense_shape_dtype and dtypes.as_dtype(dense_shape_dtype)
        self._indices_shape = as_shape(indices_shape).with_rank(1)

    @property
    def value_type(self) -> Any:
        """The class `IndexedSlices`."""
        return IndexedSlices

    def _serialize(self) -> tuple[Any, ...]:
        return self._shape, self._dtype, self._indices_dtype, self._sizes_dtype, self._indices_shape

    @property
    def _component_specs(self) -> tuple[TensorSpec, ...]:
        specs = (
            TensorSpec(self._indices_shape.concatenate(self._shape[1:]), self._dtype),
            TensorSpec(self._indices_shape, self._indices_dtype),
        )
        if self._sizes_dtype is None:
            return specs
        return (*specs, TensorSpec([self._shape.rank], self._sizes_dtype))

    def _to_components(self, value: IndexedSlices) -> tuple[Any, ...]:
        parts = (value.values, value.indices, value.dense_shape)
        return parts[:2] if value.dense_shape is None else parts

    def _from_components(self, components: Any) -> IndexedSlices:
        return IndexedSlices(*components)
