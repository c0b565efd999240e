"""Summary writers."""

from __future__ import annotations

import contextlib
import os
import weakref
from collections.abc import Iterator
from typing import Any

from tensorflow.python.framework import errors, raw
from tensorflow.python.framework.context import executing_eagerly
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.trace_state import init_scope
from tensorflow.python.summary import state
from tensorflow.python.trackable.resource import TrackableResource


class SummaryWriter:
    """Where summaries go. Make one with `create_file_writer` or `create_noop_writer`."""

    def set_as_default(self, step: Any = None) -> None:
        """Sends this thread's summaries here from now on, by default at `step` if it is given."""
        state.current.writer = self
        if step is not None:
            state.set_step(step)

    def as_default(self, step: Any = None) -> contextlib.AbstractContextManager[Any]:
        """Like `set_as_default`, for a `with` block, at whose end the writer is flushed."""
        return _default_block(self, step)

    def init(self) -> Any:
        """Opens the writer. Only graphs need to: they run the op that this returns."""
        raise NotImplementedError(f"{type(self).__name__} must define init.")

    def flush(self) -> Any:
        """Writes the summaries that are queued."""
        raise NotImplementedError(f"{type(self).__name__} must define flush.")

    def close(self) -> Any:
        """Flushes the writer and closes its file."""
        raise NotImplementedError(f"{type(self).__name__} must define close.")


@contextlib.contextmanager
def _default_block(writer: SummaryWriter, step: Any) -> Iterator[SummaryWriter]:
    with state.changed(writer=writer, **({} if step is None else {"step": step})):
        try:
            yield writer
        finally:
            writer.flush()


class NoopSummaryWriter(SummaryWriter):
    """A writer that changes nothing, not even which writer is the default."""

    def set_as_default(self, step: Any = None) -> None:
        """Does nothing."""

    def as_default(self, step: Any = None) -> contextlib.AbstractContextManager[Any]:
        """Returns a block that does nothing."""
        return contextlib.nullcontext()

    def init(self) -> None:
        """Does nothing."""

    flush = close = init


def _flush_if_open(handle: Tensor) -> None:
    with contextlib.suppress(errors.OpError), init_scope():
        if executing_eagerly():
            raw.FlushSummaryWriter(handle)


class FileSummaryWriter(SummaryWriter):
    """Writes to an event file, which stays open as long as this object or a function uses it."""

    def __init__(self, name: str | None, *settings: Any) -> None:
        self._name, self._settings = name, settings
        self._shared_name = f"summary_writer_{os.urandom(16).hex()}"
        self._is_closed = False
        with init_scope():
            self._resource = self._create_resource()
            self._init_op = self._initialize()
            if executing_eagerly():
                # This runs at exit too, when objects need not be destroyed.
                weakref.finalize(self, _flush_if_open, self._resource)

    def _create_resource(self) -> Tensor:
        return raw.SummaryWriter("" if executing_eagerly() else self._shared_name, name=self._name)

    def _initialize(self) -> Any:
        return raw.CreateSummaryFileWriter(self._resource, *self._settings)

    def _require_open(self) -> None:
        if self._is_closed:
            raise RuntimeError(f"SummaryWriter {self!r} is already closed")

    def set_as_default(self, step: Any = None) -> None:
        """Sends this thread's summaries here from now on, by default at `step` if it is given."""
        self._require_open()
        super().set_as_default(step)

    def as_default(self, step: Any = None) -> contextlib.AbstractContextManager[Any]:
        """Like `set_as_default`, for a `with` block, at whose end the writer is flushed."""
        self._require_open()
        return super().as_default(step)

    def init(self) -> Any:
        """Returns the op that opens the file in a graph. In eager mode it is open already."""
        self._require_open()
        return self._init_op

    def flush(self) -> Any:
        """Writes the summaries that are queued."""
        return None if self._is_closed else raw.FlushSummaryWriter(self._resource)

    def close(self) -> Any:
        """Flushes the writer and closes its file."""
        self._is_closed = executing_eagerly()
        return raw.CloseSummaryWriter(self._resource)


class TrackableFileSummaryWriter(FileSummaryWriter, TrackableResource):
    """A file writer that a saved model makes again when it is loaded."""

    @property
    def _resource_handle(self) -> Tensor:
        return self._resource

    @_resource_handle.setter
    def _resource_handle(self, handle: Tensor) -> None:
        self._resource = handle


def create_file_writer(
    logdir: Any,
    max_queue: int | None = None,
    flush_millis: int | None = None,
    filename_suffix: str | None = None,
    name: str | None = None,
    experimental_trackable: bool = False,
    experimental_mesh: Any = None,
) -> SummaryWriter:
    """Returns a writer to a new event file in the folder `logdir`, which is made if need be.

    It queues up to `max_queue` summaries (10), but flushes with the first one that comes after
    `flush_millis` (two minutes). With `experimental_trackable`, a saved model can hold it.
    """
    if logdir is None:
        raise ValueError("Argument `logdir` cannot be None")
    if experimental_mesh is not None:
        raise NotImplementedError("experimental_mesh is not supported, since DTensor is not.")
    kind = TrackableFileSummaryWriter if experimental_trackable else FileSummaryWriter
    return kind(
        name,
        os.fspath(logdir) if isinstance(logdir, os.PathLike) else logdir,
        10 if max_queue is None else max_queue,
        120_000 if flush_millis is None else flush_millis,
        ".v2" if filename_suffix is None else filename_suffix,
    )


def create_noop_writer() -> SummaryWriter:
    """Returns a writer that does nothing, for code that needs one anyway."""
    return NoopSummaryWriter()


def flush(writer: SummaryWriter | None = None, name: str | None = None) -> Any:
    """Writes the queued summaries of `writer`, or of the default writer if there is one."""
    if writer is None:
        writer = state.current.writer
    elif not isinstance(writer, SummaryWriter):
        raise ValueError(f"Invalid argument to flush(): {writer!r}")
    return None if writer is None else writer.flush()
