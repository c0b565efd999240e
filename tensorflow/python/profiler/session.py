"""Starting and stopping the one profile that a process can be taking."""

from __future__ import annotations

import os
import sys
import threading
import time
from typing import Any, NamedTuple

from tensorflow.python.bindings import _core
from tensorflow.python.framework import errors
from tensorflow.python.profiler import reports
from tensorflow.python.profiler.reports import Span

_MOST_SPANS = 2_000_000


class ProfilerOptions(NamedTuple):
    """What a profile holds.

    `host_tracer_level` is 0 for nothing, 1 for `Trace` blocks, and 2 or more for ops too. With a
    `python_tracer_level` of 1 it has the Python calls of the thread that started it. The first
    `delay_ms` are left out. `device_tracer_level` is for accelerators' own timelines.
    """

    host_tracer_level: int = 2
    python_tracer_level: int = 0
    device_tracer_level: int = 1
    delay_ms: int | None = None


class _Session:
    def __init__(self, logdir: Any, options: ProfilerOptions) -> None:
        self.logdir, self.options = os.fsdecode(logdir), options
        self._start = time.monotonic_ns() + (options.delay_ms or 0) * 1_000_000
        self._spans: list[Span] = []
        self._dropped = 0
        self._call_starts: list[int] = []
        self._is_over = False
        self._outer_hook = sys.getprofile()
        if options.host_tracer_level >= 2:
            _core.start_op_log()
        if options.python_tracer_level > 0:
            sys.setprofile(self._on_python_event)

    def add(self, kind: str, name: str, start: int, details: dict[str, Any]) -> None:
        """Notes something on this thread that ends now."""
        if len(self._spans) >= _MOST_SPANS:
            self._dropped += 1
            return
        thread = threading.get_native_id()
        self._spans.append(Span(kind, name, thread, start, time.monotonic_ns(), 0, details))

    def _on_python_event(self, frame: Any, event: str, argument: Any) -> None:
        if self._is_over:
            sys.setprofile(self._outer_hook)
        elif event == "call":
            self._call_starts.append(time.monotonic_ns())
        elif event == "return" and self._call_starts:
            code = frame.f_code
            source = {"source": f"{code.co_filename}:{code.co_firstlineno}"}
            self.add("python", code.co_qualname, self._call_starts.pop(), source)

    def finish(self) -> tuple[list[Span], int]:
        """Returns what happened, and how much more there was no room for."""
        self._is_over = True
        events, dropped = _core.stop_op_log() if self.options.host_tracer_level >= 2 else ([], 0)
        ops = [
            Span(reports.OP, op, thread, start, end, size, {"name": name} if name else {})
            for stage, op, name, thread, start, end, size in events
            if stage == "ran"
        ]
        spans = [span for span in self._spans + ops if span.start >= self._start]
        return spans, dropped + self._dropped


_lock = threading.Lock()
_session: _Session | None = None


def is_running() -> bool:
    """Whether a profile is being taken."""
    return _session is not None


def start(logdir: Any, options: ProfilerOptions | None = None) -> None:
    """Starts to record the time and the output bytes of each op, on all threads."""
    global _session
    with _lock:
        if _session is not None:
            raise errors.AlreadyExistsError(None, None, "Another profiler is running.")
        _session = _Session(logdir, options or ProfilerOptions())


def stop(save: bool = True) -> None:
    """Ends the profile. With `save`, it goes to a new folder under `<logdir>/plugins/profile`.

    That has `<host>.trace.json`, which Perfetto opens, and `<host>.ops.txt`, the costliest ops.
    """
    global _session
    with _lock:
        ending, _session = _session, None
        if ending is None:
            raise errors.UnavailableError(None, None, "No profiler is running.")
        spans, dropped = ending.finish()
    if save:
        reports.save(ending.logdir, spans, dropped)


class Profile:
    """A `with` block that is profiled from `start` to `stop`."""

    def __init__(self, logdir: Any, options: ProfilerOptions | None = None) -> None:
        self._logdir, self._options = logdir, options

    def __enter__(self) -> None:
        start(self._logdir, self._options)

    def __exit__(self, *exception: object) -> None:
        stop()


class Trace:
    """A `with` block that appears in any profile that is being taken, with `kwargs` as details."""

    def __init__(self, name: str, **kwargs: Any) -> None:
        self._name, self._details = name, kwargs
        self._start = time.monotonic_ns()

    def set_metadata(self, **kwargs: Any) -> None:
        """Adds details that are known only inside the block."""
        self._details.update(kwargs)

    def __enter__(self) -> Trace:
        self._start = time.monotonic_ns()
        return self

    def __exit__(self, *exception: object) -> None:
        running = _session
        if running is not None and running.options.host_tracer_level >= 1:
            running.add("trace", self._name, self._start, dict(self._details))
