"""Locks, and other things that threads share, which a forked child must not inherit."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def per_process(make: Callable[[], T]) -> Callable[[], T]:
    """Returns a function that gives this process's own result of `make`.

    The thread that held the parent's lock does not exist in the child, and would never release it.
    """
    made: dict[int, T] = {}

    def get() -> T:
        process = os.getpid()
        return made[process] if process in made else made.setdefault(process, make())

    return get
