"""Functions over nests: containers of containers, with anything else as leaves."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tensorflow.python.structure.comparison import assert_same_structure as assert_same_structure
from tensorflow.python.structure.comparison import flatten_up_to as flatten_up_to
from tensorflow.python.structure.kinds import KINDS, Kind, kind_of

Path = tuple[Any, ...]


def is_nested(seq: Any) -> bool:
    """Whether `seq` is a sequence other than a string, a mapping, or an attrs object."""
    kind = KINDS[type(seq)]
    return kind is not None and not kind.is_composite


def is_nested_or_composite(seq: Any) -> bool:
    """Whether `seq` is nested, a composite tensor, or the spec of one."""
    return KINDS[type(seq)] is not None


# The loops below spell out `kind_of`, which saves a call for each leaf.
def _collect(children: Sequence[Any], expand_composites: bool, leaves: list[Any]) -> None:
    for child in children:
        kind = KINDS[type(child)]
        if kind is None or (kind.is_composite and not expand_composites):
            leaves.append(child)
        else:
            _collect(kind.children(child), expand_composites, leaves)


def _replace(node: Any, kind: Kind, expand_composites: bool, leaves: Iterator[Any]) -> Any:
    children = []
    for child in kind.children(node):
        inner = KINDS[type(child)]
        if inner is None or (inner.is_composite and not expand_composites):
            children.append(next(leaves))
        else:
            children.append(_replace(child, inner, expand_composites, leaves))
    return kind.rebuild(node, children)


def flatten(structure: Any, expand_composites: bool = False) -> list[Any]:
    """Returns the leaves of `structure`. Mappings are read in the order of their sorted keys.

    With `expand_composites`, composite tensors and their specs count as containers.
    """
    kind = KINDS[type(structure)]
    if kind is None or (kind.is_composite and not expand_composites):
        return [structure]
    leaves: list[Any] = []
    _collect(kind.children(structure), expand_composites, leaves)
    return leaves


def pack_sequence_as(structure: Any, flat_sequence: Any, expand_composites: bool = False) -> Any:
    """Returns a nest arranged as `structure`, whose leaves are those of `flat_sequence`."""
    if not is_nested(flat_sequence):
        raise TypeError(
            f"Attempted to pack a value of type {type(flat_sequence)} into a structure, "
            "but `flat_sequence` must be a sequence."
        )
    kind = kind_of(structure, expand_composites)
    if kind is None:
        if len(flat_sequence) == 1:
            return flat_sequence[0]
    else:
        leaves = iter(flat_sequence)
        try:
            packed = _replace(structure, kind, expand_composites, leaves)
        except StopIteration:
            pass
        else:
            if next(leaves, leaves) is leaves:
                return packed
    raise ValueError(
        f"Could not pack sequence. Structure had {len(flatten(structure, expand_composites))} "
        f"atoms, but flat_sequence had {len(flat_sequence)} items. Structure: {structure}"
    )


def _options(check_types: bool = True, expand_composites: bool = False, **rest: Any) -> Any:
    if rest:
        raise ValueError(
            "Only valid keyword arguments are `check_types` and `expand_composites`, "
            f"not: {', '.join(rest)}"
        )
    return check_types, expand_composites


def _check_arguments(func: Any, structures: Sequence[Any]) -> None:
    if not callable(func):
        raise TypeError(f"func must be callable, got: {func}")
    if not structures:
        raise ValueError("Must provide at least one structure")


def map_structure(func: Callable[..., Any], *structure: Any, **kwargs: Any) -> Any:
    """Calls `func` on the corresponding leaves of the nests, and nests the results alike.

    The keywords are `check_types` and `expand_composites`, as for `assert_same_structure`.
    """
    _check_arguments(func, structure)
    check_types, expand_composites = _options(**kwargs) if kwargs else (True, False)
    first = structure[0]
    for other in structure[1:]:
        assert_same_structure(first, other, check_types, expand_composites)
    kind = kind_of(first, expand_composites)
    if kind is None:
        return func(*structure)
    columns = [flatten(tree, expand_composites) for tree in structure]
    results = [func(*leaves) for leaves in zip(*columns)]
    return _replace(first, kind, expand_composites, iter(results))


def map_structure_up_to(
    shallow_tree: Any, func: Callable[..., Any], *inputs: Any, **kwargs: Any
) -> Any:
    """Like `map_structure`, but goes only as deep into `inputs` as `shallow_tree` goes."""
    _check_arguments(func, inputs)
    check_types, expand_composites = _options(**kwargs)
    columns = [flatten_up_to(shallow_tree, tree, check_types, expand_composites) for tree in inputs]
    results = [func(*parts) for parts in zip(*columns)]
    return pack_sequence_as(shallow_tree, results, expand_composites)


def _walk(node: Any, path: Path, expand_composites: bool) -> Iterator[tuple[Path, Any]]:
    kind = kind_of(node, expand_composites)
    if kind is None:
        yield path, node
        return
    for key, child in zip(kind.keys(node), kind.children(node)):
        yield from _walk(child, (*path, key), expand_composites)


def flatten_with_tuple_paths(
    structure: Any, expand_composites: bool = False
) -> list[tuple[Path, Any]]:
    """Returns each leaf after the indices, keys and field names that lead to it."""
    return list(_walk(structure, (), expand_composites))
