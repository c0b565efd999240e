"""Dropout: zeroing a random share of the elements, and scaling the others to make up for it."""

from __future__ import annotations

import numbers
from collections.abc import Callable

from tensorflow.python.framework import context, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.random.keyed import AlgorithmLike
from tensorflow.python.random.seeds import seed_attributes
from tensorflow.python.random.stateless import stateless_uniform


def _noise_shape(x: Tensor, noise_shape: TensorLike | None) -> TensorLike:
    if noise_shape is None:
        sizes = x._dims
        return raw.Shape(x) if sizes is None or None in sizes else sizes
    if isinstance(noise_shape, Tensor) or all(size is not None for size in noise_shape):
        return noise_shape
    sizes, rank = raw.Shape(x), len(noise_shape)
    return [sizes[i - rank] if size is None else size for i, size in enumerate(noise_shape)]


def general_dropout(
    x: TensorLike,
    rate: TensorLike,
    uniform_sampler: Callable[..., Tensor],
    noise_shape: TensorLike | None = None,
    name: str | None = None,
) -> Tensor:
    """`dropout` with numbers in [0, 1) from `uniform_sampler(shape=..., dtype=...)`."""
    x = convert_to_tensor(x)
    dtype = x.dtype
    if not dtype.is_floating:
        raise ValueError(f"Dropout scales `x`, which must be floating, but it is {dtype.name}.")
    if isinstance(rate, (float, numbers.Real)):
        if not 0 <= float(rate) < 1:
            raise ValueError(f"`rate` must be in [0, 1), but is {rate}.")
        if rate == 0:
            return x
        scaled = raw.Mul(x, 1 / (1 - float(rate)))
        rate = float(rate)
    elif hasattr(rate, "__tf_tensor__"):
        rate = convert_to_tensor(rate)
        if rate.ndim or rate.dtype != dtype:
            raise ValueError(
                f"`rate` must be a {dtype.name} scalar, but is {rate.dtype.name}{rate.shape}."
            )
        scaled = raw.RealDiv(x, 1 - rate)
    else:
        raise ValueError(f"`rate` must be a number or a scalar tensor, but is {rate!r}.")
    noise = uniform_sampler(shape=_noise_shape(x, noise_shape), dtype=dtype)
    result: Tensor = raw.SelectV2(raw.GreaterEqual(noise, rate), scaled, 0, name=name)
    if not context.executing_eagerly():
        result.set_shape(x.shape)
    return result


def dropout(
    x: TensorLike,
    rate: TensorLike,
    noise_shape: TensorLike | None = None,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Zeroes each element with probability `rate`, and divides the others by 1 - rate.

    Elements are kept or dropped together along the axes where `noise_shape` is 1. A size of None
    there stands for that of `x`.
    """
    # A seed is used up even at a rate of zero, so that later ops do not depend on the rate.
    seeds = seed_attributes(seed)

    def sample(shape: TensorLike, dtype: DType) -> Tensor:
        return raw.RandomUniform(shape, dtype=dtype, **seeds)

    return general_dropout(x, rate, sample, noise_shape, name)


def stateless_dropout(
    x: TensorLike,
    rate: TensorLike,
    seed: TensorLike,
    rng_alg: AlgorithmLike | None = None,
    noise_shape: TensorLike | None = None,
    name: str | None = None,
) -> Tensor:
    """`dropout` whose choice is a function of `seed`, a pair of integers."""

    def sample(shape: TensorLike, dtype: DType) -> Tensor:
        return stateless_uniform(
            shape, seed, dtype=dtype, alg="auto_select" if rng_alg is None else rng_alg
        )

    return general_dropout(x, rate, sample, noise_shape, name)
