"""Nested Python values and specs as `StructuredValue` messages."""

from __future__ import annotations

import collections
import functools
import importlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from tensorflow.core.protobuf import struct_pb2
from tensorflow.python.bindings import _core
from tensorflow.python.framework import dtypes, raw, type_spec_registry
from tensorflow.python.framework.tensor import EagerTensor, Tensor
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.tensor_spec import NoneTensorSpec, TensorSpec
from tensorflow.python.framework.type_spec import TypeSpec
from tensorflow.python.serialization.tensor_proto import make_ndarray, make_tensor_proto

_Kinds = struct_pb2.TypeSpecProto

# The public names of the specs that the format numbers.
_NUMBERED = {
    _Kinds.SPARSE_TENSOR_SPEC: "SparseTensorSpec",
    _Kinds.INDEXED_SLICES_SPEC: "IndexedSlicesSpec",
    _Kinds.RAGGED_TENSOR_SPEC: "RaggedTensorSpec",
    _Kinds.TENSOR_ARRAY_SPEC: "TensorArraySpec",
    _Kinds.DATA_DATASET_SPEC: "data.DatasetSpec",
    _Kinds.DATA_ITERATOR_SPEC: "data.IteratorSpec",
    _Kinds.OPTIONAL_SPEC: "OptionalSpec",
    _Kinds.VARIABLE_SPEC: "python.variables.variable_spec.VariableSpec",
    _Kinds.ROW_PARTITION_SPEC: "python.ragged.partition_spec.RowPartitionSpec",
}
_NUMBERS = {path.rpartition(".")[2]: number for number, path in _NUMBERED.items()}
_NONE_SPEC = "tf.NoneTensorSpec"
_SCALARS = {bool: "bool_value", int: "int64_value", float: "float64_value", str: "string_value"}


class NotEncodableError(ValueError):
    """The format has no place for a value."""


def _package_member(path: str) -> Any:
    module, _, name = f"tensorflow.{path}".rpartition(".")
    return getattr(importlib.import_module(module), name)


def tensor_from_proto(proto: Any) -> Tensor:
    """Returns the eager tensor of a `TensorProto`."""
    with _core.TraceScope(None):
        return raw.ParseTensor(proto.SerializeToString(), dtypes.as_dtype(proto.dtype))


def spec_message_class(cls: type) -> Any:
    """Returns the class of the messages that hold specs of this class."""
    return struct_pb2.TensorSpecProto if issubclass(cls, TensorSpec) else _Kinds


def spec_to_proto(spec: Any) -> Any:
    """Returns a `TensorSpecProto` or a `TypeSpecProto`."""
    if isinstance(spec, TensorSpec):
        return struct_pb2.TensorSpecProto(
            name=spec.name, shape=spec.shape.as_proto(), dtype=spec.dtype.as_datatype_enum
        )
    cls, state = type(spec), spec._serialize()
    name, kind = cls.__name__, _NUMBERS.get(cls.__name__)
    if kind is None or not cls.__module__.startswith("tensorflow."):
        try:
            name = _NONE_SPEC if cls is NoneTensorSpec else type_spec_registry.get_name(cls)
        except ValueError as error:
            hint = "To save an extension type, give it a `__name__` field."
            raise NotEncodableError(f"{error} {hint}") from None
        is_extension = any(base.__name__ == "ExtensionTypeSpec" for base in cls.__mro__)
        kind = _Kinds.EXTENSION_TYPE_SPEC if is_extension else _Kinds.REGISTERED_TYPE_SPEC
    elif kind == _Kinds.VARIABLE_SPEC:
        state = (*state, None)  # It is no alias of another argument.
    return _Kinds(
        type_spec_class=kind,
        type_state=encode(state),
        type_spec_class_name=name,
        num_flat_components=len(spec.flatten()),
    )


