"""The kinds of row. A row says what to run and what to expect, and `measure` runs it."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .contenders import FRAMEWORKS, RILLFLOW, Contender
from .targets import Target


@dataclasses.dataclass(frozen=True)
class Mode:
    """How a contender runs a function.

    Attributes:
      compile: `tf.function`, `torch.compile`, `jax.jit` or the like, or else the identity.
      compiled: Whether that is the framework's optimizing compiler.
    """

    compile: Callable[[Any], Any]
    compiled: bool


# A function, followed by its arguments. It returns one tensor, which is compared.
Work = tuple[Any, ...]
# Takes the framework's module, a `Mode` and the row's inputs.
Implementation = Callable[..., Work]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Row:
    """What every row has.

    Attributes:
      name: Selects it on the command line.
      title: Says what the work is.
      targets: What Rillflow must reach.
      peers: Who runs it besides Rillflow.
      tolerance: How far results may differ, relative to their largest magnitude.
    """

    name: str
    title: str
    targets: Sequence[Target] = ()
    peers: Sequence[Contender] = FRAMEWORKS
    tolerance: float = 1e-4

    @property
    def contenders(self) -> list[Contender]:
        """Rillflow, and then the peers."""
        return [RILLFLOW, *self.peers]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Steady(Row):
    """The time of one call among many, in a process that is warm.

    Attributes:
      inputs: Makes the same NumPy arrays, or other arguments, for everyone.
      code: The implementation for each framework. Rillflow and upstream share one.
      eager: Whether plain TensorFlow code runs eagerly, rather than in a `tf.function`.
      steps: How many steps a call makes. The figure is the time of one.
      flops: The arithmetic in one step, if its share of the machine's ceiling should be shown.
      bytes: What one step must read and write, at the least.
      calls_before_comparing: Enough to get past compiling, and for training to show its updates.
      imports: By framework, another module that counts as part of its import.
      exports: Functions of a framework's module, run first and in this order by the given peers.
        They leave files for the others in the folder that the environment variable
        BENCHMARK_FOLDER names, and may return `flops` and `bytes` by name.
    """

    inputs: Callable[[], Sequence[Any]]
    code: Mapping[str, Implementation]
    eager: bool = False
    steps: int = 1
    flops: float = 0
    bytes: float = 0
    calls_before_comparing: int = 3
    imports: Mapping[str, str] = dataclasses.field(default_factory=dict)
    exports: Mapping[Contender, Callable[[Any], Any]] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True, kw_only=True)
class FirstCall(Steady):
    """The time of the first call of a new function, with its tracing and compiling.

    Attributes:
      fresh_process: Whether each sample gets a new process, so that it also pays for what a
        framework loads or caches on first use. The import is never counted.
    """

    fresh_process: bool = True


@dataclasses.dataclass(frozen=True, kw_only=True)
class Script(Row):
    """The time, peak memory and output of a whole process.

    Attributes:
      code: The program for each framework. It may leave a number in `result`, to be compared.
      preparation: A program that the first peer runs once beforehand. It may leave files for the
        others in the folder that the environment variable BENCHMARK_FOLDER names.
    """

    code: Mapping[str, str]
    preparation: str = ""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Growth(Row):
    """What a process's resident memory gains over many steps.

    Attributes:
      code: A program that defines `step(number)`.
      steps: How many are made, after a tenth as many to warm up.
    """

    code: str
    steps: int
    peers: Sequence[Contender] = ()


@dataclasses.dataclass(frozen=True, kw_only=True)
class WheelSize(Row):
    """The size of the wheel's file."""

    peers: Sequence[Contender] = ()
