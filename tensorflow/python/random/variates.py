"""Samples from distributions with parameters, whose gradients keep a sample at its quantile.

The stateful functions append the parameters' shape to `shape`. For the stateless ones, `shape` is
the whole shape, to which the parameters broadcast.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.random.arguments import binomial_parameters
from tensorflow.python.random.seeds import seed_attributes
from tensorflow.python.random.stateless import place_of_seed

_LEAST_NORMAL = {dtypes.float16: 2.0**-14, dtypes.float64: 2.0**-1022}


def _gamma(
    draw: Callable[[Tensor], Tensor],
    alpha: TensorLike,
    beta: TensorLike | None,
    dtype: Any,
    name: str | None,
) -> Tensor:
    shapes = convert_to_tensor(alpha, dtype)
    if beta is None:
        samples = draw(shapes)
    else:
        rates = convert_to_tensor(beta, dtype)
        both = raw.BroadcastArgs(raw.Shape(shapes), raw.Shape(rates))
        samples = raw.RealDiv(draw(raw.BroadcastTo(shapes, both)), rates)
    return raw.Maximum(samples, _LEAST_NORMAL.get(samples.dtype, 2.0**-126), name=name)


def gamma(
    shape: TensorLike,
    alpha: TensorLike,
    beta: TensorLike | None = None,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draws from gamma distributions of shape `alpha` and rate `beta`. No sample is zero."""
    return _gamma(
        lambda shapes: raw.RandomGamma(shape, shapes, **seed_attributes(seed)),
        alpha,
        beta,
        dtype,
        name,
    )


def stateless_gamma(
    shape: TensorLike,
    seed: TensorLike,
    alpha: TensorLike,
    beta: TensorLike | None = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Draws from gamma distributions of shape `alpha` and rate `beta`. No sample is zero."""
    place = place_of_seed(seed, None)
    return _gamma(
        lambda shapes: raw.StatelessRandomGammaV3(shape, *place, shapes), alpha, beta, dtype, name
    )


def poisson(
    shape: TensorLike,
    lam: TensorLike,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draws from Poisson distributions of mean `lam`."""
    return raw.RandomPoissonV2(shape, lam, dtype=dtype, name=name, **seed_attributes(seed))


def stateless_poisson(
    shape: TensorLike,
    seed: TensorLike,
    lam: TensorLike,
    dtype: Any = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """Draws from Poisson distributions of mean `lam`."""
    return raw.StatelessRandomPoisson(shape, seed, lam, dtype, name=name)


def stateless_binomial(
    shape: TensorLike,
    seed: TensorLike,
    counts: TensorLike,
    probs: TensorLike,
    output_dtype: Any = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """Draws the number of successes in `counts` trials of probability `probs`."""
    parameters = binomial_parameters(counts, probs)
    return raw.StatelessRandomBinomial(shape, seed, *parameters, output_dtype, name=name)


def stateless_parameterized_truncated_normal(
    shape: TensorLike,
    seed: TensorLike,
    means: TensorLike = 0.0,
    stddevs: TensorLike = 1.0,
    minvals: TensorLike = -2.0,
    maxvals: TensorLike = 2.0,
    name: str | None = None,
) -> Tensor:
    """Draws from the parts of normal distributions between `minvals` and `maxvals`."""
    return raw.StatelessParameterizedTruncatedNormal(
        shape, seed, means, stddevs, minvals, maxvals, name=name
    )
