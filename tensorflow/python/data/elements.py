"""The elements of datasets: nests in which a list is a tensor, and their flat tensors."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import TypeSpec, type_spec_from_value
from tensorflow.python.structure import kinds, packing
from tensorflow.python.variables.variable import Variable


def _container(node: Any) -> tuple[Any, kinds.Kind | None]:
    """The node without any tracking wrapper, and its kind unless it is a leaf."""
    kind = kinds.kind_of(node, False)
    if kind is kinds.WRAPPER:
        return _container(node.__wrapped__)
    is_leaf = isinstance(node, list) or (kind is kinds.SEQUENCE and not isinstance(node, tuple))
    return node, None if is_leaf else kind


def is_nested(node: Any) -> bool:
    """Whether `node` is a tuple, a mapping or the like."""
    return _container(node)[1] is not None


def leaves(tree: Any) -> list[Any]:
    """Returns the leaves in order."""
    return leaves_up_to(tree, tree)


def leaves_up_to(shallow: Any, tree: Any) -> list[Any]:
    """Returns what `tree` has at the leaves of `shallow`. Raises if they are not nested alike."""
    (shallow, kind), (tree, other) = _container(shallow), _container(tree)
    if kind is None:
        return [tree]
    if kind is not other:
        raise TypeError(f"Expected a structure like {shallow!r:.300}, but got {tree!r:.300}.")
    if list(kind.keys(shallow)) != list(kind.keys(tree)):
        raise ValueError(f"Expected a structure like {shallow!r:.300}, but got {tree!r:.300}.")
    pairs = zip(kind.children(shallow), kind.children(tree))
    return [leaf for pair in pairs for leaf in leaves_up_to(*pair)]


def map_leaves(function: Callable[[Any], Any], tree: Any) -> Any:
    """Returns the tree with `function` applied to each leaf, in order."""
    tree, kind = _container(tree)
    if kind is None:
        return function(tree)
    return kind.rebuild(tree, [map_leaves(function, child) for child in kind.children(tree)])


def with_leaves(tree: Any, values: Sequence[Any]) -> Any:
    """Returns the tree with other leaves."""
    remaining = iter(values)
    return map_leaves(lambda _: next(remaining), tree)


def _normalize_leaf(leaf: Any) -> Any:
    if leaf is None or (isinstance(leaf, CompositeTensor) and not isinstance(leaf, Variable)):
        return leaf
    if isinstance(leaf, list) and leaf and all(hasattr(x, "_variant_tensor") for x in leaf):
        spec = common_spec([dataset._type_spec for dataset in leaf])._batch(len(leaf))
        return spec._from_components(raw.Pack([dataset._variant_tensor for dataset in leaf]))
    return convert_to_tensor(leaf)


def normalize(element: Any) -> Any:
    """Converts each leaf to a tensor, unless it is a composite tensor or None."""
    return map_leaves(_normalize_leaf, element)


def spec_of(element: Any) -> Any:
    """Returns the specs of a normalized element, nested alike."""
    return map_leaves(type_spec_from_value, element)


def common_spec(specs: Sequence[Any]) -> Any:
    """Returns the narrowest element spec that covers all of `specs`, or raises `TypeError`."""
    problem = TypeError(f"These elements are of different types: {specs[:4]!r:.600}.")
    try:
        columns = list(zip(*(leaves_up_to(specs[0], spec) for spec in specs)))
    except ValueError as error:
        raise problem from error
    common = [first.most_specific_common_supertype(others) for first, *others in columns]
    if any(spec is None for spec in common):
        raise problem
    return with_leaves(specs[0], common)


def flat_specs(spec: Any) -> list[TensorSpec]:
    """Returns the specs of the tensors that encode an element."""
    for leaf in leaves(spec):
        if not isinstance(leaf, TypeSpec):
            raise TypeError(f"An element is described by TypeSpecs, but one is {leaf!r:.200}.")
    return [flat for leaf in leaves(spec) for flat in leaf._flat_tensor_specs]


def output_attributes(spec: Any) -> dict[str, Any]:
    """Returns the attributes by which an op declares its elements."""
    flat = flat_specs(spec)
    return {"output_types": [s.dtype for s in flat], "output_shapes": [s.shape for s in flat]}


def encode(spec: Any, element: Any, batched: bool = False) -> list[Tensor]:
    """Returns an element's flat tensors or, if `batched`, tensors whose rows encode its rows."""
    method = "_to_batched_tensor_list" if batched else "_to_tensor_list"
    pairs = zip(leaves(spec), leaves_up_to(spec, element))
    return [tensor for leaf, value in pairs for tensor in getattr(leaf, method)(value)]


def decode(spec: Any, tensors: Sequence[Tensor]) -> Any:
    """Builds an element from its flat tensors."""
    remaining = iter(tensors)
    return map_leaves(lambda leaf: _decode_leaf(leaf, remaining), spec)


def _decode_leaf(spec: TypeSpec, tensors: Iterator[Tensor]) -> Any:
    if type(spec) is TensorSpec:
        return next(tensors)
    return spec._from_compatible_tensor_list([next(tensors) for _ in spec._flat_tensor_specs])


def is_dense(spec: Any) -> bool:
    """Whether all the leaves are plain tensors."""
    return all(type(leaf) is TensorSpec for leaf in leaves(spec))


class Layout:
    """What receiving elements of one spec needs, worked out once."""

    def __init__(self, spec: Any) -> None:
        self.spec = spec
        self.types, self.shapes = output_attributes(spec).values()
        plain = map_leaves(lambda leaf: leaf, spec)  # Without tracking wrappers.
        self.decode = packing.packer(plain) if is_dense(spec) else functools.partial(decode, spec)


def batched(spec: Any, size: int | None) -> Any:
    """Returns the spec of a stack of elements."""
    return map_leaves(lambda leaf: leaf._batch(size), spec)


def unbatched(spec: Any) -> Any:
    """Returns the spec of one row of an element."""
    return map_leaves(lambda leaf: leaf._unbatch(), spec)
