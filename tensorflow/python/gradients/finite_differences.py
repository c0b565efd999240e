"""`tf.test.compute_gradient`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.gradients.tape import GradientTape


def _parts(value: Any) -> np.ndarray:
    """A flat copy, in which each complex number is its real and then its imaginary part."""
    flat = np.array(value).ravel()
    return flat.view(flat.real.dtype)


def _from_parts(parts: np.ndarray, like: Any) -> Any:
    return convert_to_tensor(parts.view(like.dtype.as_numpy_dtype).reshape(like.shape))


def compute_gradient(
    f: Callable[..., Any], x: Any, delta: float | None = None
) -> tuple[tuple[np.ndarray, ...], tuple[np.ndarray, ...]]:
    """Returns the Jacobians of `f(*x)` for each argument: by gradients, and by differences.

    Each has a row per element of the result and a column per element of the argument, where a
    complex element counts as two. `delta` is the step, by default 1/1024.
    """
    if not isinstance(x, (list, tuple)):
        raise ValueError(f"`x` must be a list or tuple of the arguments of `f`, not {type(x)}.")
    step = 1 / 1024 if delta is None else delta
    arguments = [convert_to_tensor(item) for item in x]
    with GradientTape(persistent=True) as tape:
        tape.watch(arguments)
        y = convert_to_tensor(f(*arguments))
    seeds = np.eye(_parts(y).size, dtype=_parts(y).dtype)

    def moved(position: int, element: int, distance: float) -> np.ndarray:
        parts = _parts(arguments[position])
        parts[element] += distance
        changed = _from_parts(parts, arguments[position])
        result = f(*arguments[:position], changed, *arguments[position + 1 :])
        return _parts(convert_to_tensor(result))

    analytic, numeric = [], []
    for position, argument in enumerate(arguments):
        parts = _parts(argument)
        exact, estimate = np.zeros((2, len(seeds), parts.size), parts.dtype)
        for row, seed in enumerate(seeds):
            gradient = tape.gradient(y, argument, _from_parts(seed, y), "zero")
            exact[row] = _parts(convert_to_tensor(gradient))
        for column in range(parts.size):
            rise = moved(position, column, step) - moved(position, column, -step)
            estimate[:, column] = rise / (2 * step)
        analytic.append(exact)
        numeric.append(estimate)
    return tuple(analytic), tuple(numeric)
