"""How many threads the runtime uses. Zero means as many as there are usable cores."""

from __future__ import annotations

import operator

from tensorflow.python.bindings import _core

_requested = {"intra_op": 0, "inter_op": 0}


def get_intra_op_parallelism_threads() -> int:
    """Returns the number of threads that share one op, as it was set."""
    return _requested["intra_op"]


def set_intra_op_parallelism_threads(num_threads: int) -> None:
    """Sets the number of threads that share one op. It may be changed at any time."""
    if not 0 <= operator.index(num_threads) <= 1024:
        raise ValueError(f"The number of threads must be from 0 to 1024, but is {num_threads}.")
    _core.set_num_threads(num_threads)
    _requested["intra_op"] = num_threads


def get_inter_op_parallelism_threads() -> int:
    """Returns the limit on independent ops that run at once, as it was set."""
    return _requested["inter_op"]


def set_inter_op_parallelism_threads(num_threads: int) -> None:
    """Limits how many independent ops run at once. Any limit is met: they run one at a time."""
    _requested["inter_op"] = operator.index(num_threads)
