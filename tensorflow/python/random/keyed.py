"""Sampling from a given place in a stream, for the stateless functions and for generators."""

from __future__ import annotations

import enum
from collections.abc import Callable

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.random.arguments import stretch

# A key, a counter and an algorithm, as the stateless ops take them.
Place = tuple[Tensor, Tensor, TensorLike]


class Algorithm(enum.Enum):
    """A way to make random bits. `AUTO_SELECT` means Philox."""

    PHILOX = 1
    THREEFRY = 2
    AUTO_SELECT = 3


AlgorithmLike = Algorithm | str | int | Tensor

_NAMED = {"philox": 1, "threefry": 2, "autoselect": 3}


def algorithm_number(alg: AlgorithmLike) -> int | Tensor:
    """The number by which ops know an algorithm."""
    if isinstance(alg, str):
        number = _NAMED.get(alg.strip().lower().replace("-", "").replace("_", ""))
        if number is None:
            raise ValueError(
                f"`alg` must be 'philox', 'threefry' or 'auto_select', but is {alg!r}."
            )
        return number
    if isinstance(alg, Tensor):
        return alg
    if isinstance(alg, (Algorithm, int)):
        return Algorithm(alg).value
    raise TypeError(f"`alg` must be an Algorithm, or the name or number of one, but is {alg!r}.")


def uniform_at(
    find_place: Callable[[], Place],
    shape: TensorLike,
    minval: TensorLike | None,
    maxval: TensorLike | None,
    dtype: DType,
    name: str | None,
) -> Tensor:
    """Uniform samples. The place is asked for only once the dtype and bounds are found to agree."""
    dtype = dtypes.as_dtype(dtype)
    if dtype.is_floating:
        if minval is None:
            raise ValueError(f"`minval` may be None only for integers, but dtype is {dtype.name}.")
        samples = raw.StatelessRandomUniformV2(shape, *find_place(), dtype)
        return stretch(samples, minval, maxval, name)
    if not dtype.is_integer or dtype.size < 4:
        raise ValueError(
            f"`dtype` must be floating, or an integer of 32 or 64 bits, but is {dtype.name}."
        )
    if minval is None and maxval is None:
        return raw.StatelessRandomUniformFullIntV2(shape, *find_place(), dtype, name=name)
    if minval is None or maxval is None:
        raise ValueError(
            "For integers, `minval` and `maxval` must both be given or both be None, but they are "
            f"{minval} and {maxval}."
        )
    bounds = convert_to_tensor(minval, dtype), convert_to_tensor(maxval, dtype)
    return raw.StatelessRandomUniformIntV2(shape, *find_place(), *bounds, name=name)
