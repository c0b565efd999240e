"""What the machine can do at most, and so the least time that some work can take."""

from __future__ import annotations

import dataclasses
import subprocess
from pathlib import Path

from .row import Steady


@dataclasses.dataclass(frozen=True)
class Ceilings:
    """Rates a second on all cores: of float32 operations, and of bytes read plus written."""

    flops: float
    bytes: float

    @classmethod
    def measure(cls, program: Path) -> Ceilings:
        """Runs the program that is built from ceilings_main.cc."""
        return cls(*map(float, subprocess.check_output([program]).split()))

    @classmethod
    def best(cls, measured: list[Ceilings]) -> Ceilings | None:
        """Returns the highest of each rate, if there is any."""
        if not measured:
            return None
        return cls(max(one.flops for one in measured), max(one.bytes for one in measured))

    def floor(self, row: Steady) -> tuple[float, str]:
        """Returns the least seconds for a step of `row`, and what sets them."""
        return max((row.flops / self.flops, "arithmetic"), (row.bytes / self.bytes, "memory"))
