"""Convolutions in one and two dimensions, and their transposes.

A filter has shape `[*window, input channels, output channels]`. An input with a multiple of its
input channels is convolved in that many groups. Strides and dilations are one number, one for each
spatial axis, or one for every axis. Padding is "SAME", "VALID" or a `[before, after]` pair for
every axis.
"""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_matching, convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.window_arguments import (
    format_name,
    is_channels_first,
    padding_attributes,
    per_axis,
)


def _attributes(
    spatial_rank: int, strides: Any, padding: Any, data_format: str | None, dilations: Any
) -> dict[str, Any]:
    """Those of the 2-D ops, to which a sequence is an image of height 1."""
    channels_first = is_channels_first(data_format)
    strides = per_axis(strides, spatial_rank, channels_first, "strides")
    dilations = per_axis(dilations, spatial_rank, channels_first, "dilations")
    padding, amounts = padding_attributes(padding, spatial_rank)
    if spatial_rank == 1:
        if data_format not in (None, "NWC", "NCW", "NHWC", "NCHW"):
            raise ValueError(f"data_format must be 'NWC' or 'NCW', but is {data_format!r}")
        height = _height_axis(data_format)
        strides.insert(height, 1)
        dilations.insert(height, 1)
        if amounts:
            amounts[2 * height : 2 * height] = [0, 0]
        data_format = format_name(2, channels_first)
    return {
        "strides": strides,
        "padding": padding,
        "explicit_paddings": amounts or None,
        "data_format": data_format,
        "dilations": dilations,
    }


def _height_axis(data_format: str | None) -> int:
    return 2 if is_channels_first(data_format) else 1


def _convolve(x: Tensor, filters: Tensor, attributes: dict[str, Any], name: str | None) -> Tensor:
    """Conv2D, with any number of batch axes."""
    dims = x._dims
    if dims is None or len(dims) <= 4:
        return raw.Conv2D(x, filters, **attributes, name=name)
    shape = raw.Shape(x)
    images = raw.Reshape(x, raw.ConcatV2([raw.Prod(shape[:-3], 0, keep_dims=True), shape[-3:]], 0))
    images.set_shape([None, *dims[-3:]])
    y = raw.Conv2D(images, filters, **attributes)
    result = raw.Reshape(y, raw.ConcatV2([shape[:-3], raw.Shape(y)[1:]], 0), name=name)
    result.set_shape([*dims[:-3], *y.shape[1:]])
    return result


def conv2d(
    input: TensorLike,
    filters: TensorLike,
    strides: Any,
    padding: Any,
    data_format: str | None = "NHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Slides `filters` over images, which may have several batch axes, and sums the products."""
    x, weights = convert_matching(input, filters)
    return _convolve(x, weights, _attributes(2, strides, padding, data_format, dilations), name)


def conv1d(
    input: TensorLike,
    filters: TensorLike,
    stride: Any,
    padding: Any,
    data_format: str | None = "NWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Slides `filters` along sequences, which may have several batch axes, and sums products."""
    x, weights = convert_matching(input, filters)
    attributes = _attributes(1, stride, padding, data_format, dilations)
    height = _height_axis(data_format) - 4
    y = _convolve(raw.ExpandDims(x, height), raw.ExpandDims(weights, 0), attributes, None)
    return raw.Squeeze(y, [height], name=name)


def _spatial_rank(function: str, *ranks: int | None) -> int:
    """From the first known rank of a filter or of an input with one batch axis."""
    rank = next((rank for rank in ranks if rank is not None), None)
    if rank is None:
        raise ValueError(f"{function}: the rank of the input or of the filters must be known")
    if rank == 5:
        raise NotImplementedError(f"{function}: three spatial axes are not supported")
    if rank not in (3, 4):
        raise ValueError(f"{function}: the filters must have rank 3, 4 or 5, but have rank {rank}")
    return rank - 2


def convolution(
    input: TensorLike,
    filters: TensorLike,
    strides: Any = None,
    padding: Any = "VALID",
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """`conv1d` or `conv2d`, as the rank of `filters` says."""
    x, weights = convert_matching(input, filters)
    spatial_rank = _spatial_rank("convolution", weights.ndim, x.ndim)
    if x.ndim is not None and x.ndim < spatial_rank + 2:
        raise ValueError(
            f"convolution: filters of shape {weights.shape} need an input of rank "
            f"{spatial_rank + 2} or more, but it has shape {x.shape}"
        )
    convolve = conv1d if spatial_rank == 1 else conv2d
    return convolve(x, weights, strides, padding, data_format, dilations, name)


def atrous_conv2d(
    value: TensorLike, filters: TensorLike, rate: int, padding: Any, name: str | None = None
) -> Tensor:
    """`conv2d` with a stride of 1, and the filter's taps `rate` pixels apart."""
    if rate < 1:
        raise ValueError(f"atrous_conv2d: rate must be positive, but is {rate}")
    return conv2d(value, filters, 1, padding, dilations=rate, name=name)


def _output_sizes(function: str, output_shape: Any, length: int) -> Tensor:
    sizes = convert_to_tensor(output_shape, dtype_hint="int32")
    if not sizes.shape.is_compatible_with([length]):
        raise ValueError(
            f"{function}: output_shape must have {length} sizes, but is {output_shape}"
        )
    return raw.Cast(sizes, "int32") if sizes.dtype == "int64" else sizes


def conv2d_transpose(
    input: TensorLike,
    filters: TensorLike,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: str | None = "NHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The transpose of the `conv2d` that takes images of `output_shape` to the shape of `input`.

    So `filters` has shape `[height, width, output channels, input channels]`.
    """
    sizes = _output_sizes("conv2d_transpose", output_shape, 4)
    x, weights = convert_matching(input, filters)
    attributes = _attributes(2, strides, padding, data_format, dilations)
    return raw.Conv2DBackpropInput(sizes, weights, x, **attributes, name=name)


def conv1d_transpose(
    input: TensorLike,
    filters: TensorLike,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: str | None = "NWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The transpose of the `conv1d` that takes sequences of `output_shape` to that of `input`."""
    sizes = _output_sizes("conv1d_transpose", output_shape, 3)
    x, weights = convert_matching(input, filters)
    height = _height_axis(data_format)
    y = raw.Conv2DBackpropInput(
        raw.ConcatV2([sizes[:height], [1], sizes[height:]], 0),
        raw.ExpandDims(weights, 0),
        raw.ExpandDims(x, height),
        **_attributes(1, strides, padding, data_format, dilations),
    )
    return raw.Squeeze(y, [height], name=name)


def conv_transpose(
    input: TensorLike,
    filters: TensorLike,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """`conv1d_transpose` or `conv2d_transpose`, as the length of `output_shape` says."""
    x, weights = convert_matching(input, filters)
    length = convert_to_tensor(output_shape).shape.num_elements()
    spatial_rank = _spatial_rank("conv_transpose", length, weights.ndim)
    transpose = conv1d_transpose if spatial_rank == 1 else conv2d_transpose
    return transpose(x, weights, output_shape, strides, padding, data_format, dilations, name)


def atrous_conv2d_transpose(
    value: TensorLike,
    filters: TensorLike,
    output_shape: Any,
    rate: int,
    padding: Any,
    name: str | None = None,
) -> Tensor:
    """The transpose of the `atrous_conv2d` that takes `output_shape` to the shape of `value`."""
    if rate < 1:
        raise ValueError(f"atrous_conv2d_transpose: rate must be positive, but is {rate}")
    return conv2d_transpose(value, filters, output_shape, 1, padding, dilations=rate, name=name)
