"""Async execution: eager ops are queued, and their tensors become ready later."""

from __future__ import annotations

import atexit
import contextlib
import functools
import os
from collections.abc import Iterator

from tensorflow.python.bindings import _core


def _drain() -> None:
    if (executor := _core.thread_executor()) is not None:
        executor.drain()


@functools.cache
def _prepare_process() -> None:
    # A queued op may need the interpreter, which it cannot have during a fork or after the exit.
    os.register_at_fork(before=_drain)
    atexit.register(_core.stop_async_workers)


def get_synchronous_execution() -> bool:
    """Whether each eager op of this thread ends before its call does."""
    return _core.thread_executor() is None


def set_synchronous_execution(enable: bool | None) -> None:
    """With False, this thread's eager ops are queued, and reading a result waits for it.

    A queued op's error is raised by its outputs and by all later ops, until `async_clear_error`.
    Going back to True, or None, waits for the queue and raises its error.
    """
    if enable is None or enable:
        try:
            async_wait()
        finally:
            _core.set_thread_executor(None)
    elif get_synchronous_execution():
        _prepare_process()
        _core.set_thread_executor(_core.AsyncExecutor())


def async_wait() -> None:
    """Waits for this thread's queued ops. If one has failed, it raises the error and clears it."""
    if (executor := _core.thread_executor()) is None:
        return
    try:
        executor.wait()
    except Exception:
        executor.clear_error()
        raise


def async_clear_error() -> None:
    """Lets this thread run ops again after a queued one has failed. Failed tensors stay so."""
    if (executor := _core.thread_executor()) is not None:
        executor.clear_error()


@contextlib.contextmanager
def async_scope() -> Iterator[None]:
    """Returns a block whose eager ops are queued. Its end waits for them and raises their error."""
    outer = _core.thread_executor()
    set_synchronous_execution(False)
    try:
        yield
        async_wait()
    finally:
        try:
            _drain()
        finally:
            _core.set_thread_executor(outer)


def sync_devices() -> None:
    """Waits until every device has finished the work that was queued on it."""
    async_wait()
    _core.wait_for_gpus()
