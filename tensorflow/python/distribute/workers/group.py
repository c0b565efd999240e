"""Collectives over bytes and arrays, which check that all workers make the same one.

Each starts with an exchange of headers of one size, since MPI's behaviour is undefined if sizes
differ. A small payload travels in the header. All are non-blocking, so that waiting can time out.
"""

from __future__ import annotations

import collections
import os
import struct
import threading
import time
import zlib
from collections.abc import Callable, Generator
from typing import Any, NoReturn

import numpy as np

from tensorflow.python.distribute.workers import cores
from tensorflow.python.framework import errors

_INLINE_BYTES = 384
# A checksum of the whole label, the payload's size, the start of the label, a small payload, and
# the place where the worker computes.
_HEADER = struct.Struct(f"<IQ108s{_INLINE_BYTES}sIi")
_LEAVING = "the end of the program"
# A worker that waits for others spins for this long before it sleeps between polls.
_SPIN_SECONDS = 0.01
_PAUSE_SECONDS = 2e-4

# Yields each MPI request that it must wait for.
Steps = Generator[Any, None, Any]


class Collective:
    """One that has been started."""

    def __init__(self, label: str, steps: Steps) -> None:
        self.label, self.steps = label, steps
        self.request: Any = None
        # More than one means that all workers have arrived.
        self.requests_made = 0
        self.is_done = False
        self.result: Any = None
        self.error: errors.OpError | None = None


