"""Times the wheel beside TensorFlow, PyTorch, JAX and ONNX Runtime, against its targets.

Each figure is the median of interleaved rounds. Beside it stands how many times as fast as the
fastest peer it is. The exit status is 1 if anyone failed or disagreed; a missed target is only
reported.
"""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import fnmatch
import os
import sys
from pathlib import Path

from tensorflow.benchmarks import chart, environments, report
from tensorflow.benchmarks.ceilings import Ceilings
from tensorflow.benchmarks.figures import Figures
from tensorflow.benchmarks.measure import export, measure
from tensorflow.benchmarks.processes import Setup, Workers
from tensorflow.benchmarks.row import Row, Steady
from tensorflow.benchmarks.rows import ROWS
from tools.toolchain.cache import SetupError


def _path(text: str) -> Path:
    # Bazel runs this elsewhere. Links stay, since a virtual environment's Python is one.
    return Path(os.environ.get("BUILD_WORKING_DIRECTORY", ".")).absolute() / text


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmarks", description=__doc__)
    add = parser.add_argument
    usual = [name for name in ROWS if not name.startswith(("memory_", "odd_", "sweep_"))]
    others = (
        "'memory_*' for long runs, 'odd_*' for models at odd sizes, or 'sweep_*' for single ops"
    )
    names = f"names or patterns: {', '.join(usual)}, {others}"
    add("--rows", nargs="+", default=usual, metavar="ROW", help=names)
    add("--rounds", type=int, default=11, help="samples per contender (default: %(default)s)")
    add("--markdown", type=_path, metavar="FILE", help="also write the tables to this file")
    add("--chart", type=_path, metavar="FILE", help="draw the leads in this SVG file")
    add("--wheel", type=_path, metavar="FILE", help="a wheel to time instead of the built one")
    add("--python", type=_path, help="an interpreter in which that wheel is already installed")
    add("--peers-python", type=_path, help="an interpreter that already has the peers")
    add("--wheel-house", type=Path, required=True, help=argparse.SUPPRESS)
    add("--ceilings", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for pattern in arguments.rows:
        if not fnmatch.filter(ROWS, pattern):
            parser.error(f"no row matches {pattern}")
    arguments.rows = {name for pattern in arguments.rows for name in fnmatch.filter(ROWS, pattern)}
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    for path in (arguments.wheel, arguments.python, arguments.peers_python):
        if path and not path.is_file():
            parser.error(f"there is no file {path}")
    for path in (arguments.markdown, arguments.chart):
        if path and not path.parent.is_dir():
            parser.error(f"there is no folder {path.parent}")
    return arguments


def _run(
    row: Row, workers: Workers, arguments: argparse.Namespace, measured: dict[str, Figures]
) -> report.Outcome:
    if isinstance(row, Steady):
        row = export(row, workers)
    measured[row.name] = measure(row, workers, arguments.rounds)
    outcome = report.Outcome.judge(row, measured[row.name], measured)
    if isinstance(row, Steady) and row.flops:
        # For each row anew, since a shared host can halve one measurement.
        return dataclasses.replace(outcome, ceilings=Ceilings.measure(arguments.ceilings))
    return outcome


def main() -> int:
    """Runs the chosen rows, and returns the exit status."""
    arguments = _parse()
    wheel = arguments.wheel or next(arguments.wheel_house.absolute().glob("*.whl"))
    setup = Setup(
        wheel=wheel,
        own_python=arguments.python or environments.wheel_python(wheel),
        peers_python=arguments.peers_python or environments.peers_python(),
        scratch=environments.scratch(),
    )
    machine = environments.describe(setup.own_python, setup.peers_python)
    print(machine, end="\n\n", flush=True)
    measured: dict[str, Figures] = {}
    outcomes = []
    with contextlib.closing(Workers(setup)) as workers:
        for row in (row for name, row in ROWS.items() if name in arguments.rows):
            outcomes.append(_run(row, workers, arguments, measured))
            print(report.as_text(outcomes[-1]), end="\n\n", flush=True)
    best = Ceilings.best([outcome.ceilings for outcome in outcomes if outcome.ceilings])
    outcomes = [dataclasses.replace(one, ceilings=one.ceilings and best) for one in outcomes]
    markdown = f"{report.as_markdown(outcomes)}\n{machine}\n"
    print(markdown, end="")
    if arguments.markdown:
        arguments.markdown.write_text(markdown)
    if arguments.chart:
        arguments.chart.write_text(chart.as_svg(outcomes))
    failed = any(figure.error for figures in measured.values() for figure in figures.values())
    if failed:
        print(f"\nSomething failed. The workers' logs are in {setup.scratch}.", file=sys.stderr)
    return int(failed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except SetupError as error:
        sys.exit(str(error))
