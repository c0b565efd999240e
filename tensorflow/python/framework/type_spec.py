"""`TypeSpec`: the static description of a value that is made of tensors."""

from __future__ import annotations

import abc
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from tensorflow.python.bindings import _core
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import TensorShape, unknown_shape
from tensorflow.python.framework.trace_type import TraceType
from tensorflow.python.structure import nest


class _NoCommonTypeError(Exception):
    """Two specs differ in something that cannot be relaxed."""


def _comparison_key(part: Any) -> Any:
    """Makes part of a serialization hashable."""
    if isinstance(part, TensorShape):
        return TensorShape, part._dims
    if isinstance(part, np.ndarray):
        return np.ndarray, part.shape, tuple(part.ravel().tolist())
    if isinstance(part, Mapping):
        return dict, tuple((key, _comparison_key(part[key])) for key in sorted(part))
    if isinstance(part, (list, tuple)):
        kind = list if isinstance(part, list) else tuple
        return kind, tuple(_comparison_key(item) for item in part)
    return part


def _same_constant(a: Any, b: Any) -> bool:
    return bool(_comparison_key(a) == _comparison_key(b))


def _paired_parts(a: TypeSpec, b: Any) -> list[tuple[Any, Any]] | None:
    """Pairs the leaves of two serializations, or returns None if they are not alike."""
    if type(a) is not type(b):
        return None
    first, second = a._serialize(), b._serialize()
    try:
        nest.assert_same_structure(first, second)
    except (TypeError, ValueError):
        return None
    return list(zip(nest.flatten(first), nest.flatten(second)))


def _common_part(a: Any, b: Any) -> Any:
    if hasattr(a, "most_specific_common_supertype"):
        if (common := a.most_specific_common_supertype([b])) is not None:
            return common
    elif _same_constant(a, b):
        return a
    raise _NoCommonTypeError


def decode_tensor_list(specs: Any, tensor_list: Sequence[Any]) -> Any:
    """Makes a value for each of a nest of specs, from what their `_to_tensor_list` gave."""
    remaining = iter(tensor_list)

    def decode(spec: TypeSpec) -> Any:
        tensors = [next(remaining) for _ in spec._flat_tensor_specs]
        return spec._from_compatible_tensor_list(tensors)

    return nest.map_structure(decode, specs)


