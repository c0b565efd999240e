"""Prefixes for the names of variables and graph nodes."""

from __future__ import annotations

from tensorflow.python.bindings import _core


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
            scope = (scope if tracer is None else tracer.graph.unique_name(scope)) + "/"
        _core.set_name_scope(scope)
        self._outer.append(outer)
        return scope

    def __exit__(self, *exception: object) -> None:
        _core.set_name_scope(self._outer.pop())


def get_current_name_scope() -> str:
    """Returns the current prefix, without its final slash."""
    return _core.name_scope().rstrip("/")
