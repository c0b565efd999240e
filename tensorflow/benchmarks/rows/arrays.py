"""Seeded inputs, and rows that are one expression of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..row import Implementation, Mode, Work


def normal(*shapes: tuple[int, ...]) -> list[Any]:
    """Returns a float32 array of each shape, the same on every call."""
    generator = np.random.default_rng(0)
    return [generator.standard_normal(shape, np.float32) for shape in shapes]


def expression(build: Callable[[Any], Callable[..., Any]]) -> dict[str, Implementation]:
    """Implements a function that reads the same in all frameworks.

    `build` takes the namespace that holds `tanh` and the like, and returns the function.
    """

    def tensorflow(tf: Any, mode: Mode, *arrays: Any) -> Work:
        return mode.compile(build(tf)), *map(tf.constant, arrays)

    def pytorch(torch: Any, mode: Mode, *arrays: Any) -> Work:
        return mode.compile(build(torch)), *map(torch.tensor, arrays)

    def jax(jax: Any, mode: Mode, *arrays: Any) -> Work:
        return mode.compile(build(jax.numpy)), *map(jax.numpy.array, arrays)

    return {"tensorflow": tensorflow, "torch": pytorch, "jax": jax}


def doubling(namespace: Any) -> Callable[..., Any]:
    """Builds `a + a`."""

    def double(a: Any) -> Any:
        return a + a

    return double
