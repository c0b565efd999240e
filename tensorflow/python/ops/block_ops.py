"""Moving square blocks of pixels into the channels, and back."""

from __future__ import annotations

from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor, TensorLike


def space_to_depth(
    input: TensorLike, block_size: int, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    """Makes one pixel of each block, with the channels of the block's pixels in row order."""
    return raw.SpaceToDepth(input, block_size, data_format, name=name)


def depth_to_space(
    input: TensorLike, block_size: int, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    """Spreads each pixel's channels over a block of pixels, undoing `space_to_depth`."""
    return raw.DepthToSpace(input, block_size, data_format, name=name)
