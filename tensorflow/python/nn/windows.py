"""Morphology, and the rarer kinds of pooling, on channels-last images."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.window_arguments import per_axis
from tensorflow.python.random.seeds import check_unseeded, seed_attributes


def _require_channels_last(data_format: str) -> None:
    if data_format != "NHWC":
        raise ValueError(f"data_format must be 'NHWC', but is {data_format!r}")


def dilation2d(
    input: TensorLike,
    filters: TensorLike,
    strides: Any,
    padding: str,
    data_format: str,
    dilations: Any,
    name: str | None = None,
) -> Tensor:
    """The maximum over each window of the input plus `filters`, a `[height, width, channels]`."""
    _require_channels_last(data_format)
    return raw.Dilation2D(input, filters, strides, dilations, padding, name=name)


def erosion2d(
    value: TensorLike,
    filters: TensorLike,
    strides: Any,
    padding: str,
    data_format: str,
    dilations: Any,
    name: str | None = None,
) -> Tensor:
    """The minimum over each window of the input minus the mirrored `filters`."""
    mirrored = raw.ReverseV2(filters, [0, 1])
    dilated = dilation2d(raw.Neg(value), mirrored, strides, padding, data_format, dilations)
    return raw.Neg(dilated, name=name)


def max_pool_with_argmax(
    input: TensorLike,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str = "NHWC",
    output_dtype: DType = dtypes.int64,
    include_batch_in_index: bool = False,
    name: str | None = None,
) -> Any:
    """Returns each window's maximum, and its flat position in its image or in the whole batch."""
    _require_channels_last(data_format)
    ksize, strides = per_axis(ksize, 2, False, "ksize"), per_axis(strides, 2, False, "strides")
    return raw.MaxPoolWithArgmax(
        input, ksize, strides, padding, output_dtype, include_batch_in_index, name=name
    )


def _fractional(
    op: Any, value: TensorLike, ratio: Any, flags: tuple[bool, bool], seed: int, name: str | None
) -> Any:
    ratios = per_axis(ratio, 2, False, "pooling_ratio")
    if ratios[0] != 1 or ratios[-1] != 1 or min(ratios) < 1:
        raise ValueError(
            f"pooling_ratio must be 1 for the batch and the channels, and otherwise at least 1, "
            f"but is {ratio}"
        )
    seeds = seed_attributes(seed) if seed != 0 else {}
    if not seeds:
        check_unseeded("Fractional pooling")
    return op(value, list(map(float, ratios)), *flags, bool(seeds), **seeds, name=name)


def fractional_max_pool(
    value: TensorLike,
    pooling_ratio: Any,
    pseudo_random: bool = False,
    overlapping: bool = False,
    seed: int = 0,
    name: str | None = None,
) -> Any:
    """Shrinks images by any ratio, to the maxima of cells of random sizes.

    Also returns the borders of the rows and of the columns. A seed other than 0 fixes them.
    """
    flags = pseudo_random, overlapping
    return _fractional(raw.FractionalMaxPool, value, pooling_ratio, flags, seed, name)


def fractional_avg_pool(
    value: TensorLike,
    pooling_ratio: Any,
    pseudo_random: bool = False,
    overlapping: bool = False,
    seed: int = 0,
    name: str | None = None,
) -> Any:
    """Like `fractional_max_pool`, with the mean of each cell."""
    flags = pseudo_random, overlapping
    return _fractional(raw.FractionalAvgPool, value, pooling_ratio, flags, seed, name)
