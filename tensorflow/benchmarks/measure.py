"""Measures a row. Contenders take turns, so that a drifting machine treats them alike."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import time
from collections.abc import Callable

from .contenders import RILLFLOW, Contender
from .figures import Figure, Figures, check_agreement
from .processes import ContenderError, Worker, Workers, memory_field, run_script
from .row import FirstCall, Growth, Row, Script, Steady, WheelSize
from .targets import MemoryUnderPeer

# A contender that has used this much time in a row takes no more than the fewest rounds.
_ALLOWANCE_SECONDS = 4.0
_FEWEST_ROUNDS = 3

# Follows a `Growth` row's code, and prints the process's status after the warm-up and at the end.
_GROWTH_LOOP = """
import pathlib
for numbers in (range({warm_up}), range({warm_up}, {warm_up} + {steps})):
    for number in numbers:
        step(number)
    print(pathlib.Path("/proc/self/status").read_text(), end="\\f")
"""

# Adds to a contender's figure.
Step = Callable[[Contender, Figure], None]


def _attempt(step: Step, who: Contender, figure: Figure) -> None:
    try:
        step(who, figure)
    except ContenderError as error:
        figure.error = str(error)


def interleave(
    figures: Figures, sample: Step, rounds: int, clock: Callable[[], float] = time.monotonic
) -> None:
    """Samples everyone once a round, each round starting with another. A failure drops out."""
    order = list(figures)
    spent = dict.fromkeys(order, 0.0)
    for number in range(rounds):
        for who in order:
            if figures[who].error or (number >= _FEWEST_ROUNDS and spent[who] > _ALLOWANCE_SECONDS):
                continue
            start = clock()
            _attempt(sample, who, figures[who])
            spent[who] += clock() - start
        order.append(order.pop(0))


def _prepare_steady(row: Steady, workers: Workers, who: Contender, figure: Figure) -> None:
    figure.result = workers[who].call("prepare", row.name, who.name)


def _sample_steady(row: Steady, workers: Workers, who: Contender, figure: Figure) -> None:
    figure.samples.append(workers[who].call("sample", row.name, who.name))


def _peak_memory(row: Steady, workers: Workers, who: Contender, figure: Figure) -> None:
    with contextlib.closing(Worker(workers.setup, who)) as worker:
        figure.peak_bytes = worker.call("peak_memory", row.name, who.name)


def _sample_first_call(row: FirstCall, workers: Workers, who: Contender, figure: Figure) -> None:
    with contextlib.ExitStack() as stack:
        if row.fresh_process:
            worker = stack.enter_context(contextlib.closing(Worker(workers.setup, who)))
        else:
            worker = workers[who]
        seconds, figure.result = worker.call("first_call", row.name, who.name)
    figure.samples.append(seconds)


def _prepare_script(row: Script, workers: Workers, who: Contender, figure: Figure) -> None:
    run_script(workers.setup, who, row.preparation)


def _sample_script(row: Script, workers: Workers, who: Contender, figure: Figure) -> None:
    run = run_script(workers.setup, who, row.code[who.framework])
    figure.samples.append(run.seconds)
    figure.peak_bytes = max(figure.peak_bytes, run.peak_bytes)
    figure.printed = figure.printed or run.printed
    figure.result = run.result


def _sample_growth(row: Growth, workers: Workers, who: Contender, figure: Figure) -> None:
    source = row.code + _GROWTH_LOOP.format(warm_up=row.steps // 10, steps=row.steps)
    statuses = run_script(workers.setup, who, source).printed.split("\f")[:2]
    warm, last = figure.result = [memory_field(status, "VmRSS") for status in statuses]
    figure.samples.append(last - warm)


def export(row: Steady, workers: Workers) -> Steady:
    """Runs the row's `exports`, and returns it with what they counted."""
    for who in row.exports:
        # A failure is in the log, and shows in the figure of each contender that needs the file.
        with contextlib.suppress(ContenderError):
            row = dataclasses.replace(row, **workers[who].call("export", row.name, who.name) or {})
    return row


def measure(row: Row, workers: Workers, rounds: int) -> Figures:
    """Returns each contender's figure for `row`. What fails is noted in its figure."""
    if isinstance(row, WheelSize):
        return {RILLFLOW: Figure([workers.setup.wheel.stat().st_size])}
    figures = {who: Figure() for who in row.contenders}
    if isinstance(row, Growth):
        sample, rounds = functools.partial(_sample_growth, row, workers), 1
    elif isinstance(row, Script):
        sample = functools.partial(_sample_script, row, workers)
        if row.preparation:
            writer = row.peers[0]
            _attempt(functools.partial(_prepare_script, row, workers), writer, figures[writer])
    elif isinstance(row, FirstCall):
        sample = functools.partial(_sample_first_call, row, workers)
    else:
        assert isinstance(row, Steady)
        sample = functools.partial(_sample_steady, row, workers)
        # Ahead of the rounds, so that compiling does not use up anyone's allowance.
        for who, figure in figures.items():
            _attempt(functools.partial(_prepare_steady, row, workers), who, figure)
        for target in row.targets:
            if isinstance(target, MemoryUnderPeer):
                for who in (RILLFLOW, target.peer):
                    _attempt(functools.partial(_peak_memory, row, workers), who, figures[who])
    interleave(figures, sample, rounds)
    check_agreement(figures, row.tolerance)
    return figures
