"""Taking turns, checking results and surviving failures. No time is asserted."""

import contextlib
import itertools
import sys
from pathlib import Path

import numpy as np
import pytest

from tensorflow.benchmarks.contenders import JAX, NUMPY, RILLFLOW, TORCH, Contender
from tensorflow.benchmarks.figures import Figure, check_agreement
from tensorflow.benchmarks.measure import interleave, measure
from tensorflow.benchmarks.processes import ContenderError, Setup, Workers
from tensorflow.benchmarks.row import Script, Steady
from tensorflow.benchmarks.rows import ROWS


@pytest.fixture
def workers(tmp_path):
    python = Path(sys.executable)
    with contextlib.closing(Workers(Setup(tmp_path / "a.whl", python, python, tmp_path))) as pool:
        yield pool


def test_rounds_rotate_and_a_failure_drops_out():
    turns = []

    def sample(who, figure):
        turns.append(who)
        if who == JAX:
            raise ContenderError("broken")

    figures = {who: Figure() for who in (RILLFLOW, TORCH, JAX)}
    interleave(figures, sample, rounds=3)
    assert turns == [RILLFLOW, TORCH, JAX, TORCH, RILLFLOW, RILLFLOW, TORCH]
    assert figures[JAX].error == "broken"


def test_a_slow_contender_stops_after_three_rounds():
    figures = {RILLFLOW: Figure()}
    clock = itertools.count(step=60).__next__
    interleave(figures, lambda who, figure: figure.samples.append(1), rounds=9, clock=clock)
    assert len(figures[RILLFLOW].samples) == 3


@pytest.mark.parametrize(
    ("result", "agrees"),
    [([100, 0.005], True), ([100, 0.02], False), ([100, np.nan], False), ([[100, 0]], False)],
)
def test_agreement_is_relative_to_the_largest_value(result, agrees):
    figures = {RILLFLOW: Figure(result=result), TORCH: Figure(result=[100, 0])}
    check_agreement(figures, 1e-4)
    assert (figures[RILLFLOW].error is None) == agrees
    assert figures[TORCH].error is None


def test_scripts_report_output_memory_results_and_failures(workers):
    code = {
        "tensorflow": "print('hello'); result = 3",
        "torch": "block = b'x' * 50_000_000; del block; result = 3",
        "jax": "raise SystemExit('no luck')",
        "numpy": "result = 4",
    }
    row = Script(name="x", title="x", code=code, peers=[TORCH, JAX, NUMPY])
    figures = measure(row, workers, rounds=1)
    assert (figures[RILLFLOW].printed, figures[RILLFLOW].error) == ("hello\n", None)
    assert figures[TORCH].peak_bytes > 50e6 > figures[RILLFLOW].peak_bytes
    assert figures[JAX].error == "exit status 1: no luck"
    assert "disagrees with PyTorch" in figures[NUMPY].error


def test_a_worker_outlives_an_error_and_is_replaced_after_its_end(workers):
    absent = Contender("Absent", "no_such_framework")
    worker = workers[absent]
    for _ in range(2):
        with pytest.raises(ContenderError, match="ModuleNotFoundError"):
            worker.call("prepare", "add", absent.name)
    assert workers[absent] is worker
    worker.close()
    assert workers[absent] is not worker


@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS)
def test_every_contender_has_code(row):
    assert row.contenders[0] == RILLFLOW
    if isinstance(row, (Steady, Script)):
        assert {who.implementation for who in row.contenders} <= set(row.code)
