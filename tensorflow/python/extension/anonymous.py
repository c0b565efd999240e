"""Stands for a saved extension type whose class the loading program does not have."""

from __future__ import annotations

from typing import Any

from tensorflow.python.extension import fields, specs
from tensorflow.python.extension.extension_type import ExtensionType
from tensorflow.python.framework import type_spec_registry


class _AnyFields:
    """Its fields are whichever it was made with."""

    def __init__(self, **given: Any) -> None:
        items = fields.with_mappings_as(given, fields.ImmutableDict)
        vars(self).update(items)

    def _tf_extension_type_items(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if not k.startswith("_tf_extension_type")}


@type_spec_registry.register("tf.AnonymousExtensionType.Spec")
class AnonymousExtensionTypeSpec(_AnyFields, specs.ExtensionTypeSpec):
    """Describes an `AnonymousExtensionType`."""


class AnonymousExtensionType(_AnyFields, ExtensionType):
    """A value with the saved fields as attributes, but none of the original's methods."""

    _tf_extension_type_do_not_transform_this_class = True
    Spec = AnonymousExtensionTypeSpec


AnonymousExtensionTypeSpec._tf_extension_type_class = AnonymousExtensionType
