"""`tf.RaggedTensorSpec`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import TensorShape, as_shape
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import BatchableTypeSpec
from tensorflow.python.ragged.ragged_tensor import RaggedTensor


class RaggedTensorSpec(BatchableTypeSpec):
    """Describes ragged tensors, or with `ragged_rank=0` the dense rows of one."""

    __slots__ = ("_dtype", "_flat_values_spec", "_ragged_rank", "_row_splits_dtype", "_shape")
    # The shape of the variant that holds one value.
    _boxed_shape = ()

    def __init__(
        self,
        shape: Any = None,
        dtype: Any = dtypes.float32,
        ragged_rank: int | None = None,
        row_splits_dtype: Any = dtypes.int64,
        flat_values_spec: Any = None,
    ) -> None:
        self._shape = as_shape(shape)
        if flat_values_spec is not None and dtype not in (None, flat_values_spec.dtype):
            raise ValueError(f"`dtype` is {dtype!r}, unlike that of {flat_values_spec}.")
        if dtype is None and flat_values_spec is None:
            raise ValueError("A RaggedTensorSpec needs `dtype` or `flat_values_spec`.")
        self._dtype = dtypes.as_dtype(flat_values_spec.dtype if dtype is None else dtype)
        self._row_splits_dtype = dtypes.as_dtype(row_splits_dtype)
        self._flat_values_spec = flat_values_spec
        rank = self._shape.rank
        if ragged_rank is None:
            if rank is None:
                raise ValueError("Must specify ragged_rank or a shape with a known rank.")
            ragged_rank = rank - 1
        if not isinstance(ragged_rank, int):
            raise TypeError(f"`ragged_rank` must be an int, but is {ragged_rank!r}.")
        if rank is not None and ragged_rank >= rank:
            raise ValueError(f"`ragged_rank` ({ragged_rank}) must be less than the rank ({rank}).")
        self._ragged_rank = ragged_rank

    @property
    def shape(self) -> TensorShape:
        """What is known about the shape."""
        return self._shape

    @property
    def dtype(self) -> dtypes.DType:
        """The dtype of the values."""
        return self._dtype

    @property
    def ragged_rank(self) -> int:
        """The number of partitions."""
        return self._ragged_rank

    @property
    def row_splits_dtype(self) -> dtypes.DType:
        """The dtype of the partitions."""
        return self._row_splits_dtype

    @property
    def flat_values_spec(self) -> Any:
        """The spec of the flat values, if one was given."""
        return self._flat_values_spec

    @property
    def value_type(self) -> Any:
        """`tf.RaggedTensor`, or `tf.Tensor` if there is no partition."""
        return RaggedTensor if self._ragged_rank > 0 else Tensor

    @classmethod
    def from_value(cls, value: Any) -> RaggedTensorSpec:
        """Returns the spec of a ragged tensor."""
        return cls(value.shape, value.dtype, value.ragged_rank, value.row_splits.dtype)

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        """Whether some value fits both this spec and the given spec, or the given value's."""
        if self._ragged_rank == 0 and isinstance(spec_or_value, (Tensor, TensorSpec)):
            return self._component_specs[0].is_compatible_with(spec_or_value)
        return super().is_compatible_with(spec_or_value)

    def _serialize(self) -> tuple[Any, ...]:
        parts = self._shape, self._dtype, self._ragged_rank, self._row_splits_dtype
        return parts if self._flat_values_spec is None else (*parts, self._flat_values_spec)

    @property
    def _component_specs(self) -> list[Any]:
        depth, rows = self._ragged_rank, self._shape[0]
        flat_shape = [None] + self._shape[depth + 1 :] if depth > 0 else self._shape
        sizes = [None if level or rows is None else rows + 1 for level in range(depth)]
        return [
            self._flat_values_spec or TensorSpec(flat_shape, self._dtype),
            *(TensorSpec([size], self._row_splits_dtype) for size in sizes),
        ]

    def _to_components(self, value: Any) -> list[Any]:
        if isinstance(value, RaggedTensor):
            return [value.flat_values, *value.nested_row_splits]
        return [value]

    def _from_components(self, components: Any) -> Any:
        values, *splits = components
        if not splits:
            return values
        result = RaggedTensor.from_nested_row_splits(values, splits, validate=False)
        return result._with_shape(self._shape)

    @property
    def _flat_tensor_specs(self) -> list[Any]:
        # Each variant holds one ragged tensor, so that a batch of them can be sliced and stacked.
        return [TensorSpec(None, dtypes.variant)]

    def _encode(self, value: Any, batched: bool) -> list[Any]:
        values, *splits = self._to_components(value)
        if len(splits) != self._ragged_rank:
            raise ValueError(
                f"Ragged rank of value {len(splits)} does not match ragged rank of type "
                f"{self._ragged_rank}."
            )
        if batched and not splits:
            raise ValueError("A value of ragged rank 0 cannot be encoded as a batch.")
        values = convert_to_tensor(values, self._dtype)
        return [raw.RaggedTensorToVariant(splits, values, batched)]

    def _to_tensor_list(self, value: Any) -> list[Any]:
        return self._encode(value, batched=False)

    def _to_batched_tensor_list(self, value: Any) -> list[Any]:
        return self._encode(value, batched=True)

    def _from_compatible_tensor_list(self, tensor_list: Sequence[Any]) -> Any:
        splits, values = raw.RaggedTensorFromVariant(
            tensor_list[0], -1, self._ragged_rank, self._dtype, self._row_splits_dtype
        )
        inner = self._shape[self._ragged_rank + 1 :]
        if not splits:
            values.set_shape(self._shape)
        elif inner.rank:
            # A batch of no rows cannot tell the shape of its values.
            sizes = raw.ConcatV2([raw.Shape(values), [0] * inner.rank], 0)
            wanted = [sizes[i] if n is None else n for i, n in enumerate([None, *inner])]
            values = raw.Reshape(values, wanted)
        return self._from_components([values, *splits])

    def _batch(self, batch_size: int | None) -> RaggedTensorSpec:
        shape, depth = [batch_size] + self._shape, self._ragged_rank + 1
        return RaggedTensorSpec(shape, self._dtype, depth, self._row_splits_dtype)

    def _unbatch(self) -> RaggedTensorSpec:
        shape, depth = self._shape[1:], self._ragged_rank - 1
        return RaggedTensorSpec(shape, self._dtype, depth, self._row_splits_dtype)
