"""Draws each row's lead over its fastest peer, as SVG."""

from __future__ import annotations

import html
from collections.abc import Sequence

from .report import Outcome
from .targets import Lead, Status

_LINE, _LABELS, _BARS, _MARGIN = 22, 500, 240, 190
# A longer bar is cut, so that leads near their targets stay readable.
_LONGEST = 4.0


def _place(lead: float) -> float:
    return round(_LABELS + _BARS * min(lead, _LONGEST) / _LONGEST, 1)


def as_svg(outcomes: Sequence[Outcome]) -> str:
    """A bar for each lead that was measured, and a mark at its target."""
    shapes: list[str] = []
    top = _LINE + 6
    for outcome in outcomes:
        for target, verdict in zip(outcome.row.targets, outcome.verdicts):
            if not isinstance(target, Lead) or verdict.ratio is None:
                continue
            end, middle = _place(verdict.ratio), top + 12
            colour = "#2a9d5c" if verdict.status == Status.MET else "#d98324"
            title = html.escape(outcome.row.title.replace("`", ""))
            shapes += [
                f'<text x="{_LABELS - 8}" y="{middle}" text-anchor="end">{title}</text>',
                f'<path d="M{_LABELS} {top}H{end}v16H{_LABELS}z" fill="{colour}"/>',
                f'<path d="M{_place(target.factor)} {top - 2}v20" stroke="#000" stroke-width="2"/>',
                f'<text x="{_LABELS + _BARS + 8}" y="{middle}">{verdict.measured}</text>',
            ]
            top += _LINE
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_LABELS + _BARS + _MARGIN}" '
        f'height="{top + 4}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{_LABELS}" y="16">Lead. Dashed: 1x. Black: the target.</text>',
        *shapes,
        f'<path d="M{_place(1)} {_LINE}V{top}" stroke="#555" stroke-dasharray="3"/>',
        "</svg>",
    ]
    return "\n".join(lines) + "\n"
