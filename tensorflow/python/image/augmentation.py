"""Random changes to images. The stateless ones depend on their seed, a pair of integers, alone."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.image import colors
from tensorflow.python.image.checks import as_images, require
from tensorflow.python.image.codecs import adjust_jpeg_quality
from tensorflow.python.ops.shape_ops import shape
from tensorflow.python.random.stateful import uniform
from tensorflow.python.random.stateless import stateless_uniform

# Takes a shape, the two bounds and a dtype.
_Draw = Callable[..., Tensor]


def _stateful(seed: int | None) -> _Draw:
    return lambda shape, low, high, dtype=dtypes.float32: uniform(shape, low, high, dtype, seed)


def _stateless(seed: TensorLike) -> _Draw:
    return lambda shape, *rest: stateless_uniform(shape, seed, *rest)


def _delta(draw: _Draw, max_delta: float, most: float = float("inf")) -> Tensor:
    require(0 <= max_delta <= most, f"max_delta must be in [0, {most}], but is {max_delta}.")
    return draw([], -max_delta, max_delta)


def _factor(draw: _Draw, lower: float, upper: float) -> Tensor:
    require(0 <= lower < upper, f"Expected 0 <= lower < upper, but got {lower} and {upper}.")
    return draw([], lower, upper)


def _quality(draw: _Draw, least: int, most: int) -> Tensor:
    require(
        0 <= least < most <= 100, f"The qualities must rise in [0, 100], not {least} to {most}."
    )
    return draw([], least, most, dtypes.int32)


def _flip(draw: _Draw, image: TensorLike, axis: int) -> Tensor:
    x = as_images(image)
    chances = draw(shape(x)[:-3], 0, 1.0)[..., None, None, None]
    # For the same seed, TensorFlow flips one image on a low draw, and those of a batch on a high.
    flips = raw.SelectV2(raw.Rank(x) > 3, chances > 0.5, chances < 0.5)
    result = raw.SelectV2(flips, raw.ReverseV2(x, [axis]), x)
    result.set_shape(x.shape)
    return result


def _crop(draw: _Draw, value: TensorLike, size: TensorLike, name: str | None) -> Tensor:
    x, size = convert_to_tensor(value), convert_to_tensor(size, dtypes.int32)
    room = shape(x) - size
    require(room >= 0, "The crop must not be larger than the value along any axis.")
    offsets = draw(shape(size), 0, dtypes.int32.max, dtypes.int32) % (room + 1)
    return raw.Slice(x, offsets, size, name=name)


def random_brightness(image: TensorLike, max_delta: float, seed: int | None = None) -> Tensor:
    """`adjust_brightness` by a delta from [-max_delta, max_delta)."""
    return colors.adjust_brightness(image, _delta(_stateful(seed), max_delta))


def stateless_random_brightness(image: TensorLike, max_delta: float, seed: TensorLike) -> Tensor:
    """`adjust_brightness` by a delta from [-max_delta, max_delta)."""
    return colors.adjust_brightness(image, _delta(_stateless(seed), max_delta))


def random_hue(image: TensorLike, max_delta: float, seed: int | None = None) -> Tensor:
    """`adjust_hue` by a delta from [-max_delta, max_delta), which is at most 0.5."""
    return colors.adjust_hue(image, _delta(_stateful(seed), max_delta, 0.5))


def stateless_random_hue(image: TensorLike, max_delta: float, seed: TensorLike) -> Tensor:
    """`adjust_hue` by a delta from [-max_delta, max_delta), which is at most 0.5."""
    return colors.adjust_hue(image, _delta(_stateless(seed), max_delta, 0.5))


def random_contrast(
    image: TensorLike, lower: float, upper: float, seed: int | None = None
) -> Tensor:
    """`adjust_contrast` by a factor from [lower, upper)."""
    return colors.adjust_contrast(image, _factor(_stateful(seed), lower, upper))


def stateless_random_contrast(
    image: TensorLike, lower: float, upper: float, seed: TensorLike
) -> Tensor:
    """`adjust_contrast` by a factor from [lower, upper)."""
    return colors.adjust_contrast(image, _factor(_stateless(seed), lower, upper))


def random_saturation(
    image: TensorLike, lower: float, upper: float, seed: int | None = None
) -> Tensor:
    """`adjust_saturation` by a factor from [lower, upper)."""
    return colors.adjust_saturation(image, _factor(_stateful(seed), lower, upper))


def stateless_random_saturation(
    image: TensorLike, lower: float, upper: float, seed: Any = None
) -> Tensor:
    """`adjust_saturation` by a factor from [lower, upper)."""
    return colors.adjust_saturation(image, _factor(_stateless(seed), lower, upper))


def random_jpeg_quality(
    image: TensorLike, min_jpeg_quality: int, max_jpeg_quality: int, seed: int | None = None
) -> Tensor:
    """`adjust_jpeg_quality` to one from [min_jpeg_quality, max_jpeg_quality)."""
    return adjust_jpeg_quality(image, _quality(_stateful(seed), min_jpeg_quality, max_jpeg_quality))


def stateless_random_jpeg_quality(
    image: TensorLike, min_jpeg_quality: int, max_jpeg_quality: int, seed: TensorLike
) -> Tensor:
    """`adjust_jpeg_quality` to one from [min_jpeg_quality, max_jpeg_quality)."""
    return adjust_jpeg_quality(
        image, _quality(_stateless(seed), min_jpeg_quality, max_jpeg_quality)
    )


def random_flip_left_right(image: TensorLike, seed: int | None = None) -> Tensor:
    """Reverses the columns of each image, half of the time."""
    return _flip(_stateful(seed), image, -2)


def stateless_random_flip_left_right(image: TensorLike, seed: TensorLike) -> Tensor:
    """Reverses the columns of each image, for half of the seeds."""
    return _flip(_stateless(seed), image, -2)


def random_flip_up_down(image: TensorLike, seed: int | None = None) -> Tensor:
    """Reverses the rows of each image, half of the time."""
    return _flip(_stateful(seed), image, -3)


def stateless_random_flip_up_down(image: TensorLike, seed: TensorLike) -> Tensor:
    """Reverses the rows of each image, for half of the seeds."""
    return _flip(_stateless(seed), image, -3)


def random_crop(
    value: TensorLike, size: TensorLike, seed: int | None = None, name: str | None = None
) -> Tensor:
    """Returns a part of `size`, which has an entry for every axis, from a random place."""
    return _crop(_stateful(seed), value, size, name)


def stateless_random_crop(
    value: TensorLike, size: TensorLike, seed: TensorLike, name: str | None = None
) -> Tensor:
    """Returns a part of `size`, which has an entry for every axis, from a random place."""
    return _crop(_stateless(seed), value, size, name)
