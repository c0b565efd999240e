"""The few names of `tf.__internal__` that have no public counterpart."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework.conversion import get_static_value
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.graph import func_graph


class TensorMarker:
    """A base for classes of other libraries whose instances convert to tensors."""

    __slots__ = ()
    is_tensor_like = True


class FuncGraph(func_graph.FuncGraph):
    """An empty function's graph, in which ops can be tried out for their shapes."""

    def __init__(self, name: str) -> None:
        super().__init__(_core.Tracer(name))


def smart_constant_value(pred: Any) -> bool | None:
    """The truth of a bool, 0, 1 or tensor, or None if only running the graph will tell."""
    if isinstance(pred, Tensor):
        known = get_static_value(pred)
        return None if known is None else bool(known)
    if pred not in (0, 1):
        raise TypeError(f"`pred` must be a tensor, a bool, 0 or 1, but is {pred!r}.")
    return bool(pred)


def smart_cond(
    pred: Any,
    true_fn: Callable[[], Any] | None = None,
    false_fn: Callable[[], Any] | None = None,
    name: str | None = None,
) -> Any:
    """As `tf.cond`, but traces only one branch if `pred` is already known."""
    from tensorflow.python.control_flow.conditionals import cond

    if not callable(true_fn) or not callable(false_fn):
        raise TypeError("smart_cond: true_fn and false_fn must be callable.")
    known = smart_constant_value(pred)
    if known is None:
        return cond(pred, true_fn, false_fn, name)
    return true_fn() if known else false_fn()
