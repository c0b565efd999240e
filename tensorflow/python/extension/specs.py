"""The specs of extension types, and how their values are batched."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

from tensorflow.python.extension import fields
from tensorflow.python.extension.records import Record
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.type_spec import (
    BatchableTypeSpec,
    TypeSpec,
    decode_tensor_list,
    type_spec_from_value,
)
from tensorflow.python.structure import nest

COMPONENTS = (Tensor, CompositeTensor)


def leaves_of(record: Record, kinds: Any) -> tuple[Any, ...]:
    """The leaves of the fields that are of `kinds`, in the fields' order."""
    leaves = nest.flatten(tuple(record._tf_extension_type_items().values()))
    return tuple(leaf for leaf in leaves if isinstance(leaf, kinds))


def map_leaves(record: Record, kinds: Any, function: Callable[[Any], Any]) -> dict[str, Any]:
    """The fields, with `function` applied to those leaves, in that order."""

    def apply(leaf: Any) -> Any:
        return function(leaf) if isinstance(leaf, kinds) else leaf

    items = record._tf_extension_type_items().items()
    return {name: nest.map_structure(apply, value) for name, value in items}


class ExtensionTypeSpec(Record, TypeSpec):
    """The base of each extension type's `Spec`, whose fields hold specs in place of tensors."""

    _tf_extension_type_is_spec = True
    _tf_extension_type_class: Any = None

    @classmethod
    def _tf_extension_type_fields(cls) -> tuple[fields.Field, ...]:
        return cls._tf_extension_type_class._tf_extension_type_fields()

    @property
    def value_type(self) -> Any:
        """The extension type."""
        return self._tf_extension_type_class

    @classmethod
    def from_value(cls, value: Any) -> Self:
        """Returns the spec of a value of the extension type."""
        return cls._tf_extension_type_of(map_leaves(value, COMPONENTS, type_spec_from_value))

    def _serialize(self) -> Any:
        return fields.with_mappings_as(tuple(self._tf_extension_type_items().items()), dict)

    @classmethod
    def _deserialize(cls, serialization: Any) -> Self:
        return cls._tf_extension_type_of(
            fields.with_mappings_as(serialization, fields.ImmutableDict)
        )

    @property
    def _component_specs(self) -> tuple[Any, ...]:
        return leaves_of(self, TypeSpec)

    def _to_components(self, value: Any) -> tuple[Any, ...]:
        return leaves_of(value, COMPONENTS)

    def _from_components(self, components: Any) -> Any:
        rest = iter(components)
        items = map_leaves(self, TypeSpec, lambda _: next(rest))
        return self.value_type._tf_extension_type_of(items)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_spec, (self.value_type, self._serialize())


def _restore_spec(value_type: Any, serialization: Any) -> Any:
    return value_type.Spec._deserialize(serialization)


class ExtensionTypeBatchEncoder:
    """Batches each tensor and shape in the fields. A class sets its own `__batch_encoder__`."""

    def batch(self, spec: Any, batch_size: int | None) -> Any:
        """Returns the spec of a stack of `batch_size` values of `spec`."""

        def batched(part: Any) -> Any:
            return [batch_size] + part if isinstance(part, TensorShape) else part._batch(batch_size)

        return spec._tf_extension_type_of(map_leaves(spec, (TypeSpec, TensorShape), batched))

    def unbatch(self, spec: Any) -> Any:
        """Returns the spec of one slice of a value of `spec`."""

        def unbatched(part: Any) -> Any:
            return part[1:] if isinstance(part, TensorShape) else part._unbatch()

        return spec._tf_extension_type_of(map_leaves(spec, (TypeSpec, TensorShape), unbatched))

    def encode(self, spec: Any, value: Any, minimum_rank: int = 0) -> Any:
        """Returns a nest of batchable values, each of rank `minimum_rank` or more."""
        return spec._to_components(value)

    def decode(self, spec: Any, encoded_value: Any) -> Any:
        """Undoes `encode`."""
        return spec._from_components(encoded_value)

    def encoding_specs(self, spec: Any) -> Any:
        """Returns the specs of what `encode` gives."""
        return spec._component_specs


class BatchableExtensionTypeSpec(ExtensionTypeSpec, BatchableTypeSpec):
    """The base of each batchable extension type's `Spec`."""

    __batch_encoder__ = ExtensionTypeBatchEncoder()

    def _batch(self, batch_size: int | None) -> Any:
        return self.__batch_encoder__.batch(self, batch_size)

    def _unbatch(self) -> Any:
        return self.__batch_encoder__.unbatch(self)

    def _encoding_specs(self) -> list[Any]:
        return nest.flatten(self.__batch_encoder__.encoding_specs(self))

    @property
    def _flat_tensor_specs(self) -> list[Any]:
        return [flat for spec in self._encoding_specs() for flat in spec._flat_tensor_specs]

    def _encoded(self, value: Any, minimum_rank: int) -> Iterator[tuple[Any, Any]]:
        parts = nest.flatten(self.__batch_encoder__.encode(self, value, minimum_rank))
        return zip(self._encoding_specs(), parts, strict=True)

    def _to_tensor_list(self, value: Any) -> list[Any]:
        return [x for spec, part in self._encoded(value, 0) for x in spec._to_tensor_list(part)]

    def _to_batched_tensor_list(self, value: Any) -> list[Any]:
        pairs = self._encoded(value, 1)
        return [x for spec, part in pairs for x in spec._to_batched_tensor_list(part)]

    def _from_compatible_tensor_list(self, tensor_list: Sequence[Any]) -> Any:
        encoder = self.__batch_encoder__
        return encoder.decode(self, decode_tensor_list(encoder.encoding_specs(self), tensor_list))
