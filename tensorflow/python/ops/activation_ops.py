"""Activation functions."""

from __future__ import annotations

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, is_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.precision import convert_and_cast


def relu(features: TensorLike, name: str | None = None) -> Tensor:
    """Returns `max(features, 0)`."""
    return raw.Relu(features, name=name)


def relu6(features: TensorLike, name: str | None = None) -> Tensor:
    """Holds each element between 0 and 6."""
    return raw.Relu6(features, name=name)


def elu(features: TensorLike, name: str | None = None) -> Tensor:
    """Returns positive elements as they are, and `exp(features) - 1` for the others."""
    return raw.Elu(features, name=name)


def selu(features: TensorLike, name: str | None = None) -> Tensor:
    """Returns an ELU scaled so that activations tend to zero mean and unit variance."""
    return raw.Selu(features, name=name)


def softplus(features: TensorLike, name: str | None = None) -> Tensor:
    """Returns `log(1 + exp(features))`, without overflow."""
    return raw.Softplus(features, name=name)


def softsign(features: TensorLike, name: str | None = None) -> Tensor:
    """Returns `features / (1 + abs(features))`."""
    return raw.Softsign(features, name=name)


def leaky_relu(features: TensorLike, alpha: float = 0.2, name: str | None = None) -> Tensor:
    """Multiplies the negative elements by `alpha`. Integers give float32."""
    if is_tensor(alpha):
        raise TypeError(f"leaky_relu: `alpha` must be a number, but is {alpha!r}")
    features = convert_to_tensor(features)
    if features.dtype.is_integer:
        features = raw.Cast(features, dtypes.float32)
    return raw.LeakyRelu(features, alpha=float(alpha), name=name)


def gelu(features: TensorLike, approximate: bool = False, name: str | None = None) -> Tensor:
    """Weights each element by the normal distribution function, or its approximation by tanh."""
    features = convert_to_tensor(features)
    if not features.dtype.is_floating:
        raise ValueError(f"gelu: `features` must be floating, but is {features.dtype.name}")
    return (raw._ApproximateGelu if approximate else raw._Gelu)(features, name=name)


def silu(features: TensorLike, beta: TensorLike = 1.0) -> Tensor:
    """Returns `features * sigmoid(beta * features)`, which is also known as swish."""
    features = convert_to_tensor(features)
    if isinstance(beta, int | float) and beta == 1 and features.dtype.is_floating:
        return raw._Silu(features)
    beta = convert_and_cast(beta, features.dtype)
    return features * raw.Sigmoid(beta * features)


def crelu(features: TensorLike, axis: int = -1, name: str | None = None) -> Tensor:
    """Joins `relu(features)` and `relu(-features)` along `axis`."""
    features = convert_to_tensor(features)
    return raw.Relu(raw.ConcatV2([features, -features], axis), name=name)


swish = silu
