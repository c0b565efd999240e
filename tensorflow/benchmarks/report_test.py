"""Verdicts and tables, from made-up figures."""

import dataclasses
from xml.etree import ElementTree

import pytest

from tensorflow.benchmarks import chart, report
from tensorflow.benchmarks.ceilings import Ceilings
from tensorflow.benchmarks.contenders import JAX, NUMPY, RILLFLOW, TORCH
from tensorflow.benchmarks.figures import Figure, format_seconds
from tensorflow.benchmarks.row import Row, Steady
from tensorflow.benchmarks.targets import (
    Lead,
    MemoryUnderPeer,
    PeakMemory,
    Silence,
    SizeUnder,
    TimeAtMost,
)

FIGURES = {
    RILLFLOW: Figure([2, 900, 1], peak_bytes=50e6, printed="!"),
    TORCH: Figure([8]),
    JAX: Figure([6]),
    NUMPY: Figure([1.6]),
}
BROKEN = Figure(error="ValueError: no")


def judge(target, figures=FIGURES):
    row = Row(name="row", title="some work", targets=[target])
    return report.Outcome.judge(row, figures, {"small": {RILLFLOW: Figure([0.25])}})


@pytest.mark.parametrize(
    ("target", "status", "measured"),
    [
        (Lead(3), "met", "3.00x (JAX)"),
        (Lead(3.1), "missed", "3.00x (JAX)"),
        (Lead(4, over=(TORCH,)), "met", "4.00x (PyTorch)"),
        (TimeAtMost(1.5, of=NUMPY), "met", "1.25x"),
        (TimeAtMost(5, row="small"), "missed", "8.00x"),
        (TimeAtMost(5, row="skipped"), "unproven", ""),
        (PeakMemory(60e6), "met", "50.0 MB"),
        (PeakMemory(40e6), "missed", "50.0 MB"),
        (SizeUnder(2), "missed", "0.0 MB"),
        (Silence(), "missed", "1 characters"),
    ],
    ids=str,
)
def test_verdicts(target, status, measured):
    (verdict,) = judge(target).verdicts
    assert (verdict.status, verdict.measured) == (status, measured)


@pytest.mark.parametrize(
    ("who", "factor", "status"), [(JAX, 3, "unproven"), (JAX, 5, "missed"), (RILLFLOW, 3, "failed")]
)
def test_a_failure_never_counts_as_met(who, factor, status):
    outcome = judge(Lead(factor), FIGURES | {who: BROKEN})
    assert outcome.verdicts[0].status == status
    assert "ValueError: no" in report.as_text(outcome)


def test_markdown():
    lines = report.as_markdown([judge(Lead(3), FIGURES | {TORCH: BROKEN})]).splitlines()
    assert lines[0] == "| Work | Rillflow | PyTorch | JAX | NumPy | Lead over the fastest peer |"
    assert lines[2] == "| some work | 2 s | failed | 6 s | 1.6 s | 3x |"
    assert lines[-1] == "| some work | 3x as fast as the fastest peer | 3.00x (JAX) | unproven |"


@pytest.mark.parametrize(
    ("seconds", "text"), [(5.1e-8, "51 ns"), (9.999e-7, "1 µs"), (0.0123, "12.3 ms"), (75, "75 s")]
)
def test_times_take_the_unit_that_suits_them(seconds, text):
    assert format_seconds(seconds) == text


def test_memory_is_held_against_pytorch():
    for limit, status in ((60e6, "met"), (40e6, "missed")):
        outcome = judge(MemoryUnderPeer(), FIGURES | {TORCH: Figure([8], peak_bytes=limit)})
        assert outcome.verdicts[0].status == status


def test_the_share_is_of_the_higher_floor():
    row = Steady(name="row", title="work", inputs=list, code={}, flops=1e9, bytes=3e9)
    outcome = report.Outcome(row, FIGURES, [], Ceilings(flops=2e9, bytes=2e9))
    assert report.as_markdown([outcome]).endswith("| 1.5 s (memory) | 75% | 25% |\n")


def test_the_chart_has_a_bar_for_each_lead():
    outcomes = [judge(Lead(2)), judge(Silence()), judge(Lead(3.5))]
    outcomes[0] = dataclasses.replace(
        outcomes[0], row=dataclasses.replace(outcomes[0].row, title="a < b")
    )
    drawing = ElementTree.fromstring(chart.as_svg(outcomes))
    texts = [text.text for text in drawing.findall("{*}text")]
    assert texts[1:] == ["a < b", "3.00x (JAX)", "some work", "3.00x (JAX)"]
    assert len({path.get("fill") for path in drawing.findall("{*}path[@fill]")}) == 2
