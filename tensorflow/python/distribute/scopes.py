"""Under which strategy a thread runs, and whether as one of its replicas."""

from __future__ import annotations

import contextlib
import functools
import itertools
import threading
import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from tensorflow.python.bindings import _core

if TYPE_CHECKING:
    from tensorflow.python.distribute.replicas import ReplicaContext
    from tensorflow.python.distribute.strategy import Strategy


class Mode(NamedTuple):
    """A thread's place in a strategy."""

    strategy: Strategy
    # None in the cross-replica context.
    replica: ReplicaContext | None
    # The copy that distributed variables stand for, in a replica or in `extended.update`.
    copy: int | None = None


class _Thread(threading.local):
    mode: Mode | None = None
    # The scope that `experimental_set_strategy` has left open.
    lasting_scope: contextlib.ExitStack | None = None


_thread = _Thread()

# What a function does depends on the mode, so `tf.function` keeps traces by a number for each.
_call_contexts = itertools.count(1)
_EXPORTING = -1

# The living strategies that have made variables of several copies.
with_variables: weakref.WeakSet[Any] = weakref.WeakSet()


@functools.cache
def _default_mode() -> Mode:
    from tensorflow.python.distribute.default_strategy import DefaultStrategy
    from tensorflow.python.distribute.replicas import ReplicaContext

    strategy = DefaultStrategy()
    return Mode(strategy, ReplicaContext(strategy, 0))


def current_mode() -> Mode:
    """Returns the thread's place."""
    return _thread.mode or _default_mode()


@contextlib.contextmanager
def _entered(mode: Mode, call_context: int) -> Iterator[None]:
    outer = _thread.mode, _core.call_context()
    _thread.mode = mode
    _core.set_call_context(call_context)
    try:
        yield
    finally:
        _thread.mode = outer[0]
        _core.set_call_context(outer[1])


def running_as(
    strategy: Strategy, replica: ReplicaContext | None, copy: int | None = None
) -> contextlib.AbstractContextManager[None]:
    """Within the block, the thread is this replica of `strategy` or, with None, above them all."""
    mode = Mode(strategy, replica, copy)
    if strategy is _default_mode().strategy or is_exporting():
        return _entered(mode, _core.call_context())
    known = strategy.extended._call_contexts
    return _entered(mode, known.setdefault((replica is None, copy), next(_call_contexts)))


def exporting() -> contextlib.AbstractContextManager[None]:
    """Within the block, functions are traced for a saved model, which has no strategy."""
    return _entered(_default_mode(), _EXPORTING) if with_variables else contextlib.nullcontext()


def is_exporting() -> bool:
    """Whether a distributed variable stands for its first copy alone in a trace."""
    return bool(_core.call_context() == _EXPORTING)


def get_strategy() -> Strategy:
    """Returns the strategy in whose scope the thread is, or else the default one."""
    return (_thread.mode or _default_mode()).strategy


def get_replica_context() -> ReplicaContext | None:
    """Returns the current replica, or None in a cross-replica context."""
    return (_thread.mode or _default_mode()).replica


def has_strategy() -> bool:
    """Whether the current strategy is another than the default one."""
    return get_strategy() is not _default_mode().strategy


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