class TypeSpec(TraceType):
    """Describes a family of values: their Python class, dtypes, shapes and other static data.

    A subclass defines `value_type`, `_serialize`, `_component_specs`, `_to_components` and
    `_from_components`. Equality, compatibility, relaxing and pickling follow from `_serialize`.
    """

    __slots__ = ()
    # Tells `tf.nest` that `expand_composites` replaces this spec by those of its components.
    _has_component_specs = True

    @property
    @abc.abstractmethod
    def value_type(self) -> Any:
        """The Python class of the values."""

    @abc.abstractmethod
    def _serialize(self) -> Any:
        """Returns the constructor's arguments: nested shapes, dtypes, specs and constants."""

    @classmethod
    def _deserialize(cls, serialization: Any) -> Self:
        """Rebuilds a spec from the result of `_serialize`."""
        return cls(*serialization)

    @property
    @abc.abstractmethod
    def _component_specs(self) -> Any:
        """The specs of the components, nested as `_to_components` nests them."""

    @abc.abstractmethod
    def _to_components(self, value: Any) -> Any:
        """Takes `value` apart into a nest of tensors and composite tensors."""

    @abc.abstractmethod
    def _from_components(self, components: Any) -> Any:
        """Builds a value from the result of `_to_components`."""

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        """Whether some value fits both this spec and the given spec, or the given value's."""
        if not isinstance(spec_or_value, TypeSpec):
            spec_or_value = type_spec_from_value(spec_or_value)
        pairs = _paired_parts(self, spec_or_value)
        return pairs is not None and all(
            type(a) is type(b) and a.is_compatible_with(b)
            if isinstance(a, (TypeSpec, TensorShape, DType))
            else _same_constant(a, b)
            for a, b in pairs
        )

    def is_subtype_of(self, other: Any) -> bool:
        """Whether every value that fits this spec also fits `other`."""
        pairs = _paired_parts(self, other)
        return pairs is not None and all(
            a.is_subtype_of(b) if hasattr(a, "is_subtype_of") else _same_constant(a, b)
            for a, b in pairs
        )

    def most_specific_common_supertype(self, others: Iterable[Any]) -> Self | None:
        """Returns the narrowest spec that covers this one and `others`, if there is one."""
        result = self
        for other in others:
            pairs = _paired_parts(result, other)
            if pairs is None:
                return None
            try:
                parts = [_common_part(a, b) for a, b in pairs]
            except _NoCommonTypeError:
                return None
            result = self._deserialize(nest.pack_sequence_as(result._serialize(), parts))
        return result

    def most_specific_compatible_type(self, other: TypeSpec) -> Self:
        """Returns the narrowest spec that covers both, or raises `ValueError`."""
        result = self.most_specific_common_supertype([other])
        if result is None:
            raise ValueError(f"No TypeSpec is compatible with both {self} and {other}")
        return result

    def placeholder_value(self, placeholder_context: Any) -> Any:
        """Adds inputs to the function that is being traced, and returns the value made of them."""
        tracer = _core.current_tracer()
        if tracer is None:
            raise RuntimeError("A placeholder can be made only while a function is traced.")
        specs, example = self.flatten(), placeholder_context.example
        needs_example = example is not None and not all(s.dtype.is_numpy_compatible for s in specs)
        examples = self.to_tensors(example) if needs_example else [None] * len(specs)
        name = placeholder_context.naming_scope
        return self.from_tensors(
            tracer.add_input(spec.dtype, spec.shape, spec.name or name, like)
            for spec, like in zip(specs, examples)
        )

    def cast(self, value: Any, casting_context: Any) -> Any:
        """Returns `value` as a value of this spec, or raises `TypeError` if it does not fit."""
        if not self.is_compatible_with(value):
            raise TypeError(f"{value!r:.200} does not fit {self}.")
        return value

    def flatten(self) -> list[Any]:
        """Returns the specs of the tensors that `to_tensors` gives."""
        return [flat for spec in nest.flatten(self._component_specs) for flat in spec.flatten()]

    def to_tensors(self, value: Any) -> list[Any]:
        """Takes `value` apart into a flat list of tensors."""
        specs = self._component_specs
        components = nest.flatten_up_to(specs, self._to_components(value), check_types=False)
        return [
            tensor
            for spec, component in zip(nest.flatten(specs), components)
            for tensor in spec.to_tensors(component)
        ]

    def from_tensors(self, tensors: Iterator[Any]) -> Any:
        """Builds a value, drawing as many tensors from the iterator as it needs."""
        return self._from_components(
            nest.map_structure(lambda spec: spec.from_tensors(tensors), self._component_specs)
        )

    @property
    def _flat_tensor_specs(self) -> list[Any]:
        """The specs of the tensors that `_to_tensor_list` gives."""
        return [
            flat for spec in nest.flatten(self._component_specs) for flat in spec._flat_tensor_specs
        ]

    def _encode_components(self, value: Any, method: str) -> list[Any]:
        specs = self._component_specs
        components = nest.flatten_up_to(specs, self._to_components(value), check_types=False)
        pairs = zip(nest.flatten(specs), components)
        return [tensor for spec, part in pairs for tensor in getattr(spec, method)(part)]

    def _to_tensor_list(self, value: Any) -> list[Any]:
        """Encodes `value` as tensors. Unlike `to_tensors`, a subclass may box it in a variant."""
        return self._encode_components(value, "_to_tensor_list")

    def _from_tensor_list(self, tensor_list: Sequence[Any]) -> Any:
        """Decodes the result of `_to_tensor_list`, after checking it."""
        specs = self._flat_tensor_specs
        if len(specs) != len(tensor_list) or not all(
            spec.is_compatible_with(tensor) for spec, tensor in zip(specs, tensor_list)
        ):
            raise ValueError(f"{self} is encoded as {specs}, but received {tensor_list}.")
        return self._from_compatible_tensor_list(tensor_list)

    def _from_compatible_tensor_list(self, tensor_list: Sequence[Any]) -> Any:
        """Decodes the result of `_to_tensor_list`."""
        return self._from_components(decode_tensor_list(self._component_specs, tensor_list))

    def _map_parts(self, function: Callable[[Any], Any]) -> Self:
        return self._deserialize(nest.map_structure(function, self._serialize()))

    def _with_tensor_ranks_only(self) -> Self:
        """Returns a copy that knows the ranks of its shapes, but no sizes."""

        def relax(part: Any) -> Any:
            if isinstance(part, TensorShape):
                return unknown_shape(part.rank)
            return part._with_tensor_ranks_only() if isinstance(part, TypeSpec) else part

        return self._map_parts(relax)

    def _without_tensor_names(self) -> Self:
        """Returns a copy in which no `TensorSpec` has a name."""
        return self._map_parts(
            lambda part: part._without_tensor_names() if isinstance(part, TypeSpec) else part
        )

    @classmethod
    def experimental_type_proto(cls) -> Any:
        """Returns the class of the message that `experimental_as_proto` gives."""
        from tensorflow.python.serialization import structures

        return structures.spec_message_class(cls)

    def experimental_as_proto(self) -> Any:
        """Returns it as a protocol buffer."""
        from tensorflow.python.serialization import structures

        return structures.spec_to_proto(self)

    @classmethod
    def experimental_from_proto(cls, proto: Any) -> Any:
        """Rebuilds a spec from the result of `experimental_as_proto`."""
        from tensorflow.python.serialization import structures

        return structures.spec_from_proto(proto)

    def __tf_tracing_type__(self, context: Any) -> Any:
        return self

    def __eq__(self, other: Any) -> bool:
        return type(self) is type(other) and _same_constant(self._serialize(), other._serialize())

    def __hash__(self) -> int:
        return hash((type(self), _comparison_key(self._serialize())))

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self._serialize()!r}"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self)._deserialize, (self._serialize(),)


