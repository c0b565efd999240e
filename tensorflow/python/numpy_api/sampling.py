"""`tf.experimental.numpy.random`."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.numpy_api.axes import (
    as_vector,
)
from tensorflow.python.numpy_api.promotion import (
    asarray,
    result_type,
)
from tensorflow.python.random import seeds, stateful, variates


def _shape(size: Any) -> Tensor:
    return as_vector([] if size is None else size)


def seed(s: Any) -> None:
    """Sets the global seed, as `tf.random.set_seed` does."""
    try:
        number = int(s)
    except TypeError:
        raise ValueError(f"A seed must be an integer, but got {s!r}.") from None
    seeds.set_seed(number)


def standard_normal(size: Any = None) -> Tensor:
    """Samples of the normal distribution with mean 0 and variance 1."""
    return stateful.normal(_shape(size), dtype=result_type(float))


def randn(*args: Any) -> Tensor:
    """`standard_normal`, with the sizes as separate arguments."""
    return standard_normal(args)


def uniform(low: TensorLike = 0.0, high: TensorLike = 1.0, size: Any = None) -> Tensor:
    """Uniform samples of [low, high), by default one for each pair of bounds."""
    low, high = asarray(low, float), asarray(high, float)
    shape = raw.BroadcastArgs(raw.Shape(low), raw.Shape(high)) if size is None else _shape(size)
    return stateful.uniform(shape, low, high, low.dtype)


def random(size: Any = None) -> Tensor:
    """Uniform samples of [0, 1)."""
    return uniform(size=size)


def rand(*size: Any) -> Tensor:
    """`random`, with the sizes as separate arguments."""
    return uniform(size=size)


def randint(low: Any, high: Any = None, size: Any = None, dtype: Any = np.int64) -> Tensor:
    """Uniform integers of [low, high), or of [0, low)."""
    dtype = result_type(dtype)
    if dtype not in (dtypes.int32, dtypes.int64):
        raise ValueError(f"randint: dtype must be int32 or int64, but is {dtype.name}.")
    low, high = (0, low) if high is None else (low, high)
    return stateful.uniform(_shape(size), asarray(low, dtype), asarray(high, dtype), dtype)


def poisson(lam: TensorLike = 1.0, size: Any = None) -> Tensor:
    """Samples of the Poisson distribution with mean `lam`."""
    return variates.poisson(_shape(size), lam, dtype=dtypes.int64)
