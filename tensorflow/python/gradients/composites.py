"""Gradients of and with respect to composite tensors, such as ragged ones.

Such a class has `_differentiable_parts()`, and `_with_gradients(gradients)` to put their gradients,
any of which may be None, into a value of its own kind.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any


def _is_composite(leaf: Any) -> bool:
    return hasattr(type(leaf), "_differentiable_parts")


def any_composite(leaves: Sequence[Any]) -> bool:
    """Whether `parts_of` would change `leaves`."""
    # Once for each class, since looking for what a class lacks is slow.
    return any(map(_is_composite, {type(leaf): leaf for leaf in leaves}.values()))


def outline(leaves: Sequence[Any]) -> list[Any]:
    """Stands for `leaves` in the functions below, without keeping the plain tensors alive."""
    return [leaf if _is_composite(leaf) else None for leaf in leaves]


def parts_of(leaves: Sequence[Any]) -> list[Any]:
    """Replaces each composite by its tensors and variables."""
    return [
        part
        for leaf in leaves
        for part in (parts_of(leaf._differentiable_parts()) if _is_composite(leaf) else [leaf])
    ]


def parts_of_gradients(leaves: Sequence[Any], gradients: Sequence[Any]) -> list[Any]:
    """Takes apart the gradients of `leaves`. An absent one gives None for each part."""
    if len(leaves) != len(gradients):
        raise ValueError(f"There are {len(leaves)} values but {len(gradients)} gradients.")
    return [
        part
        for leaf, gradient in zip(leaves, gradients)
        for part in ([None] * len(parts_of([leaf])) if gradient is None else parts_of([gradient]))
    ]


def assemble(leaves: Sequence[Any], gradients: Iterator[Any]) -> list[Any]:
    """Makes a gradient for each leaf from those of `parts_of(leaves)`."""
    return [
        leaf._with_gradients(assemble(leaf._differentiable_parts(), gradients))
        if _is_composite(leaf)
        else next(gradients)
        for leaf in leaves
    ]
