"""Runs a function as several replicas, which can stop midway to meet.

Each replica has a thread, only to keep its stack. They take turns in a fixed order, so that they
can share a trace and need no locks.
"""

from __future__ import annotations

import contextlib
import contextvars
import threading
from collections.abc import Callable, Sequence
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.summary import state as summaries

# Takes what each replica brings to a meeting, and returns what each takes away.
Merge = Callable[[Sequence[Any]], Sequence[Any]]


class _Abandoned(BaseException):
    """Unwinds a replica after another has failed."""


class _ReplicaThread(threading.Thread):
    """It starts with the state that the calling thread has."""

    def __init__(self, body: Callable[[], Any]) -> None:
        super().__init__(daemon=True)
        self._body, self._inherited = body, contextvars.copy_context()
        self.tracer, self._name_scope = _core.current_tracer(), _core.name_scope()
        self._summaries = dict(vars(summaries.current))
        self._may_run, self._has_stopped = threading.Semaphore(0), threading.Semaphore(0)
        self._is_abandoned = False
        self._error: BaseException | None = None
        # Set while it waits at a meeting.
        self.merge: Merge | None = None
        # What it brings to a meeting, then what it takes away, and in the end its result.
        self.value: Any = None

    def run(self) -> None:
        vars(summaries.current).update(self._summaries)
        try:
            with _core.TraceScope(self.tracer):
                _core.set_name_scope(self._name_scope)
                self._wait_for_turn()
                self.value = self._inherited.run(self._body)
        except BaseException as error:
            self._error = error
        finally:
            self._has_stopped.release()

    def _wait_for_turn(self) -> None:
        if not self._is_abandoned:
            self._may_run.acquire()
        if self._is_abandoned:
            raise _Abandoned

    def meet(self, merge: Merge, value: Any) -> Any:
        self.merge, self.value = merge, value
        self._has_stopped.release()
        self._wait_for_turn()
        return self.value

    def take_turn(self) -> None:
        self.merge = None
        self._may_run.release()
        self._has_stopped.acquire()
        if self._error is not None:
            raise self._error

    def finish(self) -> None:
        self._is_abandoned = True
        self._may_run.release()
        self.join()


def run(bodies: Sequence[Callable[[], Any]]) -> list[Any]:
    """Returns the result of each replica's function. Their meetings run on this thread."""
    with contextlib.ExitStack() as stack:
        threads = list(map(_ReplicaThread, bodies))
        for thread in threads:
            thread.start()
            stack.callback(thread.finish)
        while True:
            for thread in threads:
                thread.take_turn()
            values, merge = [thread.value for thread in threads], threads[0].merge
            if len({getattr(thread.merge, "__code__", None) for thread in threads}) > 1:
                raise RuntimeError(
                    "The replicas did not make the same calls of merge_call, all_reduce and "
                    "all_gather, and the same writes to aggregated variables, in the same order."
                )
            if merge is None:
                return values
            for thread, value in zip(threads, merge(values), strict=True):
                thread.value = value


def meet(merge: Merge, value: Any) -> Any:
    """Waits for the other replicas, and returns this one's item of `merge(all their values)`."""
    thread = threading.current_thread()
    if not isinstance(thread, _ReplicaThread) or _core.current_tracer() is not thread.tracer:
        raise RuntimeError(
            "`merge_call` called while defining a new graph or a tf.function. Replicas meet to "
            "reduce values, apply gradients and write aggregated variables, and cannot do so in a "
            "branch, a loop or a tf.function inside `strategy.run`. Put that around the `run`."
        )
    return thread.meet(merge, value)
