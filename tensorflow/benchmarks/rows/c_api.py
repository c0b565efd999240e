"""Rows for the C API. Each contender compiles c_api.c against its own headers and library."""

from __future__ import annotations

import ctypes
import dataclasses
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..contenders import RILLFLOW, UPSTREAM
from ..figures import Figures
from ..row import Mode, Steady, Work
from ..targets import Lead, Status, Verdict

_CALLS = 1000


@dataclasses.dataclass(frozen=True)
class _Within:
    """Rillflow takes at most this many milliseconds."""

    limit: float

    def __str__(self) -> str:
        return f"within {self.limit:g} ms"

    def judge(self, figures: Figures, earlier: Mapping[str, Figures]) -> Verdict:
        taken = figures[RILLFLOW].value * 1e3
        return Verdict(Status.MET if taken <= self.limit else Status.MISSED, f"{taken:.1f} ms")


def _compile(tf: Any, *flags: str) -> str:
    """Returns the path of a new binary. TensorFlow has the C API in two libraries."""
    descriptor, binary = tempfile.mkstemp(dir=os.environ.get("BENCHMARK_FOLDER"))
    os.close(descriptor)
    folder = tf.sysconfig.get_lib()
    command = [os.environ.get("CC", "cc"), "-O2", *flags, str(Path(__file__).with_suffix(".c"))]
    command += [f"-I{tf.sysconfig.get_include()}", f"-L{folder}", f"-Wl,-rpath,{folder}"]
    command += ["-l:libtensorflow_cc.so.2", "-l:libtensorflow_framework.so.2"]
    subprocess.run([*command, "-Wl,--allow-shlib-undefined", "-o", binary], check=True)
    return binary


def _loop(tf: Any, mode: Mode, name: str) -> Work:
    function = getattr(ctypes.CDLL(_compile(tf, "-shared", "-fPIC")), name)
    function.restype = ctypes.c_float
    return function, _CALLS


def _program(tf: Any, mode: Mode) -> Work:
    return lambda binary: float(subprocess.check_output([binary])), _compile(tf)


def _loop_row(name: str, title: str) -> Steady:
    return Steady(
        name=f"c_{name}",
        title=title,
        inputs=lambda: [name],
        code={"tensorflow": _loop},
        steps=_CALLS,
        peers=[UPSTREAM],
        targets=[Lead(5, (UPSTREAM,), UPSTREAM.name)],
    )


ROWS = (
    _loop_row("execute", "`TFE_Execute` of a 2x2 sum, with making and deleting the op"),
    _loop_row("session_run", "`TF_SessionRun` of a 16-unit dense layer on one row"),
    Steady(
        name="c_start",
        title="a C program that builds that graph and runs it once, from start to exit",
        inputs=list,
        code={"tensorflow": _program},
        calls_before_comparing=1,
        peers=[UPSTREAM],
        targets=[_Within(50)],
    ),
)
