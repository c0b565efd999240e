"""The date up to which programs that read our graphs are assumed to know new ops."""

from __future__ import annotations

import contextlib
import datetime
import os
from collections.abc import Iterator

# The horizon of the API level that this package implements.
_RELEASE_HORIZON = datetime.date(2026, 1, 16)
_overrides: list[datetime.date] = []


def _horizon() -> datetime.date:
    if _overrides:
        return _overrides[-1]
    days = int(os.environ.get("TF_FORWARD_COMPATIBILITY_DELTA_DAYS") or 0)
    return _RELEASE_HORIZON + datetime.timedelta(days=days)


def forward_compatible(year: int, month: int, day: int) -> bool:
    """Whether the given date lies before the horizon."""
    return (year, month, day) < _horizon().timetuple()[:3]


@contextlib.contextmanager
def forward_compatibility_horizon(year: int, month: int, day: int) -> Iterator[None]:
    """Moves the horizon to the given date for the length of a `with` block."""
    _overrides.append(datetime.date(year, month, day))
    try:
        yield
    finally:
        _overrides.pop()
