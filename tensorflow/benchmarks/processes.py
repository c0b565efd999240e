"""The processes in which contenders run."""

from __future__ import annotations

import contextlib
import dataclasses
import multiprocessing
import os
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from .contenders import Contender

_TIMEOUT_SECONDS = 600
# Ends every script. The kernel's own count of peak memory would include the parent's.
_SCRIPT_ENDING = """
import sys
with open(sys.argv[1], "w") as report, open("/proc/self/status") as status:
    report.write(f"{float(result) if 'result' in globals() else ''}\\n{status.read()}")
"""


class ContenderError(Exception):
    """A contender raised, crashed or hung."""


@dataclasses.dataclass(frozen=True)
class Setup:
    """Where things are installed.

    Attributes:
      wheel: The wheel's file.
      own_python: An interpreter that has the wheel installed.
      peers_python: An interpreter that has the peers installed.
      scratch: A folder for logs and for what `torch.compile` keeps between runs.
    """

    wheel: Path
    own_python: Path
    peers_python: Path
    scratch: Path

    def command(self, who: Contender) -> list[str]:
        """Starts the contender's interpreter, blind to the checkout and the current folder."""
        return [str(self.peers_python if who.is_peer else self.own_python), "-I"]

    def variables(self) -> dict[str, str]:
        """The environment variables of a contender."""
        inherited = {
            key: value for key, value in os.environ.items() if not key.startswith("PYTHON")
        }
        own = {"TORCHINDUCTOR_CACHE_DIR": self.scratch / "torch", "BENCHMARK_FOLDER": self.scratch}
        return {**{key: str(path) for key, path in own.items()}, **inherited}


class Worker:
    """A process that holds one framework.

    It is stopped between requests, so that its spinning threads take nothing from the others.
    """

    def __init__(self, setup: Setup, who: Contender) -> None:
        self._connection, theirs = multiprocessing.Pipe()
        self._log = setup.scratch / f"{who.framework if who.is_peer else 'rillflow'}.log"
        program = str(Path(__file__).with_name("worker_main.py"))
        with theirs, open(self._log, "a") as log:
            self._process = subprocess.Popen(
                [*setup.command(who), "-B", program, who.framework, str(theirs.fileno())],
                env=setup.variables(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                # Its own group, so that a signal also reaches the compilers that it starts.
                process_group=0,
            )

    @property
    def alive(self) -> bool:
        """Whether it can take another request."""
        return self._process.returncode is None

    def _signal(self, number: int) -> None:
        if self.alive:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, number)

    def call(self, method: str, *arguments: Any) -> Any:
        """Runs a method of the worker's `Timer`."""
        self._signal(signal.SIGCONT)
        try:
            self._connection.send((method, *arguments))
            if not self._connection.poll(_TIMEOUT_SECONDS):
                raise TimeoutError
            error, value = self._connection.recv()
        except (EOFError, OSError) as lost:
            self.close()
            what = "hung" if isinstance(lost, TimeoutError) else "ended"
            raise ContenderError(f"the process {what}; see {self._log}") from None
        self._signal(signal.SIGSTOP)
        if error:
            raise ContenderError(error)
        return value

    def close(self) -> None:
        """Ends the process."""
        self._signal(signal.SIGKILL)
        self._process.wait()
        self._connection.close()


class Workers:
    """One long-lived worker for each framework, started on first use and after a crash."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._workers: dict[tuple[str, bool], Worker] = {}

    def __getitem__(self, who: Contender) -> Worker:
        key = who.framework, who.is_peer
        if key not in self._workers or not self._workers[key].alive:
            self._workers[key] = Worker(self.setup, who)
        return self._workers[key]

    def close(self) -> None:
        """Ends every worker."""
        for worker in self._workers.values():
            worker.close()


@dataclasses.dataclass(frozen=True)
class ScriptRun:
    """What one run of a script took, and gave."""

    seconds: float
    peak_bytes: int
    printed: str
    result: float | None


def memory_field(status: str, field: str) -> int:
    """Returns the bytes that a field of a process's status file gives."""
    (kibibytes,) = re.findall(rf"{field}:\s*(\d+)", status)
    return int(kibibytes) * 1024


def run_script(setup: Setup, who: Contender, source: str) -> ScriptRun:
    """Runs `source` in a new process."""
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        # With no timeout: waiting with one polls, which would coarsen the time.
        process = subprocess.run(
            [*setup.command(who), "-c", source + _SCRIPT_ENDING, report.name],
            env=setup.variables(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        seconds = time.perf_counter() - start
        if process.returncode:
            last_line = process.stdout.strip().rpartition("\n")[2]
            raise ContenderError(f"exit status {process.returncode}: {last_line}")
        result, _, status = report.read().partition("\n")
    return ScriptRun(
        seconds, memory_field(status, "VmHWM"), process.stdout, float(result) if result else None
    )
