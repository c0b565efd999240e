"""`tf.experimental.ExtensionType`: an immutable record of tensors that graphs can pass around."""

from __future__ import annotations

import abc
import inspect
import typing
from collections.abc import Sequence
from typing import Any

from tensorflow.python.extension import fields, records, specs
from tensorflow.python.framework import raw, type_spec_registry
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.introspection import annotations_of
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.type_spec import BatchableTypeSpec
from tensorflow.python.structure import nest

_FIELDS = "_tf_extension_type_resolved_fields"
_SPEC = "_tf_extension_type_cached_spec"
_RESERVED = {"self", "Spec", "from_value", "_type_spec", *dir(BatchableTypeSpec)}


def _declared_fields(cls: type, resolves: bool) -> tuple[fields.Field, ...]:
    """Forward references stay as text unless it `resolves` them."""
    owners = [base for base in reversed(cls.__mro__) if isinstance(base, ExtensionTypeMetaclass)]
    annotations = {k: v for base in owners for k, v in annotations_of(base).items()}
    if resolves:
        hints = typing.get_type_hints(cls, localns={base.__name__: base for base in owners})
        annotations = {name: hints[name] for name in annotations}
    found = []
    for name, annotation in annotations.items():
        if name in _RESERVED or name.startswith("_tf_extension_type"):
            raise ValueError(f"The field name {name!r} of {cls.__name__} is reserved.")
        fields.validate_annotation(annotation)
        default = inspect.getattr_static(cls, name, fields.NO_DEFAULT)
        if resolves and default is not fields.NO_DEFAULT:
            fields.convert(default, annotation, f"default value for {name}", for_spec=False)
        found.append(fields.Field(name, annotation, default))
    return tuple(found)


def _make_spec_class(cls: Any, declared: tuple[fields.Field, ...]) -> type:
    """The members of a nested class `Spec`, the class's own or its bases', join the result."""
    members: dict[str, Any] = {}
    if given := vars(cls).get("Spec"):
        for base in reversed(given.__mro__):
            if not issubclass(specs.BatchableExtensionTypeSpec, base):
                members |= {k: v for k, v in vars(base).items() if k not in vars(abc.ABC)}
        members = {k: v for k, v in members.items() if k not in ("__dict__", "__weakref__")}
        if clashes := members.keys() & {"_serialize", "_component_specs", "value_type"}:
            raise ValueError(f"{cls.__name__}.Spec must not define {sorted(clashes)}.")
    inherited = tuple(base.Spec for base in cls.__bases__ if issubclass(base, ExtensionType))
    is_batchable = issubclass(cls, BatchableExtensionType)
    if "__batch_encoder__" in vars(cls):
        if not is_batchable:
            raise ValueError("__batch_encoder__ is only for a BatchableExtensionType.")
        members["__batch_encoder__"] = cls.__batch_encoder__
    required = tuple(field._replace(default=fields.NO_DEFAULT) for field in declared)
    init = members.get("__init__")
    members |= {
        "__init__": records.wrap_constructor(init)
        if init
        else records.default_constructor(required),
        "__module__": cls.__module__,
        "__qualname__": f"{cls.__qualname__}.Spec",
        "_tf_extension_type_class": cls,
    }
    return abc.ABCMeta(f"{cls.__name__}.Spec", inherited, members)


class ExtensionTypeMetaclass(abc.ABCMeta):
    """Gives each extension type its constructor and its `Spec`."""

    def __init__(cls: Any, name: str, bases: Any, namespace: dict[str, Any], **kwargs: Any) -> None:
        super().__init__(name, bases, namespace, **kwargs)
        if namespace.get("_tf_extension_type_do_not_transform_this_class"):
            return
        try:
            declared = cls._tf_extension_type_fields()
        except NameError:
            declared = _declared_fields(cls, resolves=False)
        init = namespace.get("__init__")
        cls.__init__ = (
            records.wrap_constructor(init) if init else records.default_constructor(declared)
        )
        cls.Spec = _make_spec_class(cls, declared)
        if "__name__" in namespace:
            type_spec_registry.register(f"{namespace['__name__']}.Spec")(cls.Spec)


def _tensors_equal(a: Tensor, b: Tensor) -> Tensor:
    same_shape = raw.Equal(raw.Shape(a), raw.Shape(b), incompatible_shape_error=False)
    same = raw.Equal(a, b, incompatible_shape_error=False)
    flags = [raw.Reshape(each, [-1]) for each in (same_shape, same)]
    return raw.All(raw.ConcatV2(flags, 0), 0) & raw.Equal(raw.Rank(a), raw.Rank(b))


class ExtensionType(records.Record, CompositeTensor, metaclass=ExtensionTypeMetaclass):
    """The base of classes whose annotated fields hold tensors, composites and static values.

    A subclass gets a constructor, `==`, `repr` and a nested `Spec`, and its values pass through
    `tf.function` and control flow. With a `__name__` in its body, it can be saved in models.
    """

    _tf_extension_type_do_not_transform_this_class = True
    Spec = specs.ExtensionTypeSpec

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if type(self) is ExtensionType:
            raise AssertionError("Cannot create an instance of ExtensionType, only of a subclass.")

    @classmethod
    def _tf_extension_type_fields(cls) -> tuple[fields.Field, ...]:
        if _FIELDS not in vars(cls):
            setattr(cls, _FIELDS, _declared_fields(cls, resolves=True))
        return getattr(cls, _FIELDS)

    @property
    def _type_spec(self) -> Any:
        if _SPEC not in vars(self):
            vars(self)[_SPEC] = self.Spec.from_value(self)
        return vars(self)[_SPEC]

    def __eq__(self, other: object) -> Any:
        if type(self) is not type(other) or not self._type_spec.is_compatible_with(other):
            return False
        first, second = (nest.flatten(each, expand_composites=True) for each in (self, other))
        flags = [_tensors_equal(a, b) for a, b in zip(first, second)]
        return raw.All(raw.Pack([True, *flags]), 0)

    def __ne__(self, other: object) -> Any:
        equal = self == other
        return ~equal if isinstance(equal, Tensor) else not equal

    def _differentiable_parts(self) -> list[Any]:
        return list(specs.leaves_of(self, specs.COMPONENTS))

    def _with_gradients(self, gradients: Sequence[Any]) -> Any:
        """A part without a gradient, such as a mask, is kept if it is not a float, else zeroed."""
        if all(gradient is None for gradient in gradients):
            return None
        return self._type_spec._from_components(
            nest.map_structure(_zeroed, part, expand_composites=True)
            if gradient is None
            else gradient
            for part, gradient in zip(self._differentiable_parts(), gradients)
        )


def _zeroed(tensor: Tensor) -> Tensor:
    is_inexact = tensor.dtype.is_floating or tensor.dtype.is_complex
    return raw.ZerosLike(tensor) if is_inexact else tensor


class BatchableExtensionType(ExtensionType):
    """An extension type that `tf.data` and `tf.map_fn` can stack and take apart into rows."""

    _tf_extension_type_do_not_transform_this_class = True
    Spec = specs.BatchableExtensionTypeSpec


def as_dict(value: ExtensionType) -> dict[str, Any]:
    """Returns the fields of an extension type's value, by name."""
    return value._tf_extension_type_items()
