"""`tf.experimental.Optional`: an element, or nothing."""

from __future__ import annotations

from typing import Any

from tensorflow.python.data import elements
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import TypeSpec


class Optional(CompositeTensor):
    """Holds an element or nothing, which may be known only when a graph runs."""

    _layout: elements.Layout | None = None

    def __init__(self, variant_tensor: Tensor, element_spec: Any) -> None:
        self._variant = variant_tensor
        self._element_spec = element_spec

    @staticmethod
    def empty(element_spec: Any) -> Optional:
        """Returns one that holds nothing."""
        return Optional(raw.OptionalNone(), element_spec)

    @staticmethod
    def from_value(value: Any) -> Optional:
        """Returns one that holds `value`."""
        value = elements.normalize(value)
        spec = elements.spec_of(value)
        return Optional(raw.OptionalFromValue(elements.encode(spec, value)), spec)

    @property
    def element_spec(self) -> Any:
        """The specs of the element, whether or not there is one."""
        return self._element_spec

    def has_value(self, name: str | None = None) -> Tensor:
        """Returns whether it holds an element, as a bool tensor."""
        return raw.OptionalHasValue(self._variant, name=name)

    def get_value(self, name: str | None = None) -> Any:
        """Returns the element, or raises `InvalidArgumentError` if there is none."""
        layout = self._layout
        # Keras replaces the spec.
        if layout is None or layout.spec is not self._element_spec:
            layout = elements.Layout(self._element_spec)
        tensors = raw.OptionalGetValue(self._variant, layout.types, layout.shapes, name=name)
        return layout.decode(tensors)

    @property
    def _type_spec(self) -> OptionalSpec:
        return OptionalSpec(self._element_spec)


class HandleSpec(TypeSpec):
    """The base of the specs of values that are one handle to elements."""

    __slots__ = ("_element_spec",)

    def __init__(self, element_spec: Any) -> None:
        self._element_spec = element_spec

    @classmethod
    def from_value(cls, value: Any) -> Any:
        """Returns the spec of `value`."""
        return cls(value.element_spec)

    def _serialize(self) -> tuple[Any, ...]:
        return (self._element_spec,)


class OptionalSpec(HandleSpec):
    """Describes optionals by the specs of their element."""

    __slots__ = ()

    @property
    def value_type(self) -> Any:
        """`tf.experimental.Optional`."""
        return Optional

    @property
    def _component_specs(self) -> list[TensorSpec]:
        return [TensorSpec([], dtypes.variant)]

    def _to_components(self, value: Optional) -> list[Tensor]:
        return [value._variant]

    def _from_components(self, components: Any) -> Optional:
        return Optional(components[0], self._element_spec)
