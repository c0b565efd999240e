"""The dtypes, colour spaces, brightness and contrast of images."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.image.checks import as_images, require
from tensorflow.python.ops.cast_ops import saturate_cast
from tensorflow.python.ops.precision import widen_half
from tensorflow.python.ops.shape_ops import shape, size_along
from tensorflow.python.ops.tensordot_ops import tensordot

# Each row is what one channel of the source adds to those of the result.
_RGB_TO_YIQ = [
    [0.299, 0.59590059, 0.2115],
    [0.587, -0.27455667, -0.52273617],
    [0.114, -0.32134392, 0.31119955],
]
_YIQ_TO_RGB = [
    [1, 1, 1],
    [0.95598634, -0.27201283, -1.10674021],
    [0.6208248, -0.64720424, 1.70423049],
]
_RGB_TO_YUV = [
    [0.299, -0.14714119, 0.61497538],
    [0.587, -0.28886916, -0.51496512],
    [0.114, 0.43601035, -0.10001026],
]
_YUV_TO_RGB = [[1, 1, 1], [0, -0.394642334, 2.03206185], [1.13988303, -0.58062185, 0]]


def convert_image_dtype(
    image: TensorLike, dtype: Any, saturate: bool = False, name: str | None = None
) -> Tensor:
    """Rescales between dtypes: floats span [0, 1], and integers [0, their largest value].

    Floats beyond that range are always clipped. Integers are if `saturate` is set.
    """
    x, dtype = convert_to_tensor(image), dtypes.as_dtype(dtype)
    if not (dtype.is_floating or dtype.is_integer):
        raise AttributeError(f"An image's dtype must be floating or integer, not {dtype.name}.")
    if x.dtype.is_integer and dtype.is_integer and x.dtype != dtype:
        cast = saturate_cast if saturate else raw.Cast
        had, wanted = int(x.dtype.max) + 1, int(dtype.max) + 1
        if had > wanted:
            return cast(x // (had // wanted), dtype, name=name)
        return raw.Mul(cast(x, dtype), wanted // had, name=name)
    if x.dtype.is_integer and dtype.is_floating:
        wide = dtypes.float32 if dtype.size < 4 else dtype
        return raw.Cast(raw.Cast(x, wide) * (1 / x.dtype.max), dtype, name=name)
    if x.dtype.is_floating and dtype.is_integer:
        x = widen_half(x) * (dtype.max + 0.5)
    return raw.Identity(x, name=name) if x.dtype == dtype else raw.Cast(x, dtype, name=name)


def _as_floats(
    function: Callable[[Tensor], Tensor], image: TensorLike, name: str | None = None
) -> Tensor:
    x = convert_to_tensor(image)
    result = function(x if x.dtype.is_floating else convert_image_dtype(x, dtypes.float32))
    return convert_image_dtype(result, x.dtype, True, name)


def adjust_brightness(image: TensorLike, delta: TensorLike) -> Tensor:
    """Adds `delta` to each channel, on the scale where white is 1."""
    return _as_floats(lambda x: x + raw.Cast(delta, x.dtype), image)


def adjust_contrast(images: TensorLike, contrast_factor: TensorLike) -> Tensor:
    """Scales each channel's differences from its mean over the image."""
    return _as_floats(lambda x: raw.AdjustContrastv2(x, contrast_factor), images)


def adjust_gamma(image: TensorLike, gamma: TensorLike = 1, gain: TensorLike = 1) -> Tensor:
    """Returns `gain * image**gamma`, on the scale where white is 1."""
    require(gamma >= 0, "`gamma` must not be negative.")
    return _as_floats(lambda x: gain * x**gamma, image)


def adjust_hue(image: TensorLike, delta: TensorLike, name: str | None = None) -> Tensor:
    """Turns the hue of an RGB image by a fraction of a circle in [-1, 1]."""
    if isinstance(delta, (int, float)):
        require(-1 <= delta <= 1, f"delta must be in the interval [-1, 1], but is {delta}.")
    return _as_floats(lambda x: raw.AdjustHue(x, delta), image, name)


def adjust_saturation(
    image: TensorLike, saturation_factor: TensorLike, name: str | None = None
) -> Tensor:
    """Multiplies the saturation of an RGB image, up to full saturation."""
    return _as_floats(lambda x: raw.AdjustSaturation(x, saturation_factor), image, name)


def per_image_standardization(image: TensorLike) -> Tensor:
    """Gives each image mean 0 and variance 1, as float32. A uniform image becomes zeros."""
    x = raw.Cast(as_images(image, None), dtypes.float32)
    centred = x - raw.Mean(x, [-1, -2, -3], True)
    variance = raw.Mean(raw.Square(centred), [-1, -2, -3], True)
    least = 1 / raw.Prod(raw.Cast(shape(x)[-3:], x.dtype), 0)
    # The floor comes before the root, which has no derivative at zero.
    return centred / raw.Sqrt(raw.Maximum(variance, least))


def rgb_to_grayscale(images: TensorLike, name: str | None = None) -> Tensor:
    """Replaces the three channels by one of their luminance."""
    return _as_floats(lambda x: tensordot(x, [[0.2989], [0.587], [0.114]], 1), images, name)


def grayscale_to_rgb(images: TensorLike, name: str | None = None) -> Tensor:
    """Repeats the one channel three times."""
    x = convert_to_tensor(images)
    x.shape.with_rank_at_least(2)
    channels = size_along(x, -1)
    require(
        raw.Equal(channels, 1) if isinstance(channels, Tensor) else channels == 1,
        f"A grayscale image has one channel, but the shape is {x.shape}.",
    )
    result = raw.ConcatV2([x, x, x], -1, name=name)
    result.set_shape(x.shape[:-1].concatenate([3]))
    return result


def rgb_to_hsv(images: TensorLike, name: str | None = None) -> Tensor:
    """Converts RGB in [0, 1] to hue, saturation and value in [0, 1]."""
    return raw.RGBToHSV(convert_to_tensor(images, dtype_hint=dtypes.float32), name=name)


def hsv_to_rgb(images: TensorLike, name: str | None = None) -> Tensor:
    """Undoes `rgb_to_hsv`."""
    return raw.HSVToRGB(convert_to_tensor(images, dtype_hint=dtypes.float32), name=name)


def rgb_to_yiq(images: TensorLike) -> Tensor:
    """Converts RGB in [0, 1] to NTSC's luminance and two chrominances."""
    return tensordot(convert_to_tensor(images), _RGB_TO_YIQ, 1)


def yiq_to_rgb(images: TensorLike) -> Tensor:
    """Undoes `rgb_to_yiq`."""
    return tensordot(convert_to_tensor(images), _YIQ_TO_RGB, 1)


def rgb_to_yuv(images: TensorLike) -> Tensor:
    """Converts RGB in [0, 1] to PAL's luminance and two chrominances."""
    return tensordot(convert_to_tensor(images), _RGB_TO_YUV, 1)


def yuv_to_rgb(images: TensorLike) -> Tensor:
    """Undoes `rgb_to_yuv`."""
    return tensordot(convert_to_tensor(images), _YUV_TO_RGB, 1)
