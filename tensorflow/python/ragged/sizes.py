"""Sizes and positions as tensors, and checks of them."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import context, dtypes, errors, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor


def check(condition: Any, message: str) -> None:
    """Raises `InvalidArgumentError` unless all of `condition` holds, now or when the graph runs."""
    holds = raw.All(raw.Reshape(condition, [-1]), 0)
    if not context.executing_eagerly():
        if not get_static_value(holds):
            raw.Assert(holds, [message])
    elif not holds:
        raise errors.InvalidArgumentError(None, None, message)


def static_int(scalar: Any) -> int | None:
    """The value of an integer scalar, if it is known without running a graph."""
    value = get_static_value(scalar)
    return None if value is None else int(value)


def leading_size(tensor: Tensor, dtype: Any = dtypes.int64, axis: int = 0) -> Any:
    """The size of one axis, which is a constant where that is possible."""
    size = tensor.shape[axis]
    return raw.Shape(tensor, dtype)[axis] if size is None else convert_to_tensor(size, dtype)


def count_to(limit: Tensor) -> Tensor:
    """The numbers from 0 up to `limit`, without it."""
    return raw.Range(0, limit, 1)
