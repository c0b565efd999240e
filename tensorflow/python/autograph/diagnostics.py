"""What AutoGraph reports about its work."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from types import FunctionType
from typing import Any

from tensorflow.python.debugging.logs import get_logger

_verbosity: int | None = None
_echo = False


def set_verbosity(level: int, alsologtostdout: bool = False) -> None:
    """Sets how much AutoGraph logs: at 1 the functions it converts, from 2 also their new code.

    This overrides the environment variable `AUTOGRAPH_VERBOSITY`.
    """
    global _verbosity, _echo
    _verbosity, _echo = level, alsologtostdout


def trace(*args: Any) -> None:
    """Prints its arguments while a function is traced, and not when its graph runs."""
    print(*args)


def log(level: int, message: Callable[[], str]) -> None:
    """Logs `message()` if the verbosity is at least `level`."""
    verbosity = _verbosity
    if verbosity is None:
        setting = os.environ.get("AUTOGRAPH_VERBOSITY", "")
        verbosity = int(setting) if setting.isdecimal() else 0
    if verbosity >= level:
        text = message()
        get_logger().info("%s", text)
        if _echo:
            print(text)


def warn_unconverted(function: FunctionType, reason: str) -> None:
    """Warns, at the definition of `function`, that it will run as it is."""
    code = function.__code__
    warnings.warn_explicit(
        f"AutoGraph runs {code.co_qualname} as it is, because {reason}. Its control flow cannot "
        "depend on tensors. tf.autograph.experimental.do_not_convert silences this warning.",
        RuntimeWarning,
        code.co_filename,
        code.co_firstlineno,
    )
