"""What a row's figures must show."""

from __future__ import annotations

import dataclasses
import enum
from collections.abc import Mapping
from typing import Protocol

from .contenders import PEERS, RILLFLOW, TORCH, Contender
from .figures import Figures, format_bytes


class Status(enum.StrEnum):
    """The outcome for one target."""

    MET = "met"
    MISSED = "missed"
    # Rillflow ran, but something that it should be compared with did not.
    UNPROVEN = "unproven"
    FAILED = "failed"


@dataclasses.dataclass(frozen=True)
class Verdict:
    """An outcome, and the figure that it rests on."""

    status: Status
    measured: str = ""
    ratio: float | None = None


def _verdict(met: bool, measured: str) -> Verdict:
    return Verdict(Status.MET if met else Status.MISSED, measured)


class Target(Protocol):
    """A condition on a row's figures. Its `str` states it."""

    def judge(self, figures: Figures, earlier: Mapping[str, Figures]) -> Verdict:
        """Decides, given that Rillflow ran. `earlier` holds the rows before this one by name."""


@dataclasses.dataclass(frozen=True)
class Lead:
    """Rillflow is `factor` times as fast as the fastest of `over` that is in the row."""

    factor: float
    over: tuple[Contender, ...] = PEERS
    label: str = "the fastest peer"

    def __str__(self) -> str:
        return f"{self.factor:g}x as fast as {self.label}"

    def judge(self, figures: Figures, earlier: Mapping[str, Figures]) -> Verdict:
        """A lead is unproven if a rival failed, since that one might have been the fastest."""
        rivals = [who for who in self.over if who in figures]
        finished = [who for who in rivals if not figures[who].error]
        if not finished:
            return Verdict(Status.UNPROVEN)
        fastest = min(finished, key=lambda who: figures[who].value)
        lead = figures[fastest].value / figures[RILLFLOW].value
        measured = f"{lead:.2f}x ({fastest.name})"
        if lead < self.factor:
            return Verdict(Status.MISSED, measured, lead)
        return Verdict(Status.MET if finished == rivals else Status.UNPROVEN, measured, lead)


@dataclasses.dataclass(frozen=True)
class TimeAtMost:
    """Rillflow takes at most `factor` times what `of` takes, here or in the earlier `row`."""

    factor: float
    of: Contender = RILLFLOW
    row: str | None = None

    def __str__(self) -> str:
        return f"at most {self.factor:g}x the time of {self.row or self.of.name}"

    def judge(self, figures: Figures, earlier: Mapping[str, Figures]) -> Verdict:
        """Unproven if the baseline was not measured."""
        baseline = (earlier.get(self.row, {}) if self.row else figures).get(self.of)
        if baseline is None or baseline.error:
            return Verdict(Status.UNPROVEN)
        ratio = figures[RILLFLOW].value / baseline.value
        return _verdict(ratio <= self.factor, f"{ratio:.2f}x")


@dataclasses.dataclass(frozen=True)
class SizeUnder:
    """Rillflow's figure, which is a size, is under `limit` bytes."""

    limit: float

    def __str__(self) -> str:
        return f"under {format_bytes(self.limit)}"

    def judge(self, figures: Figures, earlier: Mapping[str, Figures]) -> Verdict:
        """Compares the size with the limit."""
        size = figures[RILLFLOW].value
        return _verdict(size < self.limit, format_bytes(size))


@dataclasses.dataclass(frozen=True)
class PeakMemory:
    """Rillflow's process never holds more than `limit` bytes."""

    limit: float

    def __str__(self) -> str:
        return f"peak memory at most {format_bytes(self.limit)}"

    def judge(self, figures: Figures, earlier: Mapping[str, Figures]) -> Verdict:
        """Compares the highest peak of any round with the limit."""
        peak = figures[RILLFLOW].peak_bytes
        return _verdict(peak <= self.limit, format_bytes(peak))


@dataclasses.dataclass(frozen=True)
class Flat:
    """Resident memory gains less than `limit` bytes."""

    limit: float

    def __str__(self) -> str:
        return f"gains under {format_bytes(self.limit)}"

    def judge(self, figures: Figures, earlier: Mapping[str, Figures]) -> Verdict:
        """Gives the memory after the warm-up and at the end."""
        warm, last = figures[RILLFLOW].result
        return _verdict(last - warm < self.limit, f"{format_bytes(warm)} to {format_bytes(last)}")


class MemoryUnderPeer:
    """The work adds no more to the peak memory of a new process than it does in PyTorch."""

    peer = TORCH

    def __str__(self) -> str:
        return f"peak memory above the import's at most {self.peer.name}'s"

    def judge(self, figures: Figures, earlier: Mapping[str, Figures]) -> Verdict:
        """Unproven if the peer failed."""
        if figures[self.peer].error:
            return Verdict(Status.UNPROVEN)
        own, limit = figures[RILLFLOW].peak_bytes, figures[self.peer].peak_bytes
        return _verdict(own <= limit, f"{format_bytes(own)} against {format_bytes(limit)}")


class Silence:
    """Rillflow's process prints nothing."""

    def __str__(self) -> str:
        return "nothing printed"

    def judge(self, figures: Figures, earlier: Mapping[str, Figures]) -> Verdict:
        """Looks at both output streams, in every round."""
        printed = figures[RILLFLOW].printed
        return _verdict(not printed, f"{len(printed)} characters")
