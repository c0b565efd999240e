"""Under which strategy a thread runs, and whether as one of its replicas."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tensorflow.python.distribute.replicas import ReplicaContext
    from tensorflow.python.distribute.strategy import Strategy

    # No replica means the cross-replica context.
    _Mode = tuple[Strategy, ReplicaContext | None]


class _Thread(threading.local):
    mode: _Mode | None = None
    # The scope that `experimental_set_strategy` has left open.
    lasting_scope: contextlib.ExitStack | None = None


_thread = _Thread()


@functools.cache
def _default_mode() -> _Mode:
    from tensorflow.python.distribute.default_strategy import DefaultStrategy
    from tensorflow.python.distribute.replicas import ReplicaContext

    strategy = DefaultStrategy()
    return strategy, ReplicaContext(strategy, 0)


@contextlib.contextmanager
def running_as(strategy: Strategy, replica: ReplicaContext | None) -> Iterator[None]:
    """Within the block, the thread is this replica of `strategy` or, with None, above them all."""
    outer, _thread.mode = _thread.mode, (strategy, replica)
    try:
        yield
    finally:
        _thread.mode = outer


def get_strategy() -> Strategy:
    """Returns the strategy in whose scope the thread is, or else the default one."""
    return (_thread.mode or _default_mode())[0]


def get_replica_context() -> ReplicaContext | None:
    """Returns the current replica, or None in a cross-replica context."""
    return (_thread.mode or _default_mode())[1]


def has_strategy() -> bool:
    """Whether the current strategy is another than the default one."""
    return get_strategy() is not _default_mode()[0]


def in_cross_replica_context() -> bool:
    """Whether the thread is in a strategy's scope, but not in one of its replicas."""
    return get_replica_context() is None


def experimental_set_strategy(strategy: Strategy | None) -> None:
    """Enters the scope of `strategy` until this is called again. None only leaves the last."""
    if _thread.lasting_scope is not None:
        _thread.lasting_scope.close()
        _thread.lasting_scope = None
    if has_strategy():
        raise RuntimeError("experimental_set_strategy cannot be called inside a strategy's scope.")
    if strategy is not None:
        _thread.lasting_scope = contextlib.ExitStack()
        _thread.lasting_scope.enter_context(strategy.scope())
