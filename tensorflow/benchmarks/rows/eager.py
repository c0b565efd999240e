"""Rows that Rillflow runs eagerly. The peers run them in every mode that they have."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..contenders import JAX, TORCH, UPSTREAM
from ..row import Steady
from ..targets import Lead
from . import mlp
from .arrays import doubling, expression, normal


def _product(namespace: Any) -> Callable[..., Any]:
    def multiply(a: Any, b: Any) -> Any:
        return a @ b

    return multiply


ROWS = (
    Steady(
        name="add",
        title="`a + a` on 4 floats",
        inputs=lambda: normal((4,)),
        code=expression(doubling),
        eager=True,
        targets=[Lead(4)],
    ),
    Steady(
        name="sgd_step",
        title="eager SGD step, MLP 64-64-64-10, batch 32",
        inputs=lambda: mlp.inputs((64, 64, 64, 10), batch=32),
        code=mlp.SGD_STEP,
        eager=True,
        # A compiled step is not an eager one, but users can choose it, so that lead is judged too.
        targets=[Lead(3, over=(UPSTREAM, TORCH, JAX), label="the fastest eager peer"), Lead(3)],
    ),
    Steady(
        name="matmul",
        title="float32 matmul, 1024x1024, all cores",
        inputs=lambda: normal((1024, 1024), (1024, 1024)),
        code=expression(_product),
        eager=True,
        flops=2 * 1024**3,
        bytes=3 * 4 * 1024**2,
        targets=[Lead(1.1)],
    ),
)
