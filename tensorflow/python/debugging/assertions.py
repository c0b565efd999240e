"""Checks of values. Each raises at once if it can tell, and otherwise adds an Assert op.

`message` goes before the error's text, and `summarize` is how many elements it shows.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorflow.python.framework import errors, raw
from tensorflow.python.framework.conversion import (
    convert_matching,
    convert_to_tensor,
    get_static_value,
)
from tensorflow.python.framework.name_scope import name_scope
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.precision import epsilon_of

_OPS = {
    "==": "Equal",
    "!=": "NotEqual",
    "<": "Less",
    "<=": "LessEqual",
    ">": "Greater",
    ">=": "GreaterEqual",
}


def Assert(
    condition: TensorLike, data: Sequence[Any], summarize: int | None = None, name: Any = None
) -> Any:
    """Raises an InvalidArgumentError that shows `data` if the scalar `condition` is false.

    In a graph it returns the Operation that does so.
    """
    return raw.Assert(condition, list(data), summarize, name=name)


def require_all(holds: Tensor, data: Sequence[Any], summarize: int | None = None) -> Any:
    """Asserts every element of `holds`."""
    return Assert(raw.All(raw.Reshape(holds, [-1]), 0), data, summarize)


def _leading(label: str, values: np.ndarray, count: int) -> str:
    return f"{label}:\n{values[:count] if count >= 0 else values}"


def _failure(
    heading: list[Any], holds: Any, operands: dict[str, Any], summarize: int | None
) -> errors.OpError:
    count = 3 if summarize is None else summarize
    lines = [str(line) for line in heading]
    if np.ndim(holds):
        lines.append(_leading("Indices where it fails", np.argwhere(~holds), count))
    for label, value in operands.items():
        failing = np.broadcast_to(value, np.shape(holds))[~holds]
        lines.append(_leading(f"Corresponding {label} values", failing, count))
    return errors.InvalidArgumentError(None, None, "\n".join(lines))


def _check(
    holds: Tensor, rule: str, operands: dict[str, Tensor], message: Any, summarize: int | None
) -> Any:
    heading = [rule] if message is None else [message, rule]
    known = get_static_value(holds)
    values = {label: get_static_value(tensor) for label, tensor in operands.items()}
    if known is None or any(value is None for value in values.values()):
        shown = [part for label, tensor in operands.items() for part in (f"{label} = ", tensor)]
        return require_all(holds, heading + shown, summarize)
    if not known.all():
        raise _failure(heading, known, values, summarize)
    return raw.NoOp()


def _compare(symbol: str, x: Any, y: Any, message: Any, summarize: Any, name: Any) -> Any:
    with name_scope(name or f"assert_{_OPS[symbol].lower()}"):
        x, y = convert_matching(x, y)
        rule = f"Condition x {symbol} y did not hold."
        return _check(getattr(raw, _OPS[symbol])(x, y), rule, {"x": x, "y": y}, message, summarize)


def _compare_with_zero(symbol: str, x: Any, message: Any, summarize: Any, name: Any) -> Any:
    with name_scope(name or "assert_sign"):
        x = convert_to_tensor(x)
        rule = f"Condition x {symbol} 0 did not hold element-wise:"
        return _check(getattr(raw, _OPS[symbol])(x, 0), rule, {"x": x}, message, summarize)


def assert_equal(
    x: Any, y: Any, message: Any = None, summarize: Any = None, name: Any = None
) -> Any:
    """Asserts `x == y` for every element."""
    return _compare("==", x, y, message, summarize, name)


def assert_none_equal(
    x: Any, y: Any, summarize: Any = None, message: Any = None, name: Any = None
) -> Any:
    """Asserts `x != y` for every element."""
    return _compare("!=", x, y, message, summarize, name)


def assert_less(
    x: Any, y: Any, message: Any = None, summarize: Any = None, name: Any = None
) -> Any:
    """Asserts `x < y` for every element."""
    return _compare("<", x, y, message, summarize, name)


def assert_less_equal(
    x: Any, y: Any, message: Any = None, summarize: Any = None, name: Any = None
) -> Any:
    """Asserts `x <= y` for every element."""
    return _compare("<=", x, y, message, summarize, name)


def assert_greater(
    x: Any, y: Any, message: Any = None, summarize: Any = None, name: Any = None
) -> Any:
    """Asserts `x > y` for every element."""
    return _compare(">", x, y, message, summarize, name)


def assert_greater_equal(
    x: Any, y: Any, message: Any = None, summarize: Any = None, name: Any = None
) -> Any:
    """Asserts `x >= y` for every element."""
    return _compare(">=", x, y, message, summarize, name)


def assert_positive(x: Any, message: Any = None, summarize: Any = None, name: Any = None) -> Any:
    """Asserts `x > 0` for every element."""
    return _compare_with_zero(">", x, message, summarize, name)


def assert_non_negative(
    x: Any, message: Any = None, summarize: Any = None, name: Any = None
) -> Any:
    """Asserts `x >= 0` for every element."""
    return _compare_with_zero(">=", x, message, summarize, name)


def assert_negative(x: Any, message: Any = None, summarize: Any = None, name: Any = None) -> Any:
    """Asserts `x < 0` for every element."""
    return _compare_with_zero("<", x, message, summarize, name)


def assert_non_positive(
    x: Any, message: Any = None, summarize: Any = None, name: Any = None
) -> Any:
    """Asserts `x <= 0` for every element."""
    return _compare_with_zero("<=", x, message, summarize, name)


def assert_near(
    x: Any,
    y: Any,
    rtol: Any = None,
    atol: Any = None,
    message: Any = None,
    summarize: Any = None,
    name: Any = None,
) -> Any:
    """Asserts `|x - y| <= atol + rtol * |y|`. Each tolerance defaults to ten epsilons."""
    with name_scope(name or "assert_near"):
        x, y = convert_matching(x, y)
        real = x.dtype.real_dtype
        if not real.is_floating:
            raise ValueError(f"assert_near needs floating-point tensors, not {x.dtype.name}.")
        rtol, atol = (10 * epsilon_of(real) if each is None else each for each in (rtol, atol))
        bound = convert_to_tensor(atol, real) + convert_to_tensor(rtol, real) * abs(y)
        rule = f"x and y not equal to tolerance rtol = {rtol}, atol = {atol}"
        return _check(abs(x - y) <= bound, rule, {"x": x, "y": y}, message, summarize)
