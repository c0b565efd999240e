"""Tries calls of ops in a child process, so that a crash or a hang can be told with its call."""

from __future__ import annotations

import dataclasses
import math
import mmap
import os
import signal
import traceback
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.testing.bad_calls.arguments import Call
from tensorflow.python.testing.bad_calls.random_calls import CallMaker
from tensorflow.python.testing.bad_calls.sandbox import Sandbox, confined
from tensorflow.python.testing.bad_calls.trial import ACCEPTED, LARGE, REFUSALS, Trial
from tensorflow.python.testing.tracing import KNOWLEDGE

# One call in this many is also traced, compiled and differentiated.
THOROUGH_EVERY = 8
_CALLS_BETWEEN_RESTORES = 25
_MOST_CPU_SECONDS = 10
_MOST_SECONDS = 120
_WIDEST_BEAM = 1000
# Loops and pipelines may rightly go on and on. They are interrupted after so many CPU-seconds.
_PATIENCE = {"While": 0.01, "Dataset": 1.0, "Iterator": 1.0}
_COLLECTIVE_SECONDS = 0.001
_ENDINGS = {-signal.SIGPROF: "ran for too long", -signal.SIGALRM: "waited for too long"}
_CALLS, _ACCEPTED, _THOROUGH, _IS_DONE = range(4)


class _Interrupted(BaseException):
    """Stops a loop that rightly never ends, as Ctrl-C would."""


@dataclasses.dataclass
class Findings:
    """The counts of a search, and the first fault of each op."""

    calls: int
    accepted: int
    thorough: int
    never_accepted: list[str]
    faults: list[str]


class Search:
    """Shares `calls` among the ops by their numbers of arguments. Each op has its own seed."""

    def __init__(self, valid: dict[str, list[Call]], calls: int, seed: int, sandbox: Sandbox):
        self._valid, self._seed, self._sandbox = valid, seed, sandbox
        self._names = list(valid)
        weights = [len(getattr(raw, name).keywords) for name in valid]
        self._quotas = [math.ceil(calls * weight / sum(weights)) for weight in weights]
        # The child writes these, and the parent reads them whatever becomes of it.
        self._counts = memoryview(mmap.mmap(-1, 32 * len(valid))).cast("q", (len(valid), 4))
        self._last_call = mmap.mmap(-1, 1 << 13)
        self._output = os.open(sandbox.root / "output", os.O_CREAT | os.O_RDWR)

    def run(self, only: Sequence[str]) -> Findings:
        """Searches the ops in `only`. After a fault, it goes on with the next."""
        places, faults = [self._names.index(name) for name in only], []
        while remaining := [i for i in places if not self._counts[i, _IS_DONE]]:
            if (child := os.fork()) == 0:
                self._be_child(remaining)
            if code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
                place = next(i for i in remaining if not self._counts[i, _IS_DONE])
                self._counts[place, _IS_DONE] = 1
                faults.append(self._describe_fault(self._names[place], code))
                print(faults[-1], flush=True)
        calls, accepted, thorough, _ = np.asarray(self._counts).sum(0).tolist()
        never = [self._names[i] for i in places if not self._counts[i, _ACCEPTED]]
        return Findings(calls, accepted, thorough, never, faults)

    def _describe_fault(self, name: str, code: int) -> str:
        call = self._last_call[:].partition(b"\0")[0].decode(errors="replace")
        lines = os.pread(self._output, 1 << 13, 0).decode(errors="replace").splitlines()
        ending = _ENDINGS.get(code, f"ended with {code}")
        return "\n  ".join([f"{name} {ending} on {call}", *(line[:240] for line in lines[:16])])

    def _be_child(self, places: list[int]) -> NoReturn:
        try:
            os.dup2(self._output, 1)
            os.dup2(self._output, 2)
            self._sandbox.enter()
            signal.signal(signal.SIGVTALRM, _interrupt)
            with np.errstate(all="ignore"):
                for place in places:
                    self._search(place)
                    self._counts[place, _IS_DONE] = 1
            os._exit(0)
        except BaseException:
            os.write(2, traceback.format_exc(-2).encode(errors="replace"))
        finally:
            os._exit(1)

    def _search(self, place: int) -> None:
        """Calls that reach a new outcome are changed further, which leads past the first checks."""
        name, counts = self._names[place], self._counts
        valid, description = self._valid[name], _core.describe_op(name)
        inputs, does_io = [item["name"] for item in description["inputs"]], description["does_io"]
        maker = CallMaker(name, self._seed, valid)
        outcomes, accepted, refused = set(), list(valid), []
        pools = [[], refused, valid, valid, valid, accepted, accepted, accepted]
        call = valid[0] if valid else maker.fresh()
        # The others wait for the rest of their group, and rightly for ever without a timeout.
        fixed = {"timeout_seconds": _COLLECTIVE_SECONDS} if name.startswith("Collective") else {}
        raw._ReleaseSharedResources("")
        _core.clear_kernel_states()
        self._sandbox.restore()
        while counts[place, _CALLS] < self._quotas[place]:
            made = (confined(name, call) if does_io else call) | fixed
            # A wider beam is rightly filled, for as long as memory lasts.
            if made.get("beam_width", 0) > _WIDEST_BEAM:
                made["beam_width"] = _WIDEST_BEAM
            self._announce(made)
            try:
                trial = Trial(name, inputs, made)
            except REFUSALS:
                pass
            else:
                counts[place, _CALLS] += 1
                outcome = self._try(trial, place, maker)
                if outcome == ACCEPTED:
                    accepted.append(call)
                elif outcome != LARGE and outcome not in outcomes:
                    outcomes.add(outcome)
                    refused.append(call)
                if does_io and counts[place, _CALLS] % _CALLS_BETWEEN_RESTORES == 0:
                    self._sandbox.restore()
            pool = maker.choice(pools)
            call = maker.mutated(maker.choice(pool)) if pool else maker.fresh()

    def _announce(self, call: Call) -> None:
        text = repr(call).encode()[: len(self._last_call) - 1] + b"\0"
        self._last_call[: len(text)] = text
        if os.lseek(self._output, 0, os.SEEK_CUR):
            os.ftruncate(self._output, os.lseek(self._output, 0, os.SEEK_SET))
        signal.setitimer(signal.ITIMER_PROF, _MOST_CPU_SECONDS)
        signal.alarm(_MOST_SECONDS)

    def _try(self, trial: Trial, place: int, maker: CallMaker) -> str:
        patience = next((s for word, s in _PATIENCE.items() if word in self._names[place]), 0)
        is_thorough = maker.choice(range(THOROUGH_EVERY)) == 0
        knowledge = maker.choice(KNOWLEDGE)
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, patience)
            outcome = trial.run()
            self._counts[place, _ACCEPTED] += outcome in (ACCEPTED, LARGE)
            if is_thorough and outcome != LARGE:
                self._counts[place, _THOROUGH] += 1
                trial.check_other_modes(outcome == ACCEPTED, knowledge)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except _Interrupted:
            return LARGE
        return outcome


def _interrupt(*_: Any) -> NoReturn:
    raise _Interrupted
