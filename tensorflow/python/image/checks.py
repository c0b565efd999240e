"""Checks of the shapes of images, which raise at once if they can and else when the graph runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.debugging.assertions import require_all
from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.shape_ops import rank, shape, size_along


def require(holds: Any, message: str) -> None:
    """Raises ValueError unless a Python condition holds, or InvalidArgumentError for a tensor."""
    if isinstance(holds, Tensor):
        require_all(holds, [message])
    elif not holds:
        raise ValueError(message)


def as_images(image: TensorLike, most_axes: int | None = 4) -> Tensor:
    """Converts one image, [height, width, channels], or a batch of them."""
    x = convert_to_tensor(image)
    if x.ndim is None:
        return x
    if not 3 <= x.ndim <= (most_axes or x.ndim):
        count = "3 or 4" if most_axes else "at least three"
        raise ValueError(f"'image' (shape {x.shape}) must have {count} dimensions.")
    if 0 in x.shape[-3:]:
        raise ValueError(f"The height, width and channels must be > 0, but the shape is {x.shape}.")
    return x


def height_and_width(images: Tensor) -> list[Any]:
    """Each is an int if it is known, and otherwise a tensor."""
    return [size_along(images, -3), size_along(images, -2)]


def with_size(result: Tensor, like: Tensor, *sizes: Any) -> Tensor:
    """Tells tracing that `result` has the shape of `like`, but for its height and width."""
    if like.ndim:
        known = [size if isinstance(size, int) else None for size in sizes]
        result.set_shape([*like.shape[:-3], *known, like.shape[-1]])
    return result


def as_batch(function: Callable[[Tensor], Tensor], images: Tensor) -> Tensor:
    """Applies a function of [batch, height, width, channels] to images with any leading axes."""
    if images.ndim == 4:
        return function(images)
    if images.ndim == 3:
        return raw.Squeeze(function(raw.ExpandDims(images, 0)), [0])
    sizes = shape(images)
    require(rank(images) >= 3, "An image must have at least three dimensions.")
    result = function(
        raw.Reshape(images, [raw.Prod(sizes[:-3], 0), sizes[-3], sizes[-2], sizes[-1]])
    )
    whole = raw.Reshape(result, raw.ConcatV2([sizes[:-3], shape(result)[1:]], 0))
    whole.set_shape(images.shape[:-3].concatenate(result.shape[1:]))
    return whole
