"""`Variable.count_up_to`, made of other ops."""

from __future__ import annotations

import threading
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.errors import InvalidArgumentError, OutOfRangeError
from tensorflow.python.framework.per_process import per_process
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.graph.dependencies import control_dependencies

_lock = per_process(threading.Lock)


def _traced_step(has_room: Tensor) -> Tensor:
    """A 1, or else an OutOfRangeError as the graph runs, which no assertion op can give."""
    from tensorflow.data import Dataset, experimental

    return experimental.at(Dataset.range(1, 1 + raw.Cast(has_room, DstT=dtypes.int64)), 0)


def count_up_to(variable: Any, limit: int) -> Tensor:
    """Adds one to a counter that is below `limit`, and returns what it was before."""
    if variable.dtype not in (dtypes.int32, dtypes.int64) or variable.shape.rank:
        raise InvalidArgumentError(
            None, None, f"count_up_to: a counter must be an int32 or int64 scalar, not {variable}"
        )
    with _lock():
        before = variable.value()
        has_room = raw.Less(raw.Cast(before, DstT=dtypes.int64), limit)
        if _core.executing_eagerly():
            if not has_room:
                raise OutOfRangeError(None, None, f"count_up_to: Reached limit of {limit}")
            variable.assign_add(1)
            return before
    step = raw.Cast(_traced_step(has_room), DstT=variable.dtype)
    with control_dependencies([variable.assign_add(step, read_value=False)]):
        return raw.Identity(before)