class Group:
    """The workers of a job. Their collectives run one at a time, in the order of starting.

    `is_intact` says whether the launcher still runs the job.
    """

    def __init__(self, mpi: Any, communicator: Any, is_intact: Callable[[], bool]) -> None:
        self._mpi, self._communicator, self._is_intact = mpi, communicator, is_intact
        self.rank, self.size = communicator.Get_rank(), communicator.Get_size()
        self._queue: collections.deque[Collective] = collections.deque()
        self._lock = threading.Lock()
        # Tells the background thread of work that nobody is waiting for yet.
        self._unattended = threading.Event()
        self._thread: threading.Thread | None = None
        # Where this worker last started a collective, and where all did if that is news.
        self._place = cores.current_place()
        self._places: list[cores.Place] = []
        # After this, MPI may still hold requests, so nothing more can be done.
        self.failure: errors.OpError | None = None

    def exchange(self, label: str, payload: Any) -> Collective:
        """Starts to collect every worker's bytes. The result is a list of them."""
        return self._start(label, self._exchange(label, payload))

    def sum(self, label: str, vector: np.ndarray) -> Collective:
        """Starts to add up the workers' vectors, in place."""
        return self._start(label, self._sum(label, vector))

    def leave(self) -> None:
        """Waits until all have ended their program. Any collective of theirs fails meanwhile."""
        while not self.wait(self._start(_LEAVING, self._leave()), None):
            pass

    def _start(self, label: str, steps: Steps) -> Collective:
        collective = Collective(label, steps)
        self._place = cores.current_place()
        self._queue.append(collective)
        return collective

    def _headers(self, label: str, payload: Any) -> Steps:
        text = label.encode()
        inline = bytes(payload) if len(payload) <= _INLINE_BYTES else b""
        own = _HEADER.pack(zlib.crc32(text), len(payload), text, inline, *self._place)
        received = bytearray(_HEADER.size * self.size)
        yield self._communicator.Iallgather(own, received)
        headers = list(_HEADER.iter_unpack(received))
        self._places = [header[-2:] for header in headers]
        return [header[:-2] for header in headers]

    def _leave(self) -> Steps:
        headers = yield from self._headers(_LEAVING, b"")
        return len({header[0] for header in headers}) == 1

    def _exchange(self, label: str, payload: Any) -> Steps:
        checksums, sizes, labels, inlined = zip(*(yield from self._headers(label, payload)))
        if len(set(checksums)) > 1:
            _report_mismatch([text.rstrip(b"\0").decode(errors="replace") for text in labels])
        if max(sizes) <= _INLINE_BYTES:
            return [data[:size] for data, size in zip(inlined, sizes)]
        received = np.empty(sum(sizes), np.uint8)
        yield self._communicator.Iallgatherv(
            [payload, self._mpi.BYTE], [received, list(sizes), self._mpi.BYTE]
        )
        return np.split(received, np.cumsum(sizes[:-1]))

    def _sum(self, label: str, vector: np.ndarray) -> Steps:
        if vector.nbytes <= _INLINE_BYTES:
            parts = yield from self._exchange(label, vector.tobytes())
            rows = np.frombuffer(b"".join(parts), vector.dtype).reshape(self.size, vector.size)
            with np.errstate(all="ignore"):
                rows.sum(0, vector.dtype, vector)
        else:
            yield from self._exchange(label, b"")
            yield self._communicator.Iallreduce(self._mpi.IN_PLACE, vector)

    def _advance(self) -> None:
        """Takes every step that needs no waiting."""
        with self._lock:
            while self._queue and self.failure is None:
                first = self._queue[0]
                try:
                    if first.request is not None and not first.request.Test():
                        return
                    first.request = next(first.steps)
                    first.requests_made += 1
                    continue
                except StopIteration as end:
                    first.result = end.value
                except errors.OpError as error:
                    first.error = error
                except self._mpi.Exception as error:
                    message = f"MPI failed in {first.label}. A worker may have died. {error}"
                    self.failure = errors.UnavailableError(None, None, message)
                    return
                first.is_done = True
                self._queue.popleft()

    def wait(self, collective: Collective, timeout: float | None) -> Any:
        """Returns the result, or raises an `OpError`."""
        self._unattended.clear()
        start = time.monotonic()
        while True:
            self._advance()
            if places := self._places:
                self._places = []
                cores.spread_out(places, self.rank)
            if collective.is_done:
                break
            if self.failure is not None:
                raise self.failure
            waited = time.monotonic() - start
            if waited > _SPIN_SECONDS:
                self._check(collective, waited, timeout)
            # MPI moves data only while it is polled.
            with self._lock:
                is_moving = not self._queue or self._queue[0].requests_made > 1
            if waited < _SPIN_SECONDS or is_moving:
                os.sched_yield()
            else:
                time.sleep(min(waited / 100, 0.01))
        if collective.error is not None:
            raise collective.error
        return collective.result

    def _check(self, collective: Collective, waited: float, timeout: float | None) -> None:
        where = (
            f"Worker {self.rank} of {self.size} was waiting for the others in {collective.label}"
        )
        if not self._is_intact():
            self.failure = errors.UnavailableError(None, None, f"{where}, but one of them died.")
        elif timeout and waited > timeout:
            message = (
                f"{where}, and gave up after {timeout:g} s. One has died, is stuck or has skipped "
                "this collective. CommunicationOptions(timeout_seconds=...) sets the limit."
            )
            self.failure = errors.DeadlineExceededError(None, None, message)

    def proceed_in_background(self) -> None:
        """Keeps what has been started going, until somebody waits."""
        if self._thread is None:
            self._thread = threading.Thread(target=self._attend, name="collectives", daemon=True)
            self._thread.start()
        with self._lock:
            self._unattended.set()

    def _attend(self) -> None:
        while self._unattended.wait():
            self._advance()
            with self._lock:
                if not self._queue or self.failure is not None:
                    self._unattended.clear()
                    continue
            time.sleep(_PAUSE_SECONDS)


def _report_mismatch(labels: list[str]) -> NoReturn:
    workers: dict[str, list[int]] = {}
    for rank, label in enumerate(labels):
        workers.setdefault(label, []).append(rank)
    places = "; ".join(f"workers {ranks} are at {label}" for label, ranks in workers.items())
    kind = errors.UnavailableError if _LEAVING in workers else errors.InvalidArgumentError
    raise kind(None, None, f"The workers' collectives do not match: {places}.")
