"""What a program tells AutoGraph."""

from __future__ import annotations

import enum
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

# Functions with this attribute are called as they are. The name is upstream's.
UNCONVERTED_MARK = "autograph_info__"


class Feature(enum.Enum):
    """Optional conversions.

    Assertions, equality and the order of stateful ops need no option. `BUILTIN_FUNCTIONS` makes
    `print` of a tensor run with the graph. `LISTS` and `NAME_SCOPES` are not supported, and `ALL`
    stands for the others.
    """

    ALL = "ALL"
    AUTO_CONTROL_DEPS = "AUTO_CONTROL_DEPS"
    ASSERT_STATEMENTS = "ASSERT_STATEMENTS"
    BUILTIN_FUNCTIONS = "BUILTIN_FUNCTIONS"
    EQUALITY_OPERATORS = "EQUALITY_OPERATORS"
    LISTS = "LISTS"
    NAME_SCOPES = "NAME_SCOPES"

    @classmethod
    def all(cls) -> tuple[Feature, ...]:
        """Every feature."""
        return tuple(cls)

    @classmethod
    def all_but(cls, exclude: Any) -> tuple[Feature, ...]:
        """Every feature but `ALL` and the one or several in `exclude`."""
        excluded = exclude if isinstance(exclude, list | tuple | set) else [exclude]
        return tuple(each for each in cls if each is not cls.ALL and each not in excluded)


class LoopOptions(NamedTuple):
    """The arguments of a `set_loop_options` call."""

    parallel_iterations: int = 10
    swap_memory: bool = False
    maximum_iterations: Any = None
    shape_invariants: Any = ()


_UNSPECIFIED: Any = object()


def set_loop_options(
    parallel_iterations: int = _UNSPECIFIED,
    swap_memory: bool = _UNSPECIFIED,
    maximum_iterations: Any = _UNSPECIFIED,
    shape_invariants: Any = _UNSPECIFIED,
) -> None:
    """Gives `tf.while_loop` arguments to the loop whose body starts with this call.

    `shape_invariants` is a list of `(variable, shape)` pairs. The arguments are evaluated before
    the loop, and mean nothing to a loop that Python runs.
    """


def do_not_convert(func: Callable[..., Any] | None = None) -> Callable[..., Any]:
    """Decorates a function so that AutoGraph leaves it, and what it calls, as they are."""
    if func is None:
        return do_not_convert

    @functools.wraps(func)
    def unconverted(*args: Any, **kwargs: Any) -> Any:
        return func(*args, **kwargs)

    setattr(unconverted, UNCONVERTED_MARK, None)
    return unconverted
