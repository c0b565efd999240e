"""What is measured for one contender in one row, and how it is written."""

from __future__ import annotations

import dataclasses
import statistics
from typing import Any

import numpy as np

from .contenders import RILLFLOW, Contender


@dataclasses.dataclass
class Figure:
    """The samples of one contender, or why there are none."""

    samples: list[float] = dataclasses.field(default_factory=list)
    result: Any = None
    peak_bytes: int = 0
    printed: str = ""
    error: str | None = None

    @property
    def value(self) -> float:
        """The median, which one disturbed round does not move."""
        return statistics.median(self.samples)


Figures = dict[Contender, Figure]


def format_seconds(seconds: float) -> str:
    """Writes a time to three digits, in the unit that suits it."""
    for unit, scale in (("ns", 1e9), ("µs", 1e6), ("ms", 1e3)):
        if seconds * scale < 999.5:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds:.3g} s"


def format_bytes(count: float) -> str:
    """Writes a size in megabytes."""
    return f"{count / 1e6:.1f} MB"


def _difference(result: Any, reference: Any, tolerance: float) -> str | None:
    if np.asarray(reference).dtype == object:
        return None if np.array_equal(result, reference) else "its strings differ"
    result, reference = np.asarray(result, np.complex128), np.asarray(reference, np.complex128)
    if result.shape != reference.shape:
        return f"its shape is {result.shape}, not {reference.shape}"
    error = np.abs(result - reference).max(initial=0)
    allowed = tolerance * np.abs(reference).max(initial=0)
    # Written so that a NaN disagrees.
    return None if error <= allowed else f"it is off by {error:.3g}, above {allowed:.3g}"


def check_agreement(figures: Figures, tolerance: float) -> None:
    """Fails each contender whose result differs from the first peer's.

    `tolerance` is relative to the largest magnitude in that result.
    """
    finished = [who for who, one in figures.items() if not one.error and one.result is not None]
    reference = next((who for who in finished if who != RILLFLOW), None)
    if reference is None:
        return
    for who in finished:
        if difference := _difference(figures[who].result, figures[reference].result, tolerance):
            figures[who].error = f"the result disagrees with {reference.name}'s: {difference}"
