"""The annotated fields of an extension type, and converting values to fit them."""

from __future__ import annotations

import types
import typing
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import TensorShape, as_shape
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import TypeSpec

NO_DEFAULT = object()
UNIONS = (typing.Union, types.UnionType)
_PLAIN = (int, float, bool, str, bytes, type(None))
_STATIC = {dtypes.DType: dtypes.as_dtype, TensorShape: as_shape}


class Field(NamedTuple):
    """One annotated attribute."""

    name: str
    value_type: Any
    default: Any = NO_DEFAULT


class ImmutableDict(Mapping[Any, Any]):
    """What a field that is a mapping holds."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._items = dict(*args, **kwargs)

    def __getitem__(self, key: Any) -> Any:
        return self._items[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return f"ImmutableDict({self._items})"


def with_mappings_as(value: Any, kind: type) -> Any:
    """Rebuilds nested tuples and mappings with `kind` for each mapping."""
    if isinstance(value, Mapping):
        return kind((key, with_mappings_as(item, kind)) for key, item in value.items())
    if isinstance(value, (tuple, list)):
        return tuple(with_mappings_as(item, kind) for item in value)
    return value


def _holds_tensors(annotation: Any) -> bool:
    if isinstance(annotation, type) and typing.get_origin(annotation) is None:
        return issubclass(annotation, (Tensor, CompositeTensor))
    return any(map(_holds_tensors, typing.get_args(annotation)))


def validate_annotation(annotation: Any) -> None:
    """Raises `TypeError` unless a field can be of this type. Forward references pass."""
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if isinstance(annotation, (str, typing.ForwardRef)) or annotation in (None, *_PLAIN, *_STATIC):
        return
    if origin is None and _holds_tensors(annotation):
        return
    if origin not in (tuple, Mapping, *UNIONS) or not parts:
        raise TypeError(f"Unsupported type annotation {annotation!r}")
    if origin is Mapping and _holds_tensors(parts[0]):
        raise TypeError(f"The keys of a mapping must be hashable, which {parts[0]!r} is not.")
    for part in parts:
        if part is not Ellipsis:
            validate_annotation(part)


def _convert_leaf(value: Any, expected: Any, for_spec: bool) -> Any:
    if expected in _STATIC:
        return _STATIC[expected](value)
    if expected in _PLAIN:
        if isinstance(value, expected) or (expected is float and isinstance(value, int)):
            return float(value) if expected is float else value
    elif for_spec:
        kind = TensorSpec if expected is Tensor else TypeSpec
        if isinstance(value, kind) and issubclass(value.value_type, expected):
            return value
    elif expected is Tensor:
        return convert_to_tensor(value)
    elif isinstance(value, expected):
        return value
    raise TypeError


def convert(value: Any, expected: Any, path: str, for_spec: bool) -> Any:
    """Converts `value` to the annotated type, in which specs stand for tensors if `for_spec`."""
    origin, parts = typing.get_origin(expected), typing.get_args(expected)
    if origin is None:
        parts = (type(None) if expected is None else expected,)
    if origin is None or origin in UNIONS:
        for part in parts:
            try:
                if typing.get_origin(part):
                    return convert(value, part, path, for_spec)
                # None would otherwise pass for a shape of unknown rank.
                if value is not None or part is type(None) or type(None) not in parts:
                    return _convert_leaf(value, part, for_spec)
            except (TypeError, ValueError):
                continue
    elif origin is Mapping and isinstance(value, Mapping):
        return ImmutableDict(
            (convert(key, parts[0], path, for_spec), convert(item, parts[1], path, for_spec))
            for key, item in value.items()
        )
    elif origin is tuple and isinstance(value, (tuple, list)):
        kinds = parts[:1] * len(value) if parts[-1] is Ellipsis else parts
        if len(kinds) == len(value):
            return tuple(
                convert(item, kind, f"{path}[{i}]", for_spec)
                for i, (item, kind) in enumerate(zip(value, kinds))
            )
    wanted = f"{'a spec of ' if for_spec else ''}{getattr(expected, '__name__', expected)!r}"
    raise TypeError(f"{path}: expected {expected if origin else wanted}, got {value!r:.200}")
