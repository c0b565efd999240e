"""The kinds of container that `tf.nest` looks inside, and how each is read and rebuilt."""

from __future__ import annotations

import collections
from collections.abc import Mapping, MappingView, MutableMapping, Sequence
from typing import Any

from tensorflow.python.framework.composite_tensor import CompositeTensor


class Kind:
    """Sequences, and the base of the other kinds."""

    # Whether values of this kind are leaves unless `expand_composites` is given.
    is_composite = False

    def children(self, node: Any) -> Sequence[Any]:
        """Returns what `node` holds, in the order of flattening."""
        return list(node)

    def keys(self, node: Any) -> Sequence[Any]:
        """Returns the step of a path that leads to each child."""
        return range(len(self.children(node)))

    def rebuild(self, node: Any, children: list[Any]) -> Any:
        """Returns a container like `node` that holds `children`."""
        if isinstance(node, (range, MappingView)):
            return children
        return type(node)(children)


class _BuiltInSequence(Kind):
    def children(self, node: Any) -> Sequence[Any]:
        return node

    def rebuild(self, node: Any, children: list[Any]) -> Any:
        return children if type(node) is list else tuple(children)


class _NamedTuple(Kind):
    def keys(self, node: Any) -> Sequence[Any]:
        return node._fields

    def rebuild(self, node: Any, children: list[Any]) -> Any:
        return type(node)(*children)


class _Mapping(Kind):
    """Read in the order of the sorted keys, and rebuilt in the original's order."""

    def children(self, node: Any) -> Sequence[Any]:
        return [node[key] for key in sorted(node)]

    def keys(self, node: Any) -> Sequence[Any]:
        return sorted(node)

    def rebuild(self, node: Any, children: list[Any]) -> Any:
        items = dict.fromkeys(node)
        items.update(zip(sorted(node), children))
        cls: Any = type(node)
        if cls is dict:
            return items
        if not issubclass(cls, MutableMapping):
            return cls(items)
        result = cls(node.default_factory) if cls is collections.defaultdict else cls()
        for key, value in items.items():
            result[key] = value
        return result


class _Attrs(Kind):
    def children(self, node: Any) -> Sequence[Any]:
        return [getattr(node, name) for name in self.keys(node)]

    def keys(self, node: Any) -> Sequence[Any]:
        return [field.name for field in type(node).__attrs_attrs__]

    def rebuild(self, node: Any, children: list[Any]) -> Any:
        fields = type(node).__attrs_attrs__
        positional = [child for field, child in zip(fields, children) if not field.kw_only]
        named = {field.alias: child for field, child in zip(fields, children) if field.kw_only}
        return type(node)(*positional, **named)


class _Custom(Kind):
    """Classes that define `__tf_flatten__` and `__tf_unflatten__`."""

    def children(self, node: Any) -> Sequence[Any]:
        return node.__tf_flatten__()[1]

    def rebuild(self, node: Any, children: list[Any]) -> Any:
        return node.__tf_unflatten__(node.__tf_flatten__()[0], tuple(children))


class _Wrapper(Kind):
    """The tracking wrappers of lists, tuples and dictionaries, which act as what they wrap."""

    def children(self, node: Any) -> Sequence[Any]:
        return KINDS[type(node.__wrapped__)].children(node.__wrapped__)

    def keys(self, node: Any) -> Sequence[Any]:
        return KINDS[type(node.__wrapped__)].keys(node.__wrapped__)

    def rebuild(self, node: Any, children: list[Any]) -> Any:
        return node._wrap_alike(KINDS[type(node.__wrapped__)].rebuild(node.__wrapped__, children))


class _Composite(Kind):
    """A composite tensor. Its one child is the nest of its components."""

    is_composite = True

    def spec(self, node: Any) -> Any:
        return node._type_spec

    def children(self, node: Any) -> Sequence[Any]:
        return (node._type_spec._to_components(node),)

    def keys(self, node: Any) -> Sequence[Any]:
        return (self.spec(node).value_type.__name__,)

    def rebuild(self, node: Any, children: list[Any]) -> Any:
        return self.spec(node)._from_components(children[0])


class _CompositeSpec(_Composite):
    """The spec of a composite tensor. It holds specs, but is rebuilt as a value."""

    def spec(self, node: Any) -> Any:
        return node

    def children(self, node: Any) -> Sequence[Any]:
        return (node._component_specs,)


SEQUENCE = Kind()
BUILT_IN_SEQUENCE = _BuiltInSequence()
NAMED_TUPLE = _NamedTuple()
MAPPING = _Mapping()
ATTRS = _Attrs()
CUSTOM = _Custom()
WRAPPER = _Wrapper()
COMPOSITE = _Composite()
COMPOSITE_SPEC = _CompositeSpec()


def _classify(cls: type) -> Kind | None:
    if cls is list or cls is tuple:
        return BUILT_IN_SEQUENCE
    if hasattr(cls, "_is_structure_wrapper"):
        return WRAPPER
    if issubclass(cls, Mapping):
        return MAPPING
    if hasattr(cls, "__attrs_attrs__"):
        return ATTRS
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return NAMED_TUPLE
    if hasattr(cls, "__tf_flatten__") and hasattr(cls, "__tf_unflatten__"):
        return CUSTOM
    if issubclass(cls, (Sequence, MappingView)) and not issubclass(cls, (str, bytes)):
        return SEQUENCE
    if issubclass(cls, CompositeTensor):
        return COMPOSITE
    return COMPOSITE_SPEC if getattr(cls, "_has_component_specs", False) else None


class _KindCache(dict[type, Any]):
    # Bounded, because it keeps classes alive and some programs make them without end.
    _LIMIT = 512

    def __missing__(self, cls: type) -> Kind | None:
        if len(self) >= self._LIMIT:
            self.clear()
        kind = self[cls] = _classify(cls)
        return kind


# The kind of each class, or None for the classes of leaves.
KINDS = _KindCache()


def kind_of(value: Any, expand_composites: bool) -> Kind | None:
    """Returns the kind of a container, or None for a leaf."""
    kind = KINDS[type(value)]
    return None if kind is None or (kind.is_composite and not expand_composites) else kind