def _spec_class(proto: Any) -> Any:
    kind, name = proto.type_spec_class, proto.type_spec_class_name
    if kind in _NUMBERED:
        return _package_member(_NUMBERED[kind])
    if name == _NONE_SPEC:
        return NoneTensorSpec
    try:
        return type_spec_registry.lookup(name)
    except ValueError:
        if kind == _Kinds.EXTENSION_TYPE_SPEC:
            from tensorflow.python.extension.anonymous import AnonymousExtensionTypeSpec

            return AnonymousExtensionTypeSpec
        raise ValueError(
            f"The type {name!r} is not known. Import the module that defines it before loading."
        ) from None


def spec_from_proto(proto: Any) -> Any:
    """The inverse of `spec_to_proto`."""
    if not isinstance(proto, _Kinds):
        return TensorSpec(TensorShape(proto.shape), proto.dtype, proto.name or None)
    state = decode(proto.type_state)
    if proto.type_spec_class == _Kinds.VARIABLE_SPEC:
        state = state[:3]
    return _spec_class(proto)._deserialize(state)


def _encode_leaf(value: Any) -> dict[str, Any]:
    if value is None:
        return {"none_value": {}}
    if isinstance(value, TypeSpec):
        field = "tensor_spec_value" if isinstance(value, TensorSpec) else "type_spec_value"
        return {field: spec_to_proto(value)}
    if isinstance(value, TensorShape):
        return {"tensor_shape_value": value.as_proto()}
    if isinstance(value, dtypes.DType):
        return {"tensor_dtype_value": value.as_datatype_enum}
    if isinstance(value, EagerTensor) and value.dtype.is_numpy_compatible:
        return {"tensor_value": make_tensor_proto(value.numpy(), value.dtype)}
    for cls, field in _SCALARS.items():
        if isinstance(value, cls) and not (cls is int and value.bit_length() > 63):  # type: ignore[attr-defined]
            return {field: value}
    if isinstance(value, (np.ndarray, np.generic)):
        return {"numpy_value": make_tensor_proto(value)}
    raise NotEncodableError(f"A saved model cannot hold {value!r:.200} of type {type(value)}.")


def encode(value: Any) -> Any:
    """Returns the `StructuredValue`, or raises `NotEncodableError`."""
    fields: dict[str, Any]
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        pairs = [{"key": key, "value": encode(item)} for key, item in zip(value._fields, value)]
        fields = {"named_tuple_value": {"name": value.__class__.__name__, "values": pairs}}
    elif isinstance(value, (list, tuple)):
        field = "list_value" if isinstance(value, list) else "tuple_value"
        fields = {field: {"values": [encode(item) for item in value]}}
    elif isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        fields = {"dict_value": {"fields": {key: encode(item) for key, item in value.items()}}}
    else:
        fields = _encode_leaf(value)
    return struct_pb2.StructuredValue(**fields)


def can_encode(value: Any) -> bool:
    """Whether `encode` accepts it."""
    try:
        encode(value)
    except NotEncodableError:
        return False
    return True


# One class for each declaration, so that equal structures have equal types.
_named_tuple_class = functools.cache(collections.namedtuple)


def _named_tuple(proto: Any) -> Any:
    cls: Any = _named_tuple_class(proto.name, tuple(pair.key for pair in proto.values))
    return cls(*(decode(pair.value) for pair in proto.values))


_DECODERS: dict[str, Any] = {
    "bounded_tensor_spec_value": spec_from_proto,
    "dict_value": lambda proto: {key: decode(proto.fields[key]) for key in sorted(proto.fields)},
    "list_value": lambda proto: [decode(item) for item in proto.values],
    "named_tuple_value": _named_tuple,
    "none_value": lambda proto: None,
    "numpy_value": make_ndarray,
    "tensor_dtype_value": dtypes.as_dtype,
    "tensor_shape_value": TensorShape,
    "tensor_spec_value": spec_from_proto,
    "tensor_value": tensor_from_proto,
    "tuple_value": lambda proto: tuple(decode(item) for item in proto.values),
    "type_spec_value": spec_from_proto,
}


def decode(proto: Any) -> Any:
    """The inverse of `encode`. An empty message is None."""
    field = proto.WhichOneof("kind")
    value = field and getattr(proto, field)
    return _DECODERS[field](value) if field in _DECODERS else value
