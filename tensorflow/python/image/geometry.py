"""Flipping, turning, cropping and padding images, and cutting patches out of them."""

from __future__ import annotations

from typing import Any

from tensorflow.python.control_flow.conditionals import switch_case
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.image.checks import as_batch, as_images, height_and_width, require, with_size


def _count(value: Any) -> Any:
    return value if isinstance(value, Tensor) or hasattr(value, "__tf_tensor__") else int(value)


def _least(a: Any, b: Any) -> Any:
    return min(a, b) if isinstance(a, int) and isinstance(b, int) else raw.Minimum(a, b)


def _ranked(image: TensorLike) -> Tensor:
    """What has no known rank, as from `decode_image`, is taken for one image."""
    x = as_images(image)
    return raw.EnsureShape(x, [None] * 3) if x.ndim is None else x


def flip_left_right(image: TensorLike) -> Tensor:
    """Reverses the order of the columns."""
    return raw.ReverseV2(as_images(image), [-2])


def flip_up_down(image: TensorLike) -> Tensor:
    """Reverses the order of the rows."""
    return raw.ReverseV2(as_images(image), [-3])


def transpose(image: TensorLike, name: str | None = None) -> Tensor:
    """Exchanges the rows and the columns."""
    return as_batch(lambda x: raw.Transpose(x, [0, 2, 1, 3], name=name), as_images(image))


def rot90(image: TensorLike, k: TensorLike = 1, name: str | None = None) -> Tensor:
    """Turns counterclockwise by `k` quarters."""
    x, turns = as_images(image), convert_to_tensor(k, dtypes.int32)
    turns.shape.assert_has_rank(0)
    branches = [
        lambda: raw.Identity(x, name=name),
        lambda: transpose(flip_left_right(x), name),
        lambda: raw.ReverseV2(x, [-3, -2], name=name),
        lambda: transpose(flip_up_down(x), name),
    ]
    known = get_static_value(turns)
    return switch_case(raw.FloorMod(turns, 4), branches) if known is None else branches[known % 4]()


def crop_to_bounding_box(
    image: TensorLike, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Tensor:
    """Returns the part of the target's size whose top left corner is at the offsets."""
    x = _ranked(image)
    top, left, rows, columns = map(
        _count, [offset_height, offset_width, target_height, target_width]
    )
    for name, size, offset, target in zip(
        ("height", "width"), height_and_width(x), (top, left), (rows, columns)
    ):
        require(offset >= 0, f"offset_{name} must be >= 0.")
        require(target > 0, f"target_{name} must be > 0.")
        require(size >= target + offset, f"{name} must be >= target + offset.")
    return with_size(x[..., top : top + rows, left : left + columns, :], x, rows, columns)


def pad_to_bounding_box(
    image: TensorLike, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Tensor:
    """Places the image at the offsets on a black one of the target's size."""
    x = _ranked(image)
    top, left, rows, columns = map(
        _count, [offset_height, offset_width, target_height, target_width]
    )
    paddings = [[0, 0]]
    for name, size, offset, target in zip(
        ("height", "width"), height_and_width(x), (top, left), (rows, columns)
    ):
        require(offset >= 0, f"offset_{name} must be >= 0.")
        require(target - offset >= size, f"{name} must be <= target - offset.")
        paddings.append([offset, target - offset - size])
    return with_size(
        as_batch(lambda batch: raw.Pad(batch, [*paddings, [0, 0]]), x), x, rows, columns
    )


def resize_with_crop_or_pad(image: TensorLike, target_height: Any, target_width: Any) -> Tensor:
    """Crops or pads each axis evenly at both ends, to the target's size."""
    x = as_images(image)
    (height, width), rows, columns = (
        height_and_width(x),
        _count(target_height),
        _count(target_width),
    )
    h, w = _least(height, rows), _least(width, columns)
    middle = crop_to_bounding_box(x, (height - h) // 2, (width - w) // 2, h, w)
    return pad_to_bounding_box(middle, (rows - h) // 2, (columns - w) // 2, rows, columns)


def central_crop(image: TensorLike, central_fraction: Any) -> Tensor:
    """Keeps that fraction of the height and of the width, around the centre."""
    x = as_images(image)
    known = get_static_value(central_fraction)
    fraction = raw.Cast(central_fraction, dtypes.float64) if known is None else float(known)
    require((fraction > 0) & (fraction <= 1), "central_fraction must be within (0, 1].")

    def margin(size: Any) -> Any:
        if isinstance(size, int) and known is not None:
            return int((size - size * fraction) / 2)
        length = raw.Cast(size, dtypes.float64)
        return raw.Cast((length - length * fraction) / 2, dtypes.int32)

    height, width = height_and_width(x)
    top, left = margin(height), margin(width)
    return crop_to_bounding_box(x, top, left, height - 2 * top, width - 2 * left)


def extract_glimpse(
    input: TensorLike,
    size: TensorLike,
    offsets: TensorLike,
    centered: bool = True,
    normalized: bool = True,
    noise: str = "uniform",
    name: str | None = None,
) -> Tensor:
    """Cuts a window of `size` from each image. What lies outside it is filled with `noise`.

    Offsets count from the image's centre if `centered`, and in image sizes if `normalized`.
    """
    return raw.ExtractGlimpseV2(input, size, offsets, centered, normalized, False, noise, name=name)


def extract_patches(
    images: TensorLike, sizes: Any, strides: Any, rates: Any, padding: str, name: str | None = None
) -> Tensor:
    """Gathers each window into the channels of one pixel. Each list is [1, rows, columns, 1]."""
    return raw.ExtractImagePatches(images, sizes, strides, rates, padding, name=name)


def extract_volume_patches(
    input: TensorLike, ksizes: Any, strides: Any, padding: str, name: str | None = None
) -> Tensor:
    """As `tf.image.extract_patches`, for [batch, planes, rows, columns, channels]."""
    return raw.ExtractVolumePatches(input, ksizes, strides, padding, name=name)
