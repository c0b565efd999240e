"""`tf.train.Coordinator`."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any

from tensorflow.python.framework import errors


class Coordinator:
    """Lets threads stop each other, and passes the first one's exception to whoever joins them.

    Exceptions of `clean_stop_exception_types`, by default `OutOfRangeError`, only stop them.
    """

    def __init__(self, clean_stop_exception_types: Iterable[type] | None = None) -> None:
        clean = clean_stop_exception_types
        self._clean_types = (errors.OutOfRangeError,) if clean is None else tuple(clean)
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self._exception: BaseException | None = None
        self._threads: set[threading.Thread] = set()
        self._joined = False

    def request_stop(self, ex: Any = None) -> None:
        """Asks the threads to stop. `ex` is an exception or what `sys.exc_info()` gave."""
        if isinstance(ex, tuple):
            ex = ex[1] if len(ex) == 3 else ValueError(f"`ex` is not from sys.exc_info(): {ex}.")
        if isinstance(ex, self._clean_types):
            ex = None
        with self._lock:
            if self._joined and ex is not None:
                raise ex  # Nobody else is left to hear of it.
            if not self._stop.is_set():
                self._exception = ex
                self._stop.set()

    def clear_stop(self) -> None:
        """Forgets a request to stop."""
        with self._lock:
            self._joined, self._exception = False, None
            self._stop.clear()

    def should_stop(self) -> bool:
        """Whether a stop has been requested."""
        return self._stop.is_set()

    @contextlib.contextmanager
    def stop_on_exception(self) -> Iterator[None]:
        """Turns an exception in the block into a request to stop."""
        try:
            yield
        except BaseException as exception:
            self.request_stop(exception)

    def wait_for_stop(self, timeout: float | None = None) -> bool:
        """Waits for a request to stop, and returns whether there was one."""
        return self._stop.wait(timeout)

    def register_thread(self, thread: threading.Thread) -> None:
        """Adds a thread for `join` to wait for."""
        with self._lock:
            self._threads.add(thread)

    def join(
        self,
        threads: Iterable[threading.Thread] | None = None,
        stop_grace_period_secs: float = 120,
        ignore_live_threads: bool = False,
    ) -> None:
        """Waits for the threads, and raises the exception that stopped them, if one did.

        Threads that outlast a request to stop by the grace period give a `RuntimeError`.
        """
        with self._lock:
            awaited = self._threads.union(threads or ())
        for thread in awaited:
            while thread.is_alive() and not self.should_stop():
                thread.join(0.05)
        deadline = time.monotonic() + stop_grace_period_secs
        for thread in awaited:
            if thread.is_alive():
                thread.join(max(0, deadline - time.monotonic()))
        with self._lock:
            self._joined, self._threads = True, set()
        self.raise_requested_exception()
        late = sorted(thread.name for thread in awaited if thread.is_alive())
        if late and not ignore_live_threads:
            raise RuntimeError(f"Coordinator stopped with threads still running: {' '.join(late)}")

    @property
    def joined(self) -> bool:
        """Whether `join` has finished waiting."""
        return self._joined

    def raise_requested_exception(self) -> None:
        """Raises the exception that `request_stop` was given, if there was one."""
        if (exception := self._exception) is not None:
            raise exception
