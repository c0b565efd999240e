"""The top-level spellings of convolution, whose arguments are the ops' attributes."""

from __future__ import annotations

from collections.abc import Sequence

from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor, TensorLike


def conv(
    input: TensorLike,
    filter: TensorLike,
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = [],
    data_format: str = "CHANNELS_LAST",
    dilations: Sequence[int] = [],
    batch_dims: int = 1,
    groups: int = 1,
    name: str | None = None,
) -> Tensor:
    """A 2-D or 3-D convolution. The lists have entries for one batch axis and the channels too."""
    layout = explicit_paddings, data_format, dilations, batch_dims, groups
    return raw.Conv(input, filter, strides, padding, *layout, name=name)


def conv2d_backprop_input_v2(
    input: TensorLike,
    filter: TensorLike,
    out_backprop: TensorLike,
    strides: Sequence[int],
    padding: str,
    use_cudnn_on_gpu: bool = True,
    explicit_paddings: Sequence[int] = [],
    data_format: str = "NHWC",
    dilations: Sequence[int] = [1, 1, 1, 1],
    name: str | None = None,
) -> Tensor:
    """The gradient of a 2-D convolution with respect to `input`, whose values are unused."""
    options = strides, padding, use_cudnn_on_gpu, explicit_paddings, data_format, dilations
    return raw.Conv2DBackpropInputV2(input, filter, out_backprop, *options, name=name)


def conv2d_backprop_filter_v2(
    input: TensorLike,
    filter: TensorLike,
    out_backprop: TensorLike,
    strides: Sequence[int],
    padding: str,
    use_cudnn_on_gpu: bool = True,
    explicit_paddings: Sequence[int] = [],
    data_format: str = "NHWC",
    dilations: Sequence[int] = [1, 1, 1, 1],
    name: str | None = None,
) -> Tensor:
    """The gradient of a 2-D convolution with respect to `filter`, whose values are unused."""
    options = strides, padding, use_cudnn_on_gpu, explicit_paddings, data_format, dilations
    return raw.Conv2DBackpropFilterV2(input, filter, out_backprop, *options, name=name)