class BatchableTypeSpec(TypeSpec):
    """A spec whose values can be stacked along a new first axis, and taken apart along it."""

    __slots__ = ()

    @abc.abstractmethod
    def _batch(self, batch_size: int | None) -> TypeSpec:
        """Returns the spec of a stack of `batch_size` values."""

    @abc.abstractmethod
    def _unbatch(self) -> TypeSpec:
        """Returns the spec of one slice along the first axis."""

    def _to_batched_tensor_list(self, value: Any) -> list[Any]:
        """Encodes `value` as tensors whose slices encode its slices."""
        return self._encode_components(value, "_to_batched_tensor_list")


# Later registrations are tried first.
_SPEC_MAKERS: list[tuple[type, Callable[[Any], TypeSpec], bool]] = []


def register_type_spec_from_value_converter(
    type_object: type, converter_fn: Callable[[Any], TypeSpec], allow_subclass: bool = False
) -> None:
    """Teaches `type_spec_from_value` a class that is not a `CompositeTensor`."""
    _SPEC_MAKERS.insert(0, (type_object, converter_fn, allow_subclass))


def _own_spec(value: Any) -> TypeSpec | None:
    """Returns the spec of a value that needs no conversion."""
    from tensorflow.python.framework.tensor_spec import NoneTensorSpec, TensorSpec

    if isinstance(value, Tensor):
        return TensorSpec(value.shape, value.dtype)
    if isinstance(value, CompositeTensor):
        return value._type_spec
    if value is None:
        return NoneTensorSpec()
    if isinstance(value, list) and value:
        first = _own_spec(value[0])
        if isinstance(first, BatchableTypeSpec) and all(
            _own_spec(item) == first for item in value[1:]
        ):
            return first._batch(len(value))
    for cls, make_spec, allow_subclass in _SPEC_MAKERS:
        if type(value) is cls or (allow_subclass and isinstance(value, cls)):
            return make_spec(value)
    return None


def type_spec_from_value(value: Any) -> TypeSpec:
    """Returns the spec of a tensor, a composite tensor, or anything that converts to a tensor."""
    try:
        spec = _own_spec(value) or _own_spec(convert_to_tensor(value))
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"Could not build a TypeSpec for {value!r} of type {type(value).__name__}."
        ) from error
    assert spec is not None
    return spec
