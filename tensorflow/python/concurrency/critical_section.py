"""Running functions one at a time, eagerly or inside graphs."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import context, dtypes, raw
from tensorflow.python.framework.name_scope import name_scope
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.trace_state import init_scope
from tensorflow.python.graph.default_graph import get_default_graph
from tensorflow.python.graph.dependencies import control_dependencies
from tensorflow.python.structure import nest
from tensorflow.python.variables.variable import Variable


class _Entered(threading.local):
    def __init__(self) -> None:
        self.keys: list[object] = []


_entered = _Entered()
# For each graph, its executions: the section's key, the resources' names, and whether it is alone.
_executions: weakref.WeakKeyDictionary[Any, list[tuple[object, set[str], bool]]] = (
    weakref.WeakKeyDictionary()
)


def _read(leaf: Any) -> Any:
    return raw.Identity(leaf) if isinstance(leaf, Variable) else leaf


class CriticalSection:
    """A lock for the functions given to `execute`. Sections with one `shared_name` share it."""

    def __init__(
        self,
        name: str | None = None,
        shared_name: str | None = None,
        critical_section_def: Any = None,
        import_scope: str | None = None,
    ) -> None:
        if critical_section_def is not None or import_scope is not None:
            raise ValueError("A CriticalSection cannot be made from a `critical_section_def`.")
        self._name = name or "CriticalSection"
        with init_scope():
            if not shared_name and not context.executing_eagerly():
                # Each run of a session makes the mutex again, and must find the same one.
                shared_name = f"{self._name}_{id(self)}"
            self._handle = raw.MutexV2(shared_name=shared_name, name=self._name)
        self._key = shared_name or object()

    @property
    def name(self) -> str:
        """The name that was given, or a default."""
        return self._name

    def execute(
        self, fn: Callable[[], Any], exclusive_resource_access: bool = True, name: str | None = None
    ) -> Any:
        """Calls `fn` under the lock, and returns its result with any variables read.

        With `exclusive_resource_access`, it is an error if another section of the same graph uses
        one of the resources that `fn` uses.
        """
        if self._key in _entered.keys:
            raise ValueError("This CriticalSection is being executed already, and would deadlock.")
        graph = None if context.executing_eagerly() else get_default_graph()
        with name_scope(name or "critical_section_execute"):
            lock = raw.MutexLock(self._handle)
            start = graph.version if graph else 0
            _entered.keys.append(self._key)
            inside: list[Any] = []
            try:
                with control_dependencies([lock]):
                    result = nest.map_structure(_read, fn())
                if graph:
                    inside = graph.get_operations()[start:]
                    self._claim(graph, inside, exclusive_resource_access)
            finally:
                _entered.keys.pop()
                with control_dependencies([op for op in inside if op.inputs]):
                    released = raw.ConsumeMutexLock(lock)
            if not graph:
                return result
            with control_dependencies([released]):
                return nest.map_structure(
                    lambda leaf: raw.Identity(leaf) if isinstance(leaf, Tensor) else leaf,
                    result,
                    expand_composites=True,
                )

    def _claim(self, graph: Any, operations: list[Any], is_exclusive: bool) -> None:
        inputs = (tensor for op in operations if op.type != "MutexLock" for tensor in op.inputs)
        resources = {tensor.name for tensor in inputs if tensor.dtype is dtypes.resource}
        earlier = _executions.setdefault(graph, [])
        for key, theirs, was_exclusive in earlier:
            if key != self._key and (is_exclusive or was_exclusive) and resources & theirs:
                raise ValueError(
                    f"Another CriticalSection uses {sorted(resources & theirs)} too. To allow "
                    "that, give both executions exclusive_resource_access=False."
                )
        earlier.append((self._key, resources, is_exclusive))
