"""Resampling images to other sizes."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.image.checks import as_batch, as_images, height_and_width, require, with_size
from tensorflow.python.image.geometry import pad_to_bounding_box


class ResizeMethod:
    """The methods of `tf.image.resize`."""

    BILINEAR = "bilinear"
    NEAREST_NEIGHBOR = "nearest"
    BICUBIC = "bicubic"
    AREA = "area"
    LANCZOS3 = "lanczos3"
    LANCZOS5 = "lanczos5"
    GAUSSIAN = "gaussian"
    MITCHELLCUBIC = "mitchellcubic"


_DIRECT_OPS = {"bilinear": "ResizeBilinear", "bicubic": "ResizeBicubic"}
_FILTERS = {"bilinear": "triangle", "bicubic": "keyscubic"} | {
    name: name for name in ("lanczos3", "lanczos5", "gaussian", "mitchellcubic")
}


def _float_size(images: Tensor) -> Tensor:
    return raw.Cast(height_and_width(images), dtypes.float32)


def _resize_batch(
    x: Tensor, size: Tensor, method: str, antialias: bool, name: str | None
) -> Tensor:
    if method == ResizeMethod.NEAREST_NEIGHBOR:
        return raw.ResizeNearestNeighbor(x, size, half_pixel_centers=True, name=name)
    if method == ResizeMethod.AREA:
        return raw.ResizeArea(x, size, name=name)
    if method in _DIRECT_OPS and not antialias:
        return getattr(raw, _DIRECT_OPS[method])(x, size, half_pixel_centers=True, name=name)
    if method not in _FILTERS:
        raise ValueError(f"Resize method is not implemented: {method}")
    scale = raw.Cast(size, dtypes.float32) / _float_size(x)
    return raw.ScaleAndTranslate(x, size, scale, [0, 0], _FILTERS[method], antialias, name=name)


def resize(
    images: TensorLike,
    size: TensorLike,
    method: str = ResizeMethod.BILINEAR,
    preserve_aspect_ratio: bool = False,
    antialias: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resizes to [height, width], or to fit within that if `preserve_aspect_ratio`.

    The result is float32, except that the nearest neighbour keeps the dtype. `antialias` filters
    an image as it shrinks.
    """
    x = convert_to_tensor(images)
    if x.ndim not in (3, 4):
        cause = "contains no shape" if x.ndim is None else "must have either 3 or 4 dimensions"
        raise ValueError(f"'images' {cause}, but its shape is {x.shape}.")
    try:
        target = convert_to_tensor(size, dtypes.int32)
    except (TypeError, ValueError) as error:
        raise ValueError(f"'size' must be a 1-D int32 Tensor, but is {size!r}.") from error
    if not target.shape.is_compatible_with([2]):
        raise ValueError(f"'size' must be a 1-D Tensor of 2 elements, but is {size!r}.")
    if preserve_aspect_ratio:
        current = _float_size(x)
        scale = raw.Min(raw.Cast(target, dtypes.float32) / current, 0)
        target = raw.Maximum(raw.Cast(raw.Round(scale * current), dtypes.int32), 1)
    return as_batch(lambda batch: _resize_batch(batch, target, method, antialias, name), x)


def resize_with_pad(
    image: TensorLike,
    target_height: Any,
    target_width: Any,
    method: str = ResizeMethod.BILINEAR,
    antialias: bool = False,
) -> Tensor:
    """Resizes to fit within the target without distortion, and pads the rest with black."""
    x = as_images(image)
    require((target_height > 0) & (target_width > 0), "The target's height and width must be > 0.")
    current, target = _float_size(x), raw.Cast([target_height, target_width], dtypes.float32)
    fitted = current / raw.Max(current / target, 0)
    size = raw.Maximum(raw.Cast(fitted, dtypes.int32), 1)
    margins = raw.Maximum(raw.Cast((target - fitted) / 2, dtypes.int32), 0)
    resized = as_batch(lambda batch: _resize_batch(batch, size, method, antialias, None), x)
    padded = pad_to_bounding_box(resized, margins[0], margins[1], target_height, target_width)
    return with_size(padded, x, target_height, target_width)


def crop_and_resize(
    image: TensorLike,
    boxes: TensorLike,
    box_indices: TensorLike,
    crop_size: TensorLike,
    method: str = "bilinear",
    extrapolation_value: float = 0.0,
    name: str | None = None,
) -> Tensor:
    """Resamples each box [y1, x1, y2, x2], in fractions of its image's size, to `crop_size`."""
    return raw.CropAndResize(
        image, boxes, box_indices, crop_size, method, extrapolation_value, name=name
    )
