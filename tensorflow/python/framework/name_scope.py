"""Prefixes for the names of variables and graph nodes."""

from __future__ import annotations

import re

from tensorflow.python.bindings import _core


def _require_valid(scope: str, outer: str) -> None:
    """A saved graph can hold only such names."""
    pattern = r"[A-Za-z0-9_.\\/>-]*" if outer else r"[A-Za-z0-9.][A-Za-z0-9_.\\/>-]*"
    name = scope.removeprefix(outer)
    if not re.fullmatch(pattern, name):
        kind = "scope" if outer else "root scope"
        raise ValueError(f"{name!r} is not a valid {kind} name. It must match {pattern}")


class name_scope:
    """A block in which names get the prefix `name/`. A name ending in "/" is a whole prefix."""

    __slots__ = ("_name", "_outer")

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise ValueError("name for name_scope must be a string.")
        self._name = name
        self._outer: list[str] = []

    @property
    def name(self) -> str:
        """The name that was given."""
        return self._name

    def __enter__(self) -> str:
        outer = _core.name_scope()
        scope = self._name
        if scope and not scope.endswith("/"):
            tracer = _core.current_tracer()
            scope = outer + scope
            if tracer is not None:
                _require_valid(scope, outer)
                scope = tracer.graph.unique_name(scope)
            scope += "/"
        _core.set_name_scope(scope)
        self._outer.append(outer)
        return scope

    def __exit__(self, *exception: object) -> None:
        _core.set_name_scope(self._outer.pop())


def get_current_name_scope() -> str:
    """Returns the current prefix, without its final slash."""
    return _core.name_scope().rstrip("/")
