"""Convolutions that filter each channel by itself."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.window_arguments import (
    Padding,
    Sizes,
    is_channels_first,
    padding_attributes,
    per_axis,
)


def _attributes(
    strides: Sizes, padding: Padding, data_format: str | None, dilations: Sizes
) -> tuple[Any, ...]:
    channels_first = is_channels_first(data_format)
    return (
        per_axis(strides, 2, channels_first, "strides"),
        *padding_attributes(padding, 2),
        data_format,
        per_axis(dilations, 2, channels_first, "dilations"),
    )


def depthwise_conv2d(
    input: TensorLike,
    filter: TensorLike,
    strides: Sizes,
    padding: Padding,
    data_format: str | None = None,
    dilations: Sizes = None,
    name: str | None = None,
) -> Tensor:
    """Convolves each channel with filters of its own.

    `filter` is [height, width, channels, multiplier]. Filter `m` of channel `c` gives the output's
    channel `c * multiplier + m`.
    """
    attributes = _attributes(strides, padding, data_format, dilations)
    return raw.DepthwiseConv2dNative(input, filter, *attributes, name=name)


def depthwise_conv2d_backprop_input(
    input_sizes: TensorLike,
    filter: TensorLike,
    out_backprop: TensorLike,
    strides: Sizes,
    padding: Padding,
    data_format: str | None = "NHWC",
    dilations: Sequence[int] = [1, 1, 1, 1],
    name: str | None = None,
) -> Tensor:
    """The gradient of `depthwise_conv2d` with respect to an input of shape `input_sizes`."""
    attributes = _attributes(strides, padding, data_format, dilations)
    return raw.DepthwiseConv2dNativeBackpropInput(
        input_sizes, filter, out_backprop, *attributes, name=name
    )


def depthwise_conv2d_backprop_filter(
    input: TensorLike,
    filter_sizes: TensorLike,
    out_backprop: TensorLike,
    strides: Sizes,
    padding: Padding,
    data_format: str | None = "NHWC",
    dilations: Sequence[int] = [1, 1, 1, 1],
    name: str | None = None,
) -> Tensor:
    """The gradient of `depthwise_conv2d` with respect to a filter of shape `filter_sizes`."""
    attributes = _attributes(strides, padding, data_format, dilations)
    return raw.DepthwiseConv2dNativeBackpropFilter(
        input, filter_sizes, out_backprop, *attributes, name=name
    )


def separable_conv2d(
    input: TensorLike,
    depthwise_filter: TensorLike,
    pointwise_filter: TensorLike,
    strides: Sizes,
    padding: Padding,
    data_format: str | None = None,
    dilations: Sizes = None,
    name: str | None = None,
) -> Tensor:
    """A depthwise convolution, then one with a 1x1 filter that mixes the channels."""
    pointwise_filter = convert_to_tensor(pointwise_filter)
    if not pointwise_filter.shape.is_compatible_with([1, 1, None, None]):
        raise ValueError(
            "pointwise_filter must have shape [1, 1, channels * multiplier, outputs], "
            f"but has {pointwise_filter.shape}"
        )
    filtered = depthwise_conv2d(input, depthwise_filter, strides, padding, data_format, dilations)
    return raw.Conv2D(
        filtered,
        pointwise_filter,
        [1, 1, 1, 1],
        padding="VALID",
        data_format=data_format,
        name=name,
    )
