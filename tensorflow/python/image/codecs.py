"""Image files. Each decoder reads every format, whatever its name says.

An image of over 512 MiB is refused, unless RILLFLOW_MAX_IMAGE_BYTES allows it.
"""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.image.colors import convert_image_dtype


def decode_image(
    contents: TensorLike,
    channels: int | None = None,
    dtype: Any = dtypes.uint8,
    name: str | None = None,
    expand_animations: bool = True,
) -> Tensor:
    """Reads a JPEG, PNG, GIF, BMP, WebP or JPEG XL file as [height, width, channels].

    GIF and WebP have an axis of frames before those, unless `expand_animations` is False.
    """
    direct = dtype if dtype in (dtypes.uint8, dtypes.uint16, dtypes.float32) else dtypes.uint16
    image = raw.DecodeImage(contents, channels, direct, expand_animations, name=name)
    return image if direct == dtype else convert_image_dtype(image, dtype)


def decode_jpeg(
    contents: TensorLike,
    channels: int = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    """Reads a JPEG file as uint8. A `ratio` of 2, 4 or 8 shrinks it, and is much faster."""
    settings = ratio, fancy_upscaling, try_recover_truncated, acceptable_fraction, dct_method
    return raw.DecodeJpeg(contents, channels, *settings, name=name)


def decode_and_crop_jpeg(
    contents: TensorLike,
    crop_window: TensorLike,
    channels: int = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    """Reads only the part [y, x, height, width] of a JPEG file."""
    settings = ratio, fancy_upscaling, try_recover_truncated, acceptable_fraction, dct_method
    return raw.DecodeAndCropJpeg(contents, crop_window, channels, *settings, name=name)


def decode_png(
    contents: TensorLike, channels: int = 0, dtype: Any = dtypes.uint8, name: str | None = None
) -> Tensor:
    """Reads a PNG file as uint8 or uint16."""
    return raw.DecodePng(contents, channels, dtype, name=name)


def decode_gif(contents: TensorLike, name: str | None = None) -> Tensor:
    """Reads a GIF file as [frames, height, width, 3]."""
    return raw.DecodeGif(contents, name=name)


def decode_bmp(contents: TensorLike, channels: int = 0, name: str | None = None) -> Tensor:
    """Reads an uncompressed BMP file."""
    return raw.DecodeBmp(contents, channels, name=name)


def decode_webp(
    contents: TensorLike, channels: int = 0, dtype: Any = dtypes.uint8, name: str | None = None
) -> Tensor:
    """Reads a WebP file as [frames, height, width, channels]."""
    return raw.DecodeWebP(contents, channels, dtype, name=name)


def decode_jxl(
    contents: TensorLike, channels: int = 0, dtype: Any = dtypes.uint8, name: str | None = None
) -> Tensor:
    """Reads the first frame of a JPEG XL file."""
    return raw.DecodeJxl(contents, channels, dtype, name=name)


def extract_jpeg_shape(
    contents: TensorLike, output_type: Any = dtypes.int32, name: str | None = None
) -> Tensor:
    """Returns [height, width, channels] from a JPEG file's header."""
    return raw.ExtractJpegShape(contents, output_type, name=name)


def is_jpeg(contents: TensorLike, name: str | None = None) -> Tensor:
    """Whether the bytes start as a JPEG file does."""
    return raw.Equal(raw.Substr(contents, 0, 3), b"\xff\xd8\xff", name=name)


def encode_jpeg(
    image: TensorLike,
    format: str = "",
    quality: int = 95,
    progressive: bool = False,
    optimize_size: bool = False,
    chroma_downsampling: bool = True,
    density_unit: str = "in",
    x_density: int = 300,
    y_density: int = 300,
    xmp_metadata: str = "",
    name: str | None = None,
) -> Tensor:
    """Returns a JPEG file of a uint8 image with 1 or 3 channels."""
    coding = format, quality, progressive, optimize_size, chroma_downsampling
    return raw.EncodeJpeg(
        image, *coding, density_unit, x_density, y_density, xmp_metadata, name=name
    )


def encode_png(image: TensorLike, compression: int = -1, name: str | None = None) -> Tensor:
    """Returns a PNG file of each uint8 or uint16 image. `compression` is zlib's level."""
    return raw.EncodePng(image, compression, name=name)


def adjust_jpeg_quality(
    image: TensorLike, jpeg_quality: TensorLike, dct_method: str = "", name: str | None = None
) -> Tensor:
    """Returns an image as it looks after being saved as a JPEG of a quality from 0 to 100."""
    x = raw.Identity(image)
    file = raw.EncodeJpegVariableQuality(convert_image_dtype(x, dtypes.uint8, True), jpeg_quality)
    decoded = raw.DecodeJpeg(file, x.shape[-1], dct_method=dct_method)
    decoded.set_shape(x.shape)
    return convert_image_dtype(decoded, x.dtype, True, name)
