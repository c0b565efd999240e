"""Builds many structures of one arrangement, which is worked out once."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Iterator
from typing import Any

from tensorflow.python.structure.kinds import kind_of

Packer = Callable[[list[Any]], Any]


def _packer(node: Any, places: Iterator[int]) -> Packer:
    kind = kind_of(node, False)
    if kind is None:
        return operator.itemgetter(next(places))
    parts = [_packer(child, places) for child in kind.children(node)]
    if type(node) is dict:
        items = list(kind.rebuild(node, parts).items())
        return lambda leaves: {key: part(leaves) for key, part in items}
    return lambda leaves: kind.rebuild(node, [part(leaves) for part in parts])


def packer(structure: Any) -> Packer:
    """Returns a quick `nest.pack_sequence_as` for `structure`, which trusts the count of leaves."""
    if type(structure) in (tuple, list) and not any(kind_of(one, False) for one in structure):
        return type(structure)
    return _packer(structure, itertools.count())
