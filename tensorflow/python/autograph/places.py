"""Reads and writes, from outside, the variables, attributes and items of converted code."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterator, Mapping, Sequence
from types import CellType
from typing import Any

from tensorflow.python.autograph import protocol

# The value of a place that holds nothing. It is never stored in one.
UNBOUND: Any = object()


class Place:
    """Somewhere that a statement assigns to."""

    def __init__(self, role: str, name: str, owner: Any, kind: str, key: Any) -> None:
        self.role = role
        self.name = name
        self._owner = owner
        self._is_attribute = kind == protocol.ATTRIBUTE
        self._key = key

    @property
    def label(self) -> str:
        """How messages refer to the place."""
        return "The return value" if self.name == protocol.RESULT else f"`{self.name}`"

    def with_role(self, role: str) -> Place:
        """The same place in another role."""
        place = copy.copy(self)
        place.role = role
        return place

    def get(self) -> Any:
        """The value, or `UNBOUND`."""
        try:
            return getattr(self._owner, self._key) if self._is_attribute else self._owner[self._key]
        except (AttributeError, LookupError, TypeError, ValueError):
            return UNBOUND

    def set(self, value: Any) -> None:
        """Stores `value`, or empties the place if that is `UNBOUND`."""
        if value is self.get():
            return
        if value is UNBOUND:
            if self._is_attribute:
                delattr(self._owner, self._key)
            else:
                del self._owner[self._key]
        elif self._is_attribute:
            setattr(self._owner, self._key, value)
        else:
            self._owner[self._key] = value

    def part(self, kind: str, key: Any, role: str) -> Place:
        """An attribute or item of the current value."""
        name = f"{self.name}.{key}" if kind == protocol.ATTRIBUTE else f"{self.name}[{key!r}]"
        return Place(role, name, self.get(), kind, key)


@contextlib.contextmanager
def restoring(places: Sequence[Place]) -> Iterator[None]:
    """Undoes what the block assigns to `places`."""
    before = [place.get() for place in places]
    try:
        yield
    finally:
        for place, value in zip(places, before):
            place.set(value)


class Scope:
    """The variables that some generated functions share with the function they came from."""

    def __init__(self, *blocks: Any) -> None:
        self._globals = blocks[0].__globals__
        self._cells: dict[str, CellType] = {}
        for block in blocks:
            self._cells.update(zip(block.__code__.co_freevars, block.__closure__ or ()))

    def variable(self, name: str, role: str = protocol.LIVE) -> Place:
        """The place of a local, nonlocal or global variable."""
        if name in self._cells:
            return Place(role, name, self._cells[name], protocol.ATTRIBUTE, "cell_contents")
        return Place(role, name, self._globals, protocol.ITEM, name)

    def places(self, state: protocol.State) -> list[Place]:
        """The places that `state` names at this moment."""
        places = []
        for role, variable, *steps in state:
            place = self.variable(variable, role)
            for kind, key in steps:
                if kind == protocol.ITEM_AT_VARIABLE:
                    key = self.variable(key).get()
                place = place.part(kind, key, role)
            if role == protocol.ENTRIES:
                places += [place.part(protocol.ITEM, key, role) for key in _keys(place.get())]
            elif place._owner is not UNBOUND:
                places.append(place)
        return places


def _keys(container: Any) -> list[Any]:
    if isinstance(container, Mapping):
        return list(container)
    return list(range(len(container))) if isinstance(container, list) else []
