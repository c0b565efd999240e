"""Convolutions in one to three dimensions, and their transposes.

A filter has shape `[*window, input channels, output channels]`. An input with a multiple of its
input channels is convolved in that many groups. Strides and dilations are one number, one for each
spatial axis, or one for every axis. Padding is "SAME", "VALID" or a `[before, after]` pair for
every axis, except that in three dimensions it must be a name.
"""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_matching, convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.window_arguments import (
    add_height,
    height_axis,
    is_channels_first,
    padding_attributes,
    per_axis,
)


def _attributes(
    spatial_rank: int, strides: Any, padding: Any, data_format: str | None, dilations: Any
) -> dict[str, Any]:
    """Those of the 2-D or 3-D ops. A sequence is an image of height 1."""
    channels_first = is_channels_first(data_format)
    strides = per_axis(strides, spatial_rank, channels_first, "strides")
    dilations = per_axis(dilations, spatial_rank, channels_first, "dilations")
    padding, amounts = padding_attributes(padding, spatial_rank)
    if spatial_rank == 1:
        data_format = add_height(data_format, amounts, strides, dilations)
    elif amounts and spatial_rank == 3:
        raise ValueError("the padding of a 3-D convolution must be 'SAME' or 'VALID', not amounts")
    return {
        "strides": strides,
        "padding": padding,
        **({"explicit_paddings": amounts} if amounts else {}),
        "data_format": data_format,
        "dilations": dilations,
    }


def _convolve(x: Tensor, filters: Tensor, attributes: dict[str, Any], name: str | None) -> Tensor:
    """Conv2D or Conv3D, with any number of batch axes."""
    dims, rank = x._dims, len(attributes["strides"])
    op, start = raw.Conv2D if rank == 4 else raw.Conv3D, 1 - rank
    if dims is None or len(dims) <= rank:
        return op(x, filters, **attributes, name=name)
    shape = raw.Shape(x)
    images = raw.Reshape(
        x, raw.ConcatV2([raw.Prod(shape[:start], 0, keep_dims=True), shape[start:]], 0)
    )
    images.set_shape([None, *dims[start:]])
    y = op(images, filters, **attributes)
    result = raw.Reshape(y, raw.ConcatV2([shape[:start], raw.Shape(y)[1:]], 0), name=name)
    result.set_shape([*dims[:start], *y.shape[1:]])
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
    height = height_axis(data_format) - 4
    y = _convolve(raw.ExpandDims(x, height), raw.ExpandDims(weights, 0), attributes, None)
    return raw.Squeeze(y, [height], name=name)


def conv3d(
    input: TensorLike,
    filters: TensorLike,
    strides: Any,
    padding: Any,
    data_format: str | None = "NDHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Slides `filters` through volumes, which may have several batch axes, and sums products."""
    x, weights = convert_matching(input, filters)
    return _convolve(x, weights, _attributes(3, strides, padding, data_format, dilations), name)


def _spatial_rank(function: str, *ranks: int | None) -> int:
    """From the first known rank of a filter or of an input with one batch axis."""
    rank = next((rank for rank in ranks if rank is not None), None)
    if rank is None:
        raise ValueError(f"{function}: the rank of the input or of the filters must be known")
    if rank not in (3, 4, 5):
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
    """`conv1d`, `conv2d` or `conv3d`, as the rank of `filters` says."""
    x, weights = convert_matching(input, filters)
    spatial_rank = _spatial_rank("convolution", weights.ndim, x.ndim)
    if x.ndim is not None and x.ndim < spatial_rank + 2:
        raise ValueError(
            f"convolution: filters of shape {weights.shape} need an input of rank "
            f"{spatial_rank + 2} or more, but it has shape {x.shape}"
        )
    convolve = (conv1d, conv2d, conv3d)[spatial_rank - 1]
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
    height = height_axis(data_format)
    y = raw.Conv2DBackpropInput(
        raw.ConcatV2([sizes[:height], [1], sizes[height:]], 0),
        raw.ExpandDims(weights, 0),
        raw.ExpandDims(x, height),
        **_attributes(1, strides, padding, data_format, dilations),
    )
    return raw.Squeeze(y, [height], name=name)


def conv3d_transpose(
    input: TensorLike,
    filters: TensorLike,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: str | None = "NDHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The transpose of the `conv3d` that takes volumes of `output_shape` to that of `input`."""
    sizes = _output_sizes("conv3d_transpose", output_shape, 5)
    x, weights = convert_matching(input, filters)
    attributes = _attributes(3, strides, padding, data_format, dilations)
    return raw.Conv3DBackpropInputV2(sizes, weights, x, **attributes, name=name)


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
    """The transpose of `conv1d`, `conv2d` or `conv3d`, as the length of `output_shape` says."""
    x, weights = convert_matching(input, filters)
    length = convert_to_tensor(output_shape).shape.num_elements()
    spatial_rank = _spatial_rank("conv_transpose", length, weights.ndim)
    transpose = (conv1d_transpose, conv2d_transpose, conv3d_transpose)[spatial_rank - 1]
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
