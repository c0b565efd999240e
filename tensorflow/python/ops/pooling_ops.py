"""Max and average pooling over one to three spatial axes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops import window_arguments
from tensorflow.python.ops.window_arguments import Padding, Sizes


def _pool(
    is_max: bool,
    spatial_rank: int | None,
    images: TensorLike,
    ksize: Sizes,
    strides: Sizes,
    padding: Padding,
    data_format: str | None,
    name: str | None,
) -> Tensor:
    if spatial_rank is None:
        images = convert_to_tensor(images)
        spatial_rank = _spatial_rank(images, data_format)
    channels_first = window_arguments.is_channels_first(data_format)
    sizes = window_arguments.per_axis(ksize, spatial_rank, channels_first, "ksize")
    steps = window_arguments.per_axis(strides, spatial_rank, channels_first, "strides")
    padding, amounts = window_arguments.padding_attributes(padding, spatial_rank)
    if amounts and not is_max:
        raise TypeError("the padding of an average pooling must be 'SAME' or 'VALID', not amounts")
    if spatial_rank == 3:
        if amounts:
            raise ValueError("the padding of a 3-D pooling must be 'SAME' or 'VALID', not amounts")
        op: Any = raw.MaxPool3D if is_max else raw.AvgPool3D
        return op(images, sizes, steps, padding, data_format, name=name)

    if spatial_rank == 1:
        data_format = window_arguments.add_height(data_format, amounts, sizes, steps)
        height = window_arguments.height_axis(data_format)
        images = raw.ExpandDims(images, height)
    if is_max:
        pooled = raw.MaxPool(images, sizes, steps, padding, amounts, data_format, name=name)
    else:
        pooled = raw.AvgPool(images, sizes, steps, padding, data_format, name=name)
    return raw.Squeeze(pooled, [height]) if spatial_rank == 1 else pooled


def _spatial_rank(images: Tensor, data_format: str | None) -> int:
    rank = images.ndim
    if rank is None:
        if data_format is None:
            raise ValueError("pooling an input of unknown rank needs a data_format")
        rank = len(data_format)
    if not 3 <= rank <= 5:
        raise ValueError(f"the input must have 3, 4 or 5 axes, but has shape {images.shape}")
    return rank - 2


def max_pool(
    input: TensorLike,
    ksize: Sizes,
    strides: Sizes,
    padding: Padding,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """The largest value of each window over 1 to 3 spatial axes.

    Padding is never the largest, and a window that holds a NaN gives NaN.
    """
    return _pool(True, None, input, ksize, strides, padding, data_format, name)


def max_pool1d(
    input: TensorLike,
    ksize: Sizes,
    strides: Sizes,
    padding: Padding,
    data_format: str | None = "NWC",
    name: str | None = None,
) -> Tensor:
    """The largest value of each window over a batch of sequences."""
    return _pool(True, 1, input, ksize, strides, padding, data_format, name)


def max_pool2d(
    input: TensorLike,
    ksize: Sizes,
    strides: Sizes,
    padding: Padding,
    data_format: str | None = "NHWC",
    name: str | None = None,
) -> Tensor:
    """The largest value of each window over a batch of images."""
    return _pool(True, 2, input, ksize, strides, padding, data_format, name)


def max_pool3d(
    input: TensorLike,
    ksize: Sizes,
    strides: Sizes,
    padding: str,
    data_format: str | None = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """The largest value of each window over a batch of volumes."""
    return _pool(True, 3, input, ksize, strides, padding, data_format, name)


def avg_pool(
    input: TensorLike,
    ksize: Sizes,
    strides: Sizes,
    padding: str,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """The mean of each window over 1 to 3 spatial axes.

    Padding does not count towards the mean.
    """
    return _pool(False, None, input, ksize, strides, padding, data_format, name)


def avg_pool1d(
    input: TensorLike,
    ksize: Sizes,
    strides: Sizes,
    padding: str,
    data_format: str | None = "NWC",
    name: str | None = None,
) -> Tensor:
    """The mean of each window over a batch of sequences."""
    return _pool(False, 1, input, ksize, strides, padding, data_format, name)


def avg_pool2d(
    input: TensorLike,
    ksize: Sizes,
    strides: Sizes,
    padding: str,
    data_format: str | None = "NHWC",
    name: str | None = None,
) -> Tensor:
    """The mean of each window over a batch of images."""
    return _pool(False, 2, input, ksize, strides, padding, data_format, name)


def avg_pool3d(
    input: TensorLike,
    ksize: Sizes,
    strides: Sizes,
    padding: str,
    data_format: str | None = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """The mean of each window over a batch of volumes."""
    return _pool(False, 3, input, ksize, strides, padding, data_format, name)


def pool(
    input: TensorLike,
    window_shape: Sequence[int],
    pooling_type: str,
    strides: Sizes = None,
    padding: str = "VALID",
    data_format: str | None = None,
    dilations: Sizes = None,
    name: str | None = None,
) -> Tensor:
    """The "MAX" or "AVG" of each window over 1 to 3 spatial axes.

    A window whose elements are `dilations` apart needs a stride of 1 and "VALID" padding.
    """
    if pooling_type not in ("MAX", "AVG"):
        raise ValueError(f"pooling_type must be 'MAX' or 'AVG', but is {pooling_type!r}")
    is_max, rank = pooling_type == "MAX", len(window_shape)
    if not 1 <= rank <= 3:
        raise ValueError(f"window_shape must have 1, 2 or 3 sizes, but is {window_shape}")
    channels_first = window_arguments.is_channels_first(data_format)
    sizes, steps, gaps = (
        window_arguments.per_axis(value, rank, channels_first, what)
        for value, what in (
            (window_shape, "window_shape"),
            (strides, "strides"),
            (dilations, "dilations"),
        )
    )
    if set(gaps) == {1}:
        return _pool(is_max, rank, input, sizes, steps, padding, data_format, name)
    if padding != "VALID" or set(steps) != {1} or min(gaps + sizes) < 1:
        raise ValueError(
            f"dilations {dilations} and window_shape {window_shape} must be positive and need "
            f"strides of 1 and 'VALID' padding, but those are {strides} and {padding!r}"
        )
    # Without padding, a window's maximum or mean can be taken one axis at a time.
    images = convert_to_tensor(input)
    images.shape.assert_has_rank(rank + 2)
    for axis, (size, gap) in enumerate(zip(sizes, gaps, strict=True)):
        if size > 1:
            taps = [slice(i * gap, (i + 1 - size) * gap or None) for i in range(size)]
            shifted = raw.Pack([images[(*[slice(None)] * axis, tap)] for tap in taps])
            images = (raw.Max if is_max else raw.Mean)(shifted, 0)
    return raw.Identity(images, name=name)
