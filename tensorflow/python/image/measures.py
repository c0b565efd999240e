"""Edges in images, and how alike two images are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.image.checks import as_batch, as_images, height_and_width, require
from tensorflow.python.image.colors import convert_image_dtype
from tensorflow.python.ops.shape_ops import shape


def _differences(x: Tensor) -> tuple[Tensor, Tensor]:
    return x[..., 1:, :, :] - x[..., :-1, :, :], x[..., 1:, :] - x[..., :-1, :]


def image_gradients(image: TensorLike) -> tuple[Tensor, Tensor]:
    """Returns each pixel's differences to the next row and to the next column of a batch."""
    x = convert_to_tensor(image)
    if x.ndim != 4:
        raise ValueError(f"image_gradients expects a 4D tensor [batch, h, w, d], not {x.shape}.")
    down, across = _differences(x)
    none, last = [0, 0], [0, 1]
    return raw.Pad(down, [none, last, none, none]), raw.Pad(across, [none, none, last, none])


def total_variation(images: TensorLike, name: str | None = None) -> Tensor:
    """Sums the absolute differences between neighbouring pixels of each image."""
    down, across = (raw.Sum(raw.Abs(x), [-3, -2, -1]) for x in _differences(as_images(images)))
    return raw.AddV2(down, across, name=name)


def _filtered(images: Tensor, filters: Tensor) -> Tensor:
    """Applies [rows, columns, 1, count] filters to each channel."""
    channels = shape(images)[-1]
    return raw.DepthwiseConv2dNative(
        images, raw.Tile(filters, [1, 1, channels, 1]), [1] * 4, "VALID"
    )


def sobel_edges(image: TensorLike) -> Tensor:
    """Returns the Sobel filters' responses down and across a batch, in a new last axis."""
    x = convert_to_tensor(image)
    down = np.outer([-1, 0, 1], [1, 2, 1])
    filters = raw.Cast(np.stack([down, down.T], -1)[:, :, None], x.dtype)
    padded = raw.MirrorPad(x, [[0, 0], [1, 1], [1, 1], [0, 0]], "REFLECT")
    edges = raw.Reshape(_filtered(padded, filters), raw.ConcatV2([shape(x), [2]], 0))
    edges.set_shape(x.shape.concatenate([2]))
    return edges


def _comparable(a: TensorLike, b: TensorLike, max_val: TensorLike) -> list[Tensor]:
    """Two images and their peak, as float32 on one scale."""
    a, b = as_images(a, None), as_images(b, None)
    a.shape[-3:].assert_is_compatible_with(b.shape[-3:])
    require(raw.Equal(shape(a)[-3:], shape(b)[-3:]), "The images must have the same size.")
    return [convert_image_dtype(x, dtypes.float32) for x in (a, b, raw.Cast(max_val, a.dtype))]


def psnr(a: TensorLike, b: TensorLike, max_val: TensorLike, name: str | None = None) -> Tensor:
    """Returns the peak signal-to-noise ratio of each pair of images, in decibels."""
    a, b, peak = _comparable(a, b, max_val)
    error = raw.Mean(raw.SquaredDifference(a, b), [-3, -2, -1])
    return raw.Mul(raw.Log(raw.Square(peak) / error), 10 / np.log(10), name=name)


def _similarity(
    a: Tensor, b: Tensor, peak: Tensor, size: Any, sigma: Any, k1: float, k2: float
) -> tuple[Tensor, Tensor]:
    """How alike the luminance and the structure are in each Gaussian window."""
    require(
        convert_to_tensor(height_and_width(a)) >= size, "The images are smaller than the filter."
    )
    offsets = raw.Cast(raw.Range(0, size, 1), a.dtype) - raw.Cast(size - 1, a.dtype) / 2
    weights = raw.Softmax(-0.5 * raw.Square(offsets / raw.Cast(sigma, a.dtype)))

    def blur(batch: Tensor) -> Tensor:
        rows = _filtered(batch, weights[:, None, None, None])
        return _filtered(rows, weights[None, :, None, None])

    mean_a, mean_b = as_batch(blur, a), as_batch(blur, b)
    products, squares = 2 * mean_a * mean_b, raw.Square(mean_a) + raw.Square(mean_b)
    covariance = 2 * as_batch(blur, a * b) - products
    variances = as_batch(blur, raw.Square(a) + raw.Square(b)) - squares
    c1, c2 = raw.Square(k1 * peak), raw.Square(k2 * peak)
    return (products + c1) / (squares + c1), (covariance + c2) / (variances + c2)


def ssim(
    img1: TensorLike,
    img2: TensorLike,
    max_val: TensorLike,
    filter_size: Any = 11,
    filter_sigma: Any = 1.5,
    k1: float = 0.01,
    k2: float = 0.03,
    return_index_map: bool = False,
) -> Tensor:
    """Returns the structural similarity (Wang et al., 2004) of each pair of images or windows."""
    a, b, peak = _comparable(img1, img2, max_val)
    luminance, structure = _similarity(a, b, peak, filter_size, filter_sigma, k1, k2)
    return raw.Mean(luminance * structure, [-1] if return_index_map else [-3, -2, -1])


def _halved(batch: Tensor) -> Tensor:
    return raw.AvgPool(batch, [1, 2, 2, 1], [1, 2, 2, 1], "SAME")


def ssim_multiscale(
    img1: TensorLike,
    img2: TensorLike,
    max_val: TensorLike,
    power_factors: Sequence[float] = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333),
    filter_size: Any = 11,
    filter_sigma: Any = 1.5,
    k1: float = 0.01,
    k2: float = 0.03,
) -> Tensor:
    """Combines the structural similarities at a size for each power, each half the one before."""
    a, b, peak = _comparable(img1, img2, max_val)
    product: Any = 1.0
    for level, power in enumerate(power_factors):
        if level:
            a, b = as_batch(_halved, a), as_batch(_halved, b)
        luminance, structure = _similarity(a, b, peak, filter_size, filter_sigma, k1, k2)
        index = luminance * structure if level == len(power_factors) - 1 else structure
        product *= raw.Relu(raw.Mean(index, [-3, -2])) ** power
    return raw.Mean(product, -1)
