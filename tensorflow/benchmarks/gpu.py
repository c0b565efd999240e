"""Times Rillflow on a GPU beside PyTorch and JAX: `python -m tensorflow.benchmarks.gpu`.

Each framework has a process of its own, and rounds float32 factors to TensorFloat-32.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from .row import Mode, Steady, Work
from .rows import training

_FRAMEWORKS = {"tensorflow": "Rillflow", "torch": "PyTorch eager", "jax": "JAX"}
_COPY, _FUSED = "copy", "fused elementwise"


def _random(framework: Any, dtype: str, *shape: int) -> Any:
    """Not zeros, which a GPU multiplies faster."""
    array = np.resize(np.random.default_rng(0).standard_normal(100_003, np.float32), shape)
    if framework.__name__ == "tensorflow":
        return framework.cast(array, dtype)
    if framework.__name__ == "jax":
        return framework.numpy.asarray(array, dtype)
    return framework.tensor(array).to(getattr(framework, dtype))


def _matmul(dtype: str, size: int, framework: Any, mode: Mode) -> Work:
    return mode.compile(lambda x: x @ x), _random(framework, dtype, size, size)


def _convolution(dtype: str, size: int, framework: Any, mode: Mode) -> Work:
    channels = size // 32
    x = _random(framework, dtype, size // 64, 56, 56, channels)
    if framework.__name__ == "torch":
        filters = _random(framework, dtype, channels, 3, 3, channels).permute(0, 3, 1, 2)
        return partial(framework.nn.functional.conv2d, padding=1), x.permute(0, 3, 1, 2), filters
    if framework.__name__ == "jax":
        layout = ("NHWC", "HWIO", "NHWC")
        convolve = partial(framework.lax.conv_general_dilated, dimension_numbers=layout)
    else:
        convolve = framework.nn.conv2d
    filters = _random(framework, dtype, 3, 3, channels, channels)
    return mode.compile(lambda x, w: convolve(x, w, (1, 1), "SAME")), x, filters


def _copy(size: int, framework: Any, mode: Mode) -> Work:
    x = _random(framework, "float32", size, size)
    if framework.__name__ == "tensorflow":
        return partial(framework.Variable(-x).assign, read_value=False), x
    return (framework.clone if framework.__name__ == "torch" else framework.numpy.copy), x


def _fused(size: int, framework: Any, mode: Mode) -> Work:
    tanh = getattr(framework, "numpy", framework).tanh
    x = _random(framework, "float32", size, size)
    return mode.compile(lambda x: tanh(x * 0.5 + 1) * x - 2), x


def _training(row: Steady, framework: Any, mode: Mode) -> Work:
    return row.code[framework.__name__](framework, mode, *row.inputs())


def _rows(size: int) -> Iterator[tuple[str, Callable[[Any, Mode], Work]]]:
    for dtype in ("float32", "bfloat16"):
        yield f"matmul, {dtype}", partial(_matmul, dtype, size)
        yield f"convolution, {dtype}", partial(_convolution, dtype, size)
    yield _COPY, partial(_copy, size)
    yield _FUSED, partial(_fused, size)
    for row in training.ROWS:
        if row.name.startswith("adam_"):
            yield row.name, partial(_training, row)


def _chosen(options: argparse.Namespace) -> dict[str, Callable[[Any, Mode], Work]]:
    return {name: make for name, make in _rows(options.size) if re.search(options.rows, name)}


def _prepare(framework: Any, device: str) -> tuple[Mode, Callable[[Any], Any]]:
    """Returns the framework's mode, and what waits for a result."""
    if framework.__name__ == "tensorflow":
        return Mode(framework.function, False), lambda _: framework.test.experimental.sync_devices()
    if framework.__name__ == "jax":
        return Mode(framework.jit, True), framework.block_until_ready
    framework.set_default_device(device)
    framework.set_float32_matmul_precision("high")
    return Mode(lambda function: function, False), lambda _: getattr(
        framework, device
    ).synchronize()


def _seconds(work: Work, wait: Callable[[Any], Any], budget: float) -> float:
    """The median time of a call, in batches of calls that follow each other without waiting."""
    function, *arguments = work

    def batch(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            result = function(*arguments)
        wait(result)
        return (time.perf_counter() - start) / calls

    batch(3)
    calls = max(int(budget / 5 / batch(2)), 1)
    return float(np.median([batch(calls) for _ in range(5)]))


def _measure(options: argparse.Namespace) -> None:
    framework = importlib.import_module(options.worker)
    mode, wait = _prepare(framework, options.device)
    for name, make in _chosen(options).items():
        print(
            json.dumps({name: _seconds(make(framework, mode), wait, options.seconds)}), flush=True
        )


def _report(names: list[str], times: list[dict[str, float]]) -> None:
    peers = list(_FRAMEWORKS.values())[1:]
    print(f"| Row | Rillflow, ms | {' | '.join(f'{peer}, ms (over ours)' for peer in peers)} |")
    print("| --- " * (1 + len(times)) + "|")
    for name in names:
        ours = times[0].get(name, np.nan)
        theirs = [each.get(name, np.nan) for each in times[1:]]
        cells = [f"{seconds * 1e3:.3f} ({seconds / ours:.2f}x)" for seconds in theirs]
        print(f"| {name} | {ours * 1e3:.3f} | {' | '.join(cells)} |")
    if {_FUSED, _COPY} <= times[0].keys():
        copy = min(each[_COPY] for each in times if _COPY in each)
        share = copy / times[0][_FUSED]
        print(f"\nFused elementwise runs at {share:.0%} of the fastest copy's speed.")


def main() -> None:
    """Prints a table. What a framework could not run shows as nan."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", default="", help="a regular expression for their names")
    parser.add_argument("--size", type=int, default=8192, help="of a matrix; a multiple of 64")
    parser.add_argument("--seconds", type=float, default=0.5, help="for each row")
    parser.add_argument("--device", default="cuda", help="PyTorch's; `cpu` tries the command out")
    parser.add_argument("--worker", choices=_FRAMEWORKS, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.worker:
        return _measure(options)
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    times = []
    for framework in _FRAMEWORKS:
        command = [sys.executable, "-P", "-m", __spec__.name, *sys.argv[1:], "--worker", framework]
        lines = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout.splitlines()
        times.append({name: each for line in lines for name, each in json.loads(line).items()})
    _report(list(_chosen(options)), times)


if __name__ == "__main__":
    main()
