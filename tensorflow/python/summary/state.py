"""Where this thread's summaries go, at which step, and whether they are recorded at all."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

from tensorflow.python.distribute.scopes import get_replica_context
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor


class _State(threading.local):
    writer: Any = None
    step: Any = None
    # A bool, a tensor, or a function that returns one.
    condition: Any = True


current = _State()


@contextlib.contextmanager
def changed(**values: Any) -> Iterator[None]:
    """Within the block, these parts of the state have these values."""
    previous = {name: getattr(current, name) for name in values}
    vars(current).update(values)
    try:
        yield
    finally:
        vars(current).update(previous)


def get_step() -> Any:
    """Returns the step that this thread's summaries get if they name none."""
    return current.step


def set_step(step: Any) -> None:
    """Sets the default step. Inside `tf.function`, only a variable can change between calls."""
    current.step = step


def record_if(condition: Any) -> contextlib.AbstractContextManager[None]:
    """Returns a block whose summaries are written only if `condition` holds.

    That is a bool, a tensor, or a function that returns one and is called for each summary.
    """
    return changed(condition=condition)


def recording_condition() -> Any:
    """Whether to write a summary now, as a bool or a tensor. Only the first replica does."""
    replica = get_replica_context()
    if replica is not None and replica._replica_id != 0:
        return False
    if current.writer is None or current.condition is None:
        return current.writer is not None
    return current.condition() if callable(current.condition) else current.condition


def should_record_summaries() -> Tensor:
    """Returns whether there is a default writer and the condition of `record_if` holds."""
    return convert_to_tensor(recording_condition(), dtypes.bool)
