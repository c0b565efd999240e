"""The traces of one function, and the choice among them."""

from __future__ import annotations

import collections
from collections.abc import Hashable, Iterator
from typing import Any

from tensorflow.python.function.arguments import Arguments, CallType
from tensorflow.python.function.concrete_function import ConcreteFunction

# The warning comes when this many traces fall within this many calls.
_TRACES_TO_WARN, _CALLS_TO_WATCH = 5, 10


def _covers(general: tuple[Any, ...], specific: tuple[Any, ...]) -> bool:
    return all(narrow.is_subtype_of(wide) for narrow, wide in zip(specific, general))


class TraceCache:
    """Concrete functions by the outline of their arguments, and then by their inputs' types."""

    def __init__(self) -> None:
        self._traces: dict[Hashable, dict[tuple[Any, ...], ConcreteFunction]] = {}
        self._weak: list[CallType] = []
        self._latest: Arguments | None = None
        self._traced_at: collections.deque[int] = collections.deque(maxlen=_TRACES_TO_WARN)
        self._has_warned = False

    def __iter__(self) -> Iterator[ConcreteFunction]:
        return iter([trace for traces in list(self._traces.values()) for trace in traces.values()])

    def find(self, call: CallType, exactly: bool) -> ConcreteFunction | None:
        """Returns the trace for these types or, unless `exactly`, the narrowest wider one."""
        traces, types = self._traces.get(call.outline, {}), tuple(call.types)
        if exactly or types in traces:
            return traces.get(types)
        best = None
        for candidate in list(traces):
            if _covers(candidate, types) and (best is None or _covers(best, candidate)):
                best = candidate
        return None if best is None else traces[best]

    def relaxed(self, call: CallType) -> list[Any]:
        """Returns types that cover the call and as many earlier traces as possible."""
        types = call.types
        for earlier in self._traces.get(call.outline, ()):
            common = [a.most_specific_common_supertype([b]) for a, b in zip(types, earlier)]
            if all(common_type is not None for common_type in common):
                types = common
        return types

    def add(self, call: CallType, types: list[Any], trace: ConcreteFunction) -> None:
        """Keeps a trace."""
        self._traces.setdefault(call.outline, {})[tuple(types)] = trace
        if any(literal is not None and literal.by_identity for literal in call.literals):
            self._weak.append(call)

    def discard(self, trace: ConcreteFunction) -> None:
        """Drops one trace."""
        for outline, traces in list(self._traces.items()):
            self._traces[outline] = {key: kept for key, kept in traces.items() if kept is not trace}

    def drop_dead(self) -> None:
        """Drops the traces that were made for objects that have since died."""
        calls, self._weak = self._weak, []
        for call in calls:
            if any(literal is not None and literal.is_dead for literal in call.literals):
                self._traces.pop(call.outline, None)
            else:
                self._weak.append(call)

    def retracing_warning(self, pattern: Arguments, calls: int) -> str | None:
        """Notes a new trace, and says once what changed if traces keep coming."""
        previous, self._latest = self._latest, pattern
        self._traced_at.append(calls)
        span = max(calls - self._traced_at[0] + 1, len(self._traced_at))
        is_frequent = len(self._traced_at) == _TRACES_TO_WARN and span <= _CALLS_TO_WATCH
        if self._has_warned or previous is None or not is_frequent:
            return None
        self._has_warned = True
        before = dict(zip(previous.names, previous.values))
        changes = [
            f"the argument `{name}` changed from {before.get(name)} to {value}"
            for name, value in zip(pattern.names, pattern.values)
            if name not in before or before[name] != value
        ]
        return (
            f"{_TRACES_TO_WARN} out of the last {span} calls triggered tf.function retracing: "
            f"{' and '.join(changes) or 'the number of arguments changed'}. Tracing is slow. Pass "
            "tensors rather than Python numbers, and for changing shapes use `input_signature` or "
            "`reduce_retracing=True`."
        )
