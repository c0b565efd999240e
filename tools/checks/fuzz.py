"""Runs libFuzzer on the parsers' targets, and reports its executions, CPU time and coverage."""

from __future__ import annotations

import argparse
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from tools.checks import build_graph
from tools.toolchain import cache, environments

_ENGINE = "tensorflow/fuzzing/engine"

# The files that each target's coverage counts. The config `fuzz` instruments them.
_PARSERS = {
    "bmp": r"images/bmp\.cc",
    "checkpoint": r"checkpoint/(bundle_index|bundle_reader|slices|sorted_table)\.cc",
    "csv": r"/(csv_reader|csv_op)\.cc",
    "example": r"parsing/(example_parser|feature_values)\.cc",
    "graph": r"formats/graphs/.*\.cc",
    "tfrecord": r"records/records\.cc",
    "wav": r"/wav_ops\.cc",
}


def line_coverage(blocks: Iterable[tuple[str, bool]], files: str) -> dict[str, bool]:
    """Returns whether each line of `files` was reached, given the places of basic blocks."""
    lines: dict[str, bool] = {}
    for place, is_reached in blocks:
        line = place.partition(" (")[0].removeprefix("/proc/self/cwd/")
        if re.search(files + r":\d", line):
            lines[line] = lines.get(line, False) or is_reached
    return lines


def _run(target: str, folder: Path, seconds: int, *flags: str) -> tuple[int, float]:
    """Returns the number of executions and their CPU seconds, or exits at a finding."""
    log = folder / "log"
    command: list[str | Path] = [folder / "engine", target, folder, str(seconds), *flags]
    command += ["-max_len=4096", "-timeout=60", "-print_final_stats=1", "-print_funcs=0"]
    command += [f"-artifact_prefix={folder}/", folder / "corpus"]
    before = os.times()
    with log.open("w") as output:
        status = subprocess.run(command, stderr=output, check=False).returncode
    after = os.times()
    text = log.read_text(errors="replace")
    if status != 0:
        sys.exit(f"{text[-6000:]}\n{target}: a finding. All of the report is in {log}")
    runs = int(re.findall(r"number_of_executed_units: (\d+)", text)[-1])
    return runs, sum(after[2:4]) - sum(before[2:4])


def _replay(target: str, folder: Path) -> dict[str, bool]:
    """Runs the corpus, and returns which lines it reaches."""
    _run(target, folder, 0, "-runs=0")
    blocks = [line.split() for line in (folder / "blocks").read_text().splitlines()]
    tool = environments.ensure_conda("compiler") / "bin/x86_64-conda-linux-gnu-addr2line"
    places = subprocess.check_output(
        [tool, "-e", folder / "engine"],
        input="\n".join(hex(int(address)) for address, _ in blocks),
        text=True,
    )
    reached = [flag == "1" for _, flag in blocks]
    return line_coverage(zip(places.splitlines(), reached, strict=True), _PARSERS[target])


def _campaign(target: str, folder: Path, seconds: int) -> str:
    """Goes on from the corpus in `folder`, and returns a line of figures."""
    folder.mkdir(parents=True, exist_ok=True)
    # A copy, so that the checkout can be built meanwhile.
    engine = Path(shutil.copyfile(cache.REPOSITORY / "bazel-bin" / _ENGINE, folder / "engine"))
    engine.chmod(0o755)
    runs, spent = _run(target, folder, seconds) if seconds else (0, 0.0)
    lines = _replay(target, folder)
    engine.unlink()
    missed = sorted(line for line, is_reached in lines.items() if not is_reached)
    (folder / "unreached").write_text("".join(line + "\n" for line in missed))
    return (
        f"{target}: {runs:,} executions in {spent / 60:.1f} CPU-minutes, and a corpus that reaches "
        f"{len(lines) - len(missed)} of {len(lines)} lines"
    )


def main() -> None:
    """Fuzzes the targets that the command line names, or all of them, one after the other."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of: {', '.join(_PARSERS)}")
    parser.add_argument(
        "--minutes", type=float, default=10, help="of CPU time for each; 0 only replays its corpus"
    )
    parser.add_argument(
        "--folder", type=Path, default=cache.root() / "fuzzing", help="for corpora and findings"
    )
    options = parser.parse_args()
    if unknown := set(options.targets) - set(_PARSERS):
        parser.error(f"no target is named {', '.join(sorted(unknown))}")
    try:
        build_graph.bazel("build", "--config=fuzz", "//" + ":".join(_ENGINE.rsplit("/", 1)))
        for target in options.targets or _PARSERS:
            folder = options.folder.resolve() / target
            print(_campaign(target, folder, round(60 * options.minutes)), flush=True)
    except cache.SetupError as error:
        sys.exit(f"rillflow: {error}")
