"""What runs inside a worker: builds a row's work for one framework, and times it."""

from __future__ import annotations

import functools
import gc
import importlib
import itertools
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from .processes import memory_field
from .row import Mode, Steady, Work
from .rows import ROWS

_SAMPLE_SECONDS = 0.1
# Calls shorter than this are queued together, and only the last is waited for.
_SHORT_CALL_SECONDS = 200e-6
# Calls longer than this gain nothing from a warm start.
_LONG_CALL_SECONDS = 0.3


def _steady(name: str) -> Steady:
    row = ROWS[name]
    assert isinstance(row, Steady)
    return row


def _memory(field: str) -> int:
    return memory_field(Path("/proc/self/status").read_text(), field)


class Timer:
    """Answers the driver's requests for one framework."""

    def __init__(self, framework: str) -> None:
        self._framework = framework
        self._module = importlib.import_module(framework)
        if framework == "torch":
            # The others do so by default.
            self._module.set_flush_denormal(True)
        # By contender: the row's name, its work, and the seconds of a call when last timed.
        self._prepared: dict[str, tuple[str, Work, float]] = {}

    def _compiler(self, row: Steady, compiled: bool) -> Callable[[Any], Any]:
        module = self._module
        if self._framework == "tensorflow" and (compiled or not row.eager):
            return functools.partial(module.function, jit_compile=compiled or None)
        if not compiled:
            return lambda function: function
        if self._framework == "torch":
            return functools.partial(module.compile, dynamic=False)
        return module.jit

    def _build(self, name: str, contender: str) -> Work:
        row = _steady(name)
        who = next(who for who in row.contenders if who.name == contender)
        mode = Mode(self._compiler(row, who.compiled), who.compiled)
        return row.code[who.implementation](self._module, mode, *row.inputs())

    def _run(self, work: Work, count: int) -> Any:
        """Makes `count` calls, and returns the last one's result once it has been computed."""
        function, *rest = work
        arguments = tuple(rest)
        for _ in itertools.repeat(None, count - 1):
            function(*arguments)
        result = function(*arguments)
        return result.block_until_ready() if self._framework == "jax" else result

    def _to_numpy(self, result: Any) -> Any:
        return np.array(result.detach().numpy() if self._framework == "torch" else result)

    def _time(self, work: Work, estimate: float, duration: float) -> float:
        """Returns the seconds per call over about `duration` seconds."""
        count = max(1, round(duration / estimate))
        batches, size = (1, count) if estimate < _SHORT_CALL_SECONDS else (count, 1)
        start = time.perf_counter()
        for _ in range(batches):
            self._run(work, size)
        return (time.perf_counter() - start) / count

    def prepare(self, name: str, contender: str) -> Any:
        """Builds and warms a row's work, and returns the result to compare."""
        work = self._build(name, contender)
        result = self._to_numpy(self._run(work, _steady(name).calls_before_comparing))
        estimate = self._time(work, 1.0, 0.0)
        if estimate < _SAMPLE_SECONDS:
            estimate = self._time(work, estimate, _SAMPLE_SECONDS)
        self._prepared[contender] = name, work, estimate
        return result

    def sample(self, name: str, contender: str) -> float:
        """Returns the seconds per step of a row's work."""
        # This worker is new if the framework's other mode crashed the one before.
        if contender not in self._prepared or self._prepared[contender][0] != name:
            self.prepare(name, contender)
        _, work, estimate = self._prepared[contender]
        # The process has been stopped, so its threads are asleep and its caches cold.
        if estimate < _LONG_CALL_SECONDS:
            self._time(work, estimate, _SAMPLE_SECONDS / 4)
        seconds = self._time(work, estimate, _SAMPLE_SECONDS)
        self._prepared[contender] = name, work, seconds
        return seconds / _steady(name).steps

    def export(self, name: str, contender: str) -> Any:
        """Runs the contender's part of a row's `exports`."""
        exports = {who.name: export for who, export in _steady(name).exports.items()}
        return exports[contender](self._module)

    def peak_memory(self, name: str, contender: str) -> int:
        """Returns what a row's inputs, its model and its first calls add to a new process."""
        importlib.import_module(_steady(name).imports.get(self._framework, self._framework))
        before = _memory("VmRSS")
        work = self._build(name, contender)
        for _ in range(max(2, _steady(name).calls_before_comparing)):
            self._run(work, 1)
        return _memory("VmHWM") - before

    def first_call(self, name: str, contender: str) -> tuple[float, Any]:
        """Builds a row's work anew, and returns the seconds and the result of its first call."""
        work = self._build(name, contender)
        gc.collect()
        start = time.perf_counter()
        result = self._run(work, 1)
        return time.perf_counter() - start, self._to_numpy(result)


def serve(framework: str, descriptor: int) -> None:
    """Answers each `(method, *arguments)` with `(error, value)`, until the driver hangs up."""
    connection = Connection(descriptor)
    timer = None
    while True:
        try:
            method, *arguments = connection.recv()
        except EOFError:
            return
        try:
            timer = timer or Timer(framework)
            connection.send((None, getattr(timer, method)(*arguments)))
        except Exception as error:
            traceback.print_exc()
            connection.send((f"{type(error).__name__}: {error}", None))
