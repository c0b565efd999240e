"""How optimizers leave their replica to update variables."""

from __future__ import annotations

from typing import Any

from tensorflow.python.distribute import scopes
from tensorflow.python.distribute.extended import Function


def strategy_supports_no_merge_call() -> bool:
    """Whether each replica may update variables by itself."""
    return not scopes.has_strategy() or not scopes.get_strategy().extended._use_merge_call()


def maybe_merge_call(fn: Function, strategy: Any, *args: Any, **kwargs: Any) -> Any:
    """Calls `fn(strategy, *args, **kwargs)`, through `merge_call` if the strategy needs that."""
    replica = scopes.get_replica_context()
    if replica is None or strategy_supports_no_merge_call():
        return fn(strategy, *args, **kwargs)
    return replica.merge_call(fn, args, kwargs)
