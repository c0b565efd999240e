"""Checks that two nests are arranged alike."""

from __future__ import annotations

from typing import Any

from tensorflow.python.structure import kinds
from tensorflow.python.structure.kinds import KINDS, Kind, kind_of


def _unwrap(node: Any) -> Any:
    return node.__wrapped__ if KINDS[type(node)] is kinds.WRAPPER else node


def _describe(node: Any) -> str:
    return f"type={type(node).__name__} str={node}"


def _same_type(a: Any, b: Any) -> bool:
    """Lists of any class match, as do mappings, and named tuples that were declared alike."""
    if type(a) is type(b) or (isinstance(a, list) and isinstance(b, list)):
        return True
    kind = KINDS[type(a)]
    if kind is not KINDS[type(b)]:
        return False
    if kind is kinds.NAMED_TUPLE:
        return type(a).__name__ == type(b).__name__ and a._fields == b._fields
    return kind is kinds.MAPPING


def _check_specs(a: Any, b: Any) -> None:
    specs = []
    for node in (a, b):
        kind = KINDS[type(node)]
        if not kind.is_composite:
            raise TypeError(f"Only one of {_describe(a)} and {_describe(b)} is a composite tensor.")
        specs.append(kind.spec(node)._without_tensor_names())
    if specs[0].most_specific_common_supertype(specs[1:]) is None:
        raise ValueError(f"Incompatible CompositeTensor TypeSpecs: {specs[0]} and {specs[1]}.")


def _paired_children(a: Any, kind: Kind, b: Any, other_kind: Kind, check_types: bool) -> Any:
    """Checks two containers, without looking inside their children."""
    a_inner, b_inner = _unwrap(a), _unwrap(b)
    if kind.is_composite or other_kind.is_composite:
        _check_specs(a, b)
    elif check_types and not _same_type(a_inner, b_inner):
        raise TypeError(
            "The two structures don't have the same sequence type: "
            f"{type(a_inner).__name__} and {type(b_inner).__name__}."
        )
    first, second = kind.children(a), other_kind.children(b)
    if len(first) != len(second):
        raise ValueError(
            "The two structures don't have the same sequence length: "
            f"{len(first)} and {len(second)}."
        )
    if check_types and KINDS[type(a_inner)] is kinds.MAPPING and set(a) != set(b):
        raise ValueError(
            f"The two dictionaries don't have the same set of keys: {list(a)} and {list(b)}."
        )
    return zip(first, second)


def _compare(a: Any, b: Any, check_types: bool, expand_composites: bool) -> None:
    kind, other_kind = kind_of(a, expand_composites), kind_of(b, expand_composites)
    if kind is None and other_kind is None:
        return
    if kind is None or other_kind is None:
        nested, leaf = (b, a) if kind is None else (a, b)
        raise ValueError(
            f'Substructure "{_describe(nested)}" is a sequence, '
            f'while substructure "{_describe(leaf)}" is not.'
        )
    for first, second in _paired_children(a, kind, b, other_kind, check_types):
        _compare(first, second, check_types, expand_composites)


def assert_same_structure(
    nest1: Any, nest2: Any, check_types: bool = True, expand_composites: bool = False
) -> None:
    """Raises `ValueError` unless the two nests are arranged alike.

    With `check_types`, their dictionaries must have the same keys, and containers of different
    classes raise `TypeError`.
    """
    try:
        _compare(nest1, nest2, check_types, expand_composites)
    except (TypeError, ValueError) as error:
        raise (TypeError if isinstance(error, TypeError) else ValueError)(
            "The two structures don't have the same nested structure.\n\n"
            f"First structure: {_describe(nest1)}\n\nSecond structure: {_describe(nest2)}\n\n"
            f"More specifically: {error}"
        ) from None


def flatten_up_to(
    shallow_tree: Any, input_tree: Any, check_types: bool = True, expand_composites: bool = False
) -> list[Any]:
    """Returns the parts of `input_tree` that lie where `shallow_tree` has its leaves."""
    kind = kind_of(shallow_tree, expand_composites)
    if kind is None:
        return [input_tree]
    input_kind = kind_of(input_tree, expand_composites)
    if input_kind is None:
        raise TypeError(
            "If shallow structure is a sequence, input must also be a sequence. "
            f"Input has type: {type(input_tree)}."
        )
    # Children are matched by key, so two mappings must agree even if types go unchecked.
    both_mappings = all(
        KINDS[type(_unwrap(tree))] is kinds.MAPPING for tree in (shallow_tree, input_tree)
    )
    pairs = _paired_children(
        shallow_tree, kind, input_tree, input_kind, check_types or both_mappings
    )
    return [
        part
        for shallow, deep in pairs
        for part in flatten_up_to(shallow, deep, check_types, expand_composites)
    ]
