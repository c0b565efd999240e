"""Random numbers that are a function of `seed`, a pair of int32 or int64 numbers."""

from __future__ import annotations

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.random.arguments import class_dtype, floating, rescale
from tensorflow.python.random.keyed import AlgorithmLike, Place, algorithm_number, uniform_at


def place_of_seed(seed: TensorLike, alg: AlgorithmLike | None) -> Place:
    """The start of the stream that `seed` names."""
    number = algorithm_number("auto_select" if alg is None else alg)
    key, counter = raw.StatelessRandomGetKeyCounter(seed)
    return key, counter, number


def stateless_uniform(
    shape: TensorLike,
    seed: TensorLike,
    minval: TensorLike | None = 0,
    maxval: TensorLike | None = None,
    dtype: DType = dtypes.float32,
    name: str | None = None,
    alg: AlgorithmLike = "auto_select",
) -> Tensor:
    """Draws uniformly from [minval, maxval), or from all integers of `dtype` if both are None."""
    return uniform_at(lambda: place_of_seed(seed, alg), shape, minval, maxval, dtype, name)


def stateless_normal(
    shape: TensorLike,
    seed: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DType = dtypes.float32,
    name: str | None = None,
    alg: AlgorithmLike = "auto_select",
) -> Tensor:
    """Draws from a normal distribution."""
    samples = raw.StatelessRandomNormalV2(shape, *place_of_seed(seed, alg), floating(dtype))
    return rescale(samples, stddev, mean, name)


def stateless_truncated_normal(
    shape: TensorLike,
    seed: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DType = dtypes.float32,
    name: str | None = None,
    alg: AlgorithmLike = "auto_select",
) -> Tensor:
    """Draws from the part of a normal distribution within two `stddev` of its mean."""
    samples = raw.StatelessTruncatedNormalV2(shape, *place_of_seed(seed, alg), floating(dtype))
    return rescale(samples, stddev, mean, name)


def stateless_categorical(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: TensorLike,
    dtype: DType = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    """Draws `num_samples` classes for each row of unnormalized log-probabilities."""
    return raw.StatelessMultinomial(logits, num_samples, seed, class_dtype(dtype), name=name)


def stateless_shuffle(
    value: TensorLike, seed: TensorLike, alg: AlgorithmLike = "auto_select", name: str | None = None
) -> Tensor:
    """Puts the rows of `value` in a random order."""
    return raw.StatelessShuffle(value, *place_of_seed(seed, alg), name=name)


def split(seed: TensorLike, num: TensorLike = 2, alg: AlgorithmLike = "auto_select") -> Tensor:
    """Derives `num` independent seeds, as a matrix of shape [num, 2]."""
    seed = convert_to_tensor(seed)
    return stateless_uniform([num, 2], seed, None, None, seed.dtype, alg=alg)


def fold_in(seed: TensorLike, data: TensorLike, alg: AlgorithmLike = "auto_select") -> Tensor:
    """Derives a seed from `seed` and the integer `data`, such as a step or a replica's number."""
    data = convert_to_tensor(data)
    return raw.Pack([stateless_uniform((), seed, None, None, data.dtype, alg=alg), data])


def random_index_shuffle(
    index: TensorLike,
    seed: TensorLike,
    max_index: TensorLike,
    rounds: int = 4,
    name: str | None = None,
) -> Tensor:
    """`index_shuffle` with seeds of three numbers, and a cipher of so many `rounds`."""
    return raw.RandomIndexShuffle(index, seed, max_index, rounds, name=name)


def index_shuffle(index: TensorLike, seed: TensorLike, max_index: TensorLike) -> Tensor:
    """Where a random permutation of `[0, max_index]`, which is never stored, takes `index`.

    Each argument may be one for all, or a list with one for each result.
    """
    pairs = convert_to_tensor(seed)
    triples = raw.ConcatV2([raw.ZerosLike(pairs[..., :1]), pairs], -1)
    return random_index_shuffle(index, triples, max_index)


stateless_split = split
stateless_fold_in = fold_in
