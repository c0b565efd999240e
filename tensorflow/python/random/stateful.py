"""Random numbers that differ from call to call. `seeds.set_seed` says how to repeat them."""

from __future__ import annotations

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.random.arguments import class_dtype, floating, rescale, stretch
from tensorflow.python.random.seeds import seed_attributes


def uniform(
    shape: TensorLike,
    minval: TensorLike = 0,
    maxval: TensorLike | None = None,
    dtype: DType = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draws uniformly from [minval, maxval). Integers need a `maxval`; otherwise it is 1."""
    dtype = dtypes.as_dtype(dtype)
    if dtype.is_floating:
        samples = raw.RandomUniform(shape, dtype=dtype, **seed_attributes(seed))
        return stretch(samples, minval, maxval, name)
    if dtype not in (dtypes.int32, dtypes.int64):
        raise ValueError(f"`dtype` must be floating, int32 or int64, but is {dtype.name}.")
    if maxval is None:
        raise ValueError(f"Must specify maxval for the integer dtype {dtype.name}.")
    bounds = convert_to_tensor(minval, dtype), convert_to_tensor(maxval, dtype)
    return raw.RandomUniformInt(shape, *bounds, name=name, **seed_attributes(seed))


def normal(
    shape: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DType = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draws from a normal distribution."""
    samples = raw.RandomStandardNormal(shape, dtype=floating(dtype), **seed_attributes(seed))
    return rescale(samples, stddev, mean, name)


def truncated_normal(
    shape: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DType = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draws from the part of a normal distribution within two `stddev` of its mean."""
    samples = raw.TruncatedNormal(shape, dtype=floating(dtype), **seed_attributes(seed))
    return rescale(samples, stddev, mean, name)


def shuffle(value: TensorLike, seed: int | None = None, name: str | None = None) -> Tensor:
    """Puts the rows of `value` in a random order."""
    return raw.RandomShuffle(value, name=name, **seed_attributes(seed))


def categorical(
    logits: TensorLike,
    num_samples: TensorLike,
    dtype: DType | None = None,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draws `num_samples` classes for each row of unnormalized log-probabilities."""
    return raw.Multinomial(
        logits, num_samples, output_dtype=class_dtype(dtype), name=name, **seed_attributes(seed)
    )
