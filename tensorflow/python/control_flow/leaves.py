"""How the leaves of a nested value cross into and out of branches and loop bodies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from tensorflow.python.control_flow.listed_elements import ListedElements, zeros
from tensorflow.python.control_flow.tensor_array import TensorArray, TensorArraySpec
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import TypeSpec, type_spec_from_value
from tensorflow.python.graph.dependencies import after
from tensorflow.python.graph.operation import Operation
from tensorflow.python.structure import nest
from tensorflow.python.variables.variable import Variable


class StructureError(TypeError, ValueError):
    """Two values are nested differently. TensorFlow raises either class, depending on how."""


class Layout:
    """What is known about a leaf: its spec, and for a tensor array also its size."""

    def __init__(self, spec: TypeSpec, array_size: int | None) -> None:
        self.spec = spec
        self.array_size = array_size

    def build(self, tensors: Iterator[Tensor]) -> Any:
        """Makes a leaf of the next few tensors."""
        leaf = self.spec.from_tensors(tensors)
        if isinstance(leaf, TensorArray) and isinstance(leaf._elements, ListedElements):
            leaf._elements.static_size = self.array_size
        return leaf

    def filler(self) -> Any:
        """A leaf to stand where nothing will read it."""
        spec = self.spec
        if isinstance(spec, TensorArraySpec):
            size = self.array_size or 0
            elements = ListedElements.reserve(spec._dtype, size, False, spec._element_shape)
            return self.build(iter([elements.as_list(spec._element_shape)]))
        parts = spec.flatten()
        if any(part.dtype in (dtypes.variant, dtypes.resource) for part in parts):
            raise TypeError(f"A value of {spec} must be defined on every path through the code.")
        return self.build(zeros(part.shape, part.dtype) for part in parts)


def to_graph_value(leaf: Any, dtype_hint: Any = None) -> Any:
    """Returns a tensor or a composite tensor, or else `leaf`, which no graph can hold."""
    if leaf is None or isinstance(leaf, Tensor):
        return leaf
    if isinstance(leaf, Operation):
        return after([leaf])
    if isinstance(leaf, CompositeTensor) and not isinstance(leaf, Variable):
        return leaf._convert_variables_to_tensors()
    try:
        return convert_to_tensor(leaf, dtype_hint=dtype_hint)
    except (TypeError, ValueError):
        return leaf


def is_graph_value(leaf: Any) -> bool:
    """Whether `to_graph_value` made `leaf` into something that a graph can hold."""
    return isinstance(leaf, Tensor | CompositeTensor)


def tensors_of(leaf: Any) -> list[Tensor]:
    """The tensors that make up a graph value."""
    return [leaf] if isinstance(leaf, Tensor) else leaf._type_spec.to_tensors(leaf)


def layout_of(leaf: Any) -> Layout:
    """The layout of a graph value."""
    size = leaf._elements.static_size if isinstance(leaf, TensorArray) else None
    return Layout(type_spec_from_value(leaf), size)


def common_layout(layouts: Sequence[Layout]) -> Layout | None:
    """The narrowest layout that covers all of `layouts`, if there is one."""
    specs: list[Any] = [layout.spec for layout in layouts]
    if all(isinstance(spec, TensorArraySpec) and spec._infer_shape for spec in specs):
        # An array that has not been written yet takes the element shape of those that have.
        specs = [spec for spec in specs if spec._element_shape.rank is not None] or specs
        if len({layout.spec._serialize()[1] for layout in layouts}) > 1:
            return None
    spec = specs[0].most_specific_common_supertype(specs[1:])
    sizes = {layout.array_size for layout in layouts}
    return None if spec is None else Layout(spec, sizes.pop() if len(sizes) == 1 else None)


def describe(leaf: Any) -> str:
    """Completes "x is ..." in a message."""
    if isinstance(leaf, Tensor | TensorSpec):
        return f"a tensor of dtype {leaf.dtype.name}"
    return f"a {leaf._type_spec}" if isinstance(leaf, CompositeTensor) else repr(leaf)


def outline(value: Any) -> str:
    """Shows how a value is nested."""
    return repr(nest.map_structure(lambda _: ..., value)).replace("Ellipsis", "_")


def leaf_names(name: str, value: Any) -> list[str]:
    """How messages refer to each leaf of the value called `name`."""
    paths = nest.flatten_with_tuple_paths(value)
    return [name + "".join(f"[{key!r}]" for key in path) for path, _ in paths]


def is_nested_alike(first: Any, second: Any, check_types: bool) -> bool:
    """Whether two values have the same structure."""
    try:
        nest.assert_same_structure(first, second, check_types=check_types)
    except (TypeError, ValueError):
        return False
    return True
