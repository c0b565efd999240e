"""The specs of a single tensor and of None."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Self

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import EagerTensor, Tensor
from tensorflow.python.framework.tensor_shape import TensorShape, as_shape
from tensorflow.python.framework.type_spec import BatchableTypeSpec, TypeSpec


class DenseSpec(TypeSpec):
    """The base of specs that consist of a shape, a dtype and an optional name."""

    __slots__ = ("_dtype", "_name", "_shape")

    def __init__(self, shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> None:
        self._shape = as_shape(shape)
        self._dtype = dtypes.as_dtype(dtype)
        self._name = name

    @property
    def shape(self) -> TensorShape:
        """What is known about the shape."""
        return self._shape

    @property
    def dtype(self) -> dtypes.DType:
        """The type of the elements."""
        return self._dtype

    @property
    def name(self) -> str | None:
        """The name, if one was given."""
        return self._name

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        """Whether the given spec or value has this dtype and a compatible shape."""
        return (
            isinstance(spec_or_value, (DenseSpec, self.value_type))
            and self._dtype is spec_or_value.dtype
            and self._shape.is_compatible_with(spec_or_value.shape)
        )

    def _serialize(self) -> tuple[Any, ...]:
        return self._shape, self._dtype, self._name

    def __eq__(self, other: Any) -> bool:
        return type(self) is type(other) and self._serialize() == other._serialize()

    def __hash__(self) -> int:
        return hash((self._shape._dims, self._dtype._type_enum))

    def __repr__(self) -> str:
        fields = f"shape={self._shape}, dtype={self._dtype!r}, name={self._name!r}"
        return f"{type(self).__name__}({fields})"


class TensorSpec(DenseSpec, BatchableTypeSpec):
    """Describes tensors by dtype and by a shape that may be partly unknown."""

    __slots__ = ()
    _has_component_specs = False

    @classmethod
    def from_spec(cls, spec: Any, name: str | None = None) -> Self:
        """Returns a spec with the shape and dtype of `spec`, and its name unless one is given."""
        return cls(spec.shape, spec.dtype, name or spec.name)

    @classmethod
    def from_tensor(cls, tensor: Any, name: str | None = None) -> Self:
        """Returns the spec of `tensor`. A symbolic tensor lends it the name of its op."""
        if not isinstance(tensor, Tensor):
            raise ValueError(f"`tensor` should be a tf.Tensor, but got type {type(tensor)}.")
        if not name and not isinstance(tensor, EagerTensor):
            name = tensor.op.name
        return cls(tensor.shape, tensor.dtype, name)

    @property
    def value_type(self) -> Any:
        """`tf.Tensor`."""
        return Tensor

    def is_compatible_with(self, spec_or_tensor: Any) -> bool:
        """Whether the given spec or tensor has this dtype and a compatible shape."""
        return super().is_compatible_with(spec_or_tensor)

    def is_subtype_of(self, other: Any) -> bool:
        """Whether every tensor that fits this spec fits `other`. Having no name, it fits any."""
        return (
            isinstance(other, TensorSpec)
            and (self._name == other._name or not self._name)
            and self._dtype is other._dtype
            and self._shape.is_subtype_of(other._shape)
        )

    def cast(self, value: Any, casting_context: Any) -> Any:
        """Converts `value` to a tensor that fits this spec, or raises `TypeError`."""
        try:
            return self.to_tensors(value)[0]
        except ValueError as error:
            raise TypeError(f"{value!r:.200} does not fit {self}: {error}") from None

    def flatten(self) -> list[Any]:
        """Returns this spec in a list."""
        return [self]

    def to_tensors(self, value: Any) -> list[Any]:
        """Returns `value` in a list, converted to a tensor that fits this spec."""
        tensor = convert_to_tensor(value, self._dtype)
        if not self._shape.is_compatible_with(tensor.shape):
            raise TypeError(f"A tensor of shape {tensor.shape} does not fit {self}.")
        return [tensor]

    def from_tensors(self, tensors: Iterator[Any]) -> Any:
        """Returns the iterator's next tensor."""
        return next(tensors)

    @property
    def _component_specs(self) -> Self:
        return self

    def _to_components(self, value: Any) -> Any:
        return self.to_tensors(value)[0]

    def _from_components(self, components: Any) -> Any:
        return components

    @property
    def _flat_tensor_specs(self) -> list[Any]:
        return [self]

    def _to_tensor_list(self, value: Any) -> list[Any]:
        return self.to_tensors(value)

    def _to_batched_tensor_list(self, value: Any) -> list[Any]:
        tensors = self.to_tensors(value)
        TensorSpec(tensors[0].shape)._unbatch()  # Refuses a scalar.
        return tensors

    def _from_compatible_tensor_list(self, tensor_list: Sequence[Any]) -> Any:
        (tensor,) = tensor_list
        tensor.set_shape(self._shape)
        return tensor

    def _batch(self, batch_size: int | None) -> TensorSpec:
        return TensorSpec([batch_size] + self._shape, self._dtype)

    def _unbatch(self) -> TensorSpec:
        if self._shape.rank == 0:
            raise ValueError("Unbatching a tensor is only supported for rank >= 1")
        return TensorSpec(self._shape[1:], self._dtype)

    def _without_tensor_names(self) -> Self:
        return self if self._name is None else type(self)(self._shape, self._dtype)


class NoneTensorSpec(BatchableTypeSpec):
    """Describes None, which is made of no tensors."""

    __slots__ = ()

    @property
    def value_type(self) -> Any:
        """The class of None."""
        return type(None)

    @staticmethod
    def from_value(value: Any) -> NoneTensorSpec:
        """Returns the one spec of None."""
        return NoneTensorSpec()

    def most_specific_compatible_shape(self, other: Any) -> Self:
        """Returns this spec, or raises `ValueError` if `other` is of another kind."""
        return self.most_specific_compatible_type(other)

    def _serialize(self) -> tuple[()]:
        return ()

    @property
    def _component_specs(self) -> list[Any]:
        return []

    def _to_components(self, value: Any) -> list[Any]:
        return []

    def _from_components(self, components: Any) -> None:
        return None

    def _batch(self, batch_size: int | None) -> Self:
        return self

    def _unbatch(self) -> Self:
        return self
