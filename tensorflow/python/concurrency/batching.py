"""Serving calls from several threads with one call on their joined arguments."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

from tensorflow.python.framework import context, errors, raw
from tensorflow.python.framework.per_process import per_process
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.function.function import function
from tensorflow.python.ops.join_ops import concat
from tensorflow.python.structure import nest


def _refuse(message: str) -> Exception:
    return errors.InvalidArgumentError(None, None, message)


class _Batch:
    def __init__(self) -> None:
        self.calls: list[Sequence[Tensor]] = []
        self.rows = 0
        self.is_closed = threading.Event()
        self.result: Future[Any] = Future()


class _Batcher:
    """The first call of a batch waits for the others, and then computes for all of them."""

    def __init__(
        self, fn: Callable[..., Any], sizes: list[int], limits: tuple[int, int, int], wait: float
    ) -> None:
        self._fn, self._sizes, self._wait = fn, sizes, wait
        threads, self._most_rows, self._most_waiting = limits
        self._workers = threading.Semaphore(threads)
        self._lock = threading.Lock()
        self._open: _Batch | None = None
        self._waiting = 0

    def call(self, args: Sequence[Tensor]) -> Any:
        if not args or not all(isinstance(arg, Tensor) for arg in args):
            raise ValueError(f"A batched function takes one or more tensors, but got {args!r}.")
        if not context.executing_eagerly():
            return nest.map_structure(raw.StopGradient, self._fn(*args))
        rows = args[0].shape[0] if args[0].ndim else 0
        if any(arg.shape[:1] != [rows] for arg in args) or not 0 < rows <= self._most_rows:
            raise _refuse(f"The arguments must all have the same 1 to {self._most_rows} rows.")
        batch, start = self._join(args, rows)
        if start == 0:
            self._lead(batch)
        return nest.map_structure(lambda x: x[start : start + rows], batch.result.result())

    def _join(self, args: Sequence[Tensor], rows: int) -> tuple[_Batch, int]:
        with self._lock:
            if self._open and self._open.rows + rows > self._most_rows:
                self._close(self._open)
            if self._open is None:
                if self._waiting >= self._most_waiting:
                    raise errors.UnavailableError(None, None, "The queue of batches is full.")
                self._open, self._waiting = _Batch(), self._waiting + 1
            batch, start = self._open, self._open.rows
            batch.calls.append(args)
            batch.rows += rows
            if batch.rows == self._most_rows:
                self._close(batch)
            return batch, start

    def _close(self, batch: _Batch) -> None:
        batch.is_closed.set()
        if self._open is batch:
            self._open = None

    def _lead(self, batch: _Batch) -> None:
        batch.is_closed.wait(self._wait)
        with self._workers:
            with self._lock:
                self._close(batch)
                self._waiting -= 1
            try:
                joined = [concat(parts, 0) for parts in zip(*batch.calls, strict=True)]
                step = self._sizes[-1] if self._sizes else batch.rows
                pieces = [
                    self._run([x[start : start + step] for x in joined])
                    for start in range(0, batch.rows, step)
                ]
                batch.result.set_result(nest.map_structure(lambda *x: concat(x, 0), *pieces))
            except BaseException as error:
                batch.result.set_exception(error)

    def _run(self, args: list[Tensor]) -> Any:
        rows = len(args[0])
        size = next((size for size in self._sizes if size >= rows), rows)
        # Copies of the first row pad to an allowed size.
        picks = [*range(rows), *[0] * (size - rows)]
        result = self._fn(*(raw.GatherV2(raw.StopGradient(x), picks, 0) for x in args))
        if any(x.shape[:1] != [size] for x in nest.flatten(result)):
            raise errors.FailedPreconditionError(None, None, f"Each result must have {size} rows.")
        return nest.map_structure(lambda x: raw.StopGradient(x)[:rows], result)


def nondifferentiable_batch_function(
    num_batch_threads: int,
    max_batch_size: int,
    batch_timeout_micros: int,
    allowed_batch_sizes: Sequence[int] | None = None,
    max_enqueued_batches: int = 10,
    autograph: bool = True,
    enable_large_batch_splitting: bool = True,
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Returns a decorator that joins simultaneous eager calls along the first axis.

    A batch runs once it has `max_batch_size` rows or the timeout has passed, padded to one of the
    `allowed_batch_sizes` if there are any. Inside a graph, each call is a batch of its own.
    """
    sizes = list(allowed_batch_sizes or ())
    limits = num_batch_threads, max_batch_size, max_enqueued_batches
    if min(*limits, *sizes) < 1 or sizes != sorted(set(sizes)):
        raise _refuse("The limits must be positive, and allowed_batch_sizes must rise.")
    if sizes and sizes[-1] != max_batch_size and not enable_large_batch_splitting:
        raise _refuse("Without splitting, the last allowed batch size must be max_batch_size.")

    def decorate(fn: Callable[..., Any]) -> Callable[..., Any]:
        traced = function(fn, autograph=autograph, reduce_retracing=not sizes)
        batcher = per_process(lambda: _Batcher(traced, sizes, limits, batch_timeout_micros / 1e6))
        return functools.wraps(fn)(lambda *args: batcher().call(args))

    return decorate
