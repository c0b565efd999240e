"""Writes results, as text for a terminal and as Markdown."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping, Sequence

from .ceilings import Ceilings
from .contenders import EVERYONE, RILLFLOW, Contender
from .figures import Figures, format_bytes, format_seconds
from .row import Growth, Row, Steady, WheelSize
from .targets import Status, Verdict


@dataclasses.dataclass(frozen=True)
class Outcome:
    """A row, its figures, a verdict for each of its targets, and the ceilings at that time."""

    row: Row
    figures: Figures
    verdicts: list[Verdict]
    ceilings: Ceilings | None = None

    @classmethod
    def judge(cls, row: Row, figures: Figures, earlier: Mapping[str, Figures]) -> Outcome:
        """Holds the figures against the row's targets."""
        if figures[RILLFLOW].error:
            return cls(row, figures, [Verdict(Status.FAILED) for _ in row.targets])
        return cls(row, figures, [target.judge(figures, earlier) for target in row.targets])

    def value(self, who: Contender) -> str:
        """The contender's figure in words."""
        figure = self.figures.get(who)
        if figure is None or figure.error:
            return "" if figure is None else "failed"
        is_size = isinstance(self.row, (Growth, WheelSize))
        return (format_bytes if is_size else format_seconds)(figure.value)

    def ratio(self, who: Contender) -> str:
        """How many times as fast as the fastest peer the contender is."""
        times = [one.value for peer, one in self.figures.items() if peer.is_peer and not one.error]
        if not times or self.figures[who].error:
            return ""
        return f"{min(times) / self.figures[who].value:.3g}x"


def _share(outcome: Outcome, who: Contender) -> str:
    assert outcome.ceilings and isinstance(outcome.row, Steady)
    seconds, _ = outcome.ceilings.floor(outcome.row)
    return f"{seconds / outcome.figures[who].value:.0%}"


def _floor(outcome: Outcome) -> list[str]:
    row, ceilings = outcome.row, outcome.ceilings
    assert ceilings and isinstance(row, Steady)
    seconds, limit = ceilings.floor(row)
    peers = [who for who, one in outcome.figures.items() if who.is_peer and not one.error]
    fastest = min(peers, key=lambda who: outcome.figures[who].value, default=None)
    return [
        row.title,
        f"{row.flops / 1e9:.3g} GFLOP",
        format_bytes(row.bytes),
        f"{ceilings.flops / 1e9:.0f} GFLOP/s, {ceilings.bytes / 1e9:.0f} GB/s",
        f"{format_seconds(seconds)} ({limit})",
        "" if outcome.figures[RILLFLOW].error else _share(outcome, RILLFLOW),
        _share(outcome, fastest) if fastest else "",
    ]


def _details(outcome: Outcome, who: Contender) -> str:
    figure = outcome.figures[who]
    if figure.error:
        return " ".join(figure.error.split())[:200]
    details = []
    if len(figure.samples) > 1:
        low, high = (format_seconds(pick(figure.samples)) for pick in (min, max))
        details.append(f"{low} to {high} in {len(figure.samples)} rounds")
    if isinstance(outcome.row, Steady) and outcome.row.flops:
        details.append(f"{outcome.row.flops / figure.value / 1e9:.0f} GFLOP/s")
    if outcome.ceilings:
        details.append(f"{_share(outcome, who)} of the ceiling")
    if figure.peak_bytes:
        details.append(f"peak {format_bytes(figure.peak_bytes)}")
    if figure.printed:
        details.append(f"prints {len(figure.printed)} characters")
    return ", ".join(details)


def as_text(outcome: Outcome) -> str:
    """Writes one row: a line for each contender, and then one for each target."""
    lines = [f"{outcome.row.name}: {outcome.row.title}"]
    for who in outcome.figures:
        numbers = f"{outcome.value(who):>10}{outcome.ratio(who):>11}"
        lines.append(f"  {who.name:<17}{numbers}  {_details(outcome, who)}".rstrip())
    for target, verdict in zip(outcome.row.targets, outcome.verdicts):
        lines.append(f"  {verdict.status.upper()}: {target}: {verdict.measured or 'no figure'}")
    return "\n".join(lines)


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def as_markdown(outcomes: Sequence[Outcome]) -> str:
    """Writes tables of the figures, of the targets, and of the shares of the ceilings."""
    columns = [who for who in EVERYONE if any(who in outcome.figures for outcome in outcomes)]
    figures = _table(
        ["Work", *(who.name for who in columns), "Lead over the fastest peer"],
        ([one.row.title, *map(one.value, columns), one.ratio(RILLFLOW)] for one in outcomes),
    )
    targets = _table(
        ["Work", "Target", "Measured", "Verdict"],
        (
            [outcome.row.title, str(target), verdict.measured, verdict.status]
            for outcome in outcomes
            for target, verdict in zip(outcome.row.targets, outcome.verdicts)
        ),
    )
    floors = [_floor(outcome) for outcome in outcomes if outcome.ceilings]
    heading = ["Work", "Arithmetic", "Bytes", "Ceilings", "Floor", "Share", "Fastest peer's share"]
    return "\n".join([figures, targets, *([_table(heading, floors)] if floors else [])])
