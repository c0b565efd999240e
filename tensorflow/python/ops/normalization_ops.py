"""Means and variances, and the per-channel shifts and scalings that use them."""

from __future__ import annotations

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.precision import convert_and_cast, to_dtype, widen_half
from tensorflow.python.ops.reduction_ops import reduce_mean, reduce_prod, reduce_sum


def bias_add(
    value: TensorLike, bias: TensorLike, data_format: str | None = None, name: str | None = None
) -> Tensor:
    """Adds the vector `bias` along the channel axis: the last, or the second for "NC..."."""
    if data_format is None:
        return raw.BiasAdd(value, bias, name=name)
    if data_format.startswith("NC"):
        return raw.BiasAdd(value, bias, "NCHW", name=name)
    if data_format.startswith("N") and data_format.endswith("C"):
        return raw.BiasAdd(value, bias, name=name)
    raise ValueError(f"data_format must look like 'N...C' or 'NC...', but is {data_format!r}")


def moments(
    x: TensorLike,
    axes: TensorLike,
    shift: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The mean and the variance of `x` over `axes`.

    The variance is taken about the mean, so a `shift` could not make it more accurate, and it has
    no effect.
    """
    x = convert_to_tensor(x)
    wide = widen_half(x)
    mean = reduce_mean(wide, axes, keepdims=True)
    variance = reduce_mean(raw.SquaredDifference(wide, mean), axes, keepdims, name)
    if not keepdims:
        mean = reduce_sum(mean, axes)
    return to_dtype(mean, x.dtype), to_dtype(variance, x.dtype)


def weighted_moments(
    x: TensorLike,
    axes: TensorLike,
    frequency_weights: TensorLike,
    keepdims: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """`moments` with each element counted as often as its weight. Both are 0 if no weight is."""
    x = convert_to_tensor(x)
    wide = widen_half(x)
    weights = convert_and_cast(frequency_weights, wide.dtype)
    total = reduce_sum(weights + raw.ZerosLike(wide), axes, keepdims=True)
    mean = raw.DivNoNan(reduce_sum(weights * wide, axes, keepdims=True), total)
    squares = reduce_sum(weights * raw.SquaredDifference(wide, mean), axes, keepdims=True)
    variance = raw.DivNoNan(squares, total, name=name)
    if not keepdims:
        mean, variance = reduce_sum(mean, axes), reduce_sum(variance, axes)
    return to_dtype(mean, x.dtype), to_dtype(variance, x.dtype)


def sufficient_statistics(
    x: TensorLike,
    axes: TensorLike,
    shift: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor, Tensor | None]:
    """The count, the sum and the sum of squares of `x - shift` over `axes`, and `shift`."""
    x = convert_to_tensor(x)
    reduced = raw.Cast(axes, dtypes.int32) % raw.Rank(x)
    count = reduce_prod(raw.GatherV2(raw.Shape(x, dtypes.int64), reduced, 0))
    if shift is not None:
        shift = convert_to_tensor(shift, x.dtype)
        x = x - shift
    total = reduce_sum(x, axes, keepdims, name)
    return raw.Cast(count, x.dtype), total, reduce_sum(raw.Square(x), axes, keepdims), shift


def normalize_moments(
    counts: TensorLike,
    mean_ss: TensorLike,
    variance_ss: TensorLike,
    shift: TensorLike | None,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The mean and the variance, from what `sufficient_statistics` returns."""
    shifted_mean = raw.RealDiv(mean_ss, counts)
    variance = raw.Sub(raw.RealDiv(variance_ss, counts), raw.Square(shifted_mean), name=name)
    return shifted_mean if shift is None else shifted_mean + shift, variance


def batch_normalization(
    x: TensorLike,
    mean: TensorLike,
    variance: TensorLike,
    offset: TensorLike | None,
    scale: TensorLike | None,
    variance_epsilon: TensorLike,
    name: str | None = None,
) -> Tensor:
    """`(x - mean) / sqrt(variance + variance_epsilon) * scale + offset`, in the dtype of `x`."""
    x = convert_to_tensor(x)
    variance = convert_to_tensor(variance, dtype_hint=x.dtype)
    slope = raw.Rsqrt(variance + variance_epsilon)
    if scale is not None:
        slope = slope * scale
    # Subtracting first keeps the digits that x * slope - mean * slope would cancel.
    result = raw.Mul(to_dtype(x, slope.dtype) - mean, slope, name=name)
    return to_dtype(result if offset is None else result + offset, x.dtype)


def fused_batch_norm(
    x: TensorLike,
    scale: TensorLike,
    offset: TensorLike,
    mean: TensorLike | None = None,
    variance: TensorLike | None = None,
    epsilon: float = 0.001,
    data_format: str = "NHWC",
    is_training: bool = True,
    name: str | None = None,
    exponential_avg_factor: float = 1.0,
) -> tuple[Tensor, Tensor, Tensor]:
    """Normalizes each channel in one op. Returns the result and the running mean and variance.

    Training uses the batch's moments, and mixes them (the variance unbiased) into `mean` and
    `variance` with the weight `exponential_avg_factor`. Inference uses `mean` and `variance`.
    """
    scale = convert_to_tensor(scale)
    if mean is None or variance is None:
        if not is_training or exponential_avg_factor != 1:
            raise ValueError(
                "mean and variance are needed unless is_training is true and "
                "exponential_avg_factor is 1"
            )
        mean = variance = convert_to_tensor([], scale.dtype)
    attributes = epsilon, exponential_avg_factor, data_format, is_training
    results = raw.FusedBatchNormV3(x, scale, offset, mean, variance, *attributes, name=name)
    return results[0], results[1], results[2]
