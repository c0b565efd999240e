"""Rows for what Rillflow costs before it does any work."""

from __future__ import annotations

from ..contenders import JAX, NUMPY, TORCH, UPSTREAM
from ..row import Script, WheelSize
from ..targets import PeakMemory, Silence, SizeUnder, TimeAtMost


def _first_matmul(module: str, constructor: str) -> str:
    return f"import {module}\na = {constructor}([[1., 2.], [3., 4.]])\nresult = (a @ a)[1, 1]"


ROWS = (
    Script(
        name="import",
        title="import and a first matmul, beside `import numpy` alone",
        code={
            "numpy": "import numpy",
            "tensorflow": _first_matmul("tensorflow", "tensorflow.constant"),
            "torch": _first_matmul("torch", "torch.tensor"),
            "jax": _first_matmul("jax", "jax.numpy.array"),
        },
        peers=[NUMPY, UPSTREAM, TORCH, JAX],
        targets=[TimeAtMost(1.5, of=NUMPY), PeakMemory(60e6), Silence()],
    ),
    WheelSize(name="wheel", title="the wheel", targets=[SizeUnder(20e6)]),
)
