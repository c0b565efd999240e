"""Discrete cosine transforms, and the modified one over frames."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.complex_ops import real
from tensorflow.python.ops.precision import complex_dtype
from tensorflow.python.ops.shape_ops import size_along
from tensorflow.python.signal.fourier import irfft, rfft
from tensorflow.python.signal.frames import as_count, frame, overlap_and_add, pad_along
from tensorflow.python.signal.windows import vorbis_window

_INVERSE_TYPES = {1: 1, 2: 3, 3: 2, 4: 4}


def _twiddles(size: Any, sign: int, is_orthonormal: bool, dtype: Any) -> Tensor:
    """exp(sign * i pi k / 2n), with the scale of the usual or the orthonormal transform."""
    k, n = raw.Cast(raw.Range(0, size, 1), dtypes.float64), raw.Cast(size, dtypes.float64)
    is_later = raw.Minimum(k, 1)
    if sign < 0:
        scale = raw.Sqrt((1 + is_later) / n) if is_orthonormal else 2
    else:
        scale = 2 * raw.Sqrt(n / (1 + is_later)) if is_orthonormal else 2 * n
    angle = sign * math.pi / 2 * k / n
    twiddles = raw.Complex(scale * raw.Cos(angle), scale * raw.Sin(angle), Tout=dtypes.complex128)
    return raw.Cast(twiddles, complex_dtype(dtype))


def _second_type(x: Tensor, size: Any, is_orthonormal: bool) -> Tensor:
    return real(rfft(x, [2 * size])[..., :size] * _twiddles(size, -1, is_orthonormal, x.dtype))


def dct(
    input: TensorLike,
    type: int = 2,
    n: Any = None,
    axis: int = -1,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Returns the cosine transform of `type` 1 to 4 over the last axis, cut or padded to `n`.

    With `norm="ortho"` the transform is orthonormal.
    """
    if axis != -1:
        raise NotImplementedError(f"The axis of a cosine transform must be -1, but is {axis}.")
    if type not in _INVERSE_TYPES:
        raise ValueError(f"The type of a cosine transform must be 1, 2, 3 or 4, but is {type}.")
    if norm not in (None, "ortho") or (norm and type == 1):
        raise ValueError(f"norm must be None or, except for type 1, 'ortho', but is {norm!r}.")
    x = convert_to_tensor(input)
    size = size_along(x, -1) if n is None else as_count(n, "n")
    if isinstance(size, int) and size < 1 + (type == 1):
        raise ValueError(f"A cosine transform of type {type} cannot have length {size}.")
    if n is not None:
        x = pad_along(x[..., :size], size - raw.Minimum(size_along(x, -1), size))
        x.set_shape(x.shape[:-1].concatenate([size if isinstance(size, int) else None]))
    if type == 1:
        result = real(rfft(raw.ConcatV2([x, x[..., -2:0:-1]], -1)))
    elif type == 2:
        result = _second_type(x, size, bool(norm))
    elif type == 3:
        twiddles = _twiddles(size, 1, bool(norm), x.dtype)
        result = irfft(raw.Cast(x, twiddles.dtype) * twiddles, [2 * size])[..., :size]
    else:
        result = _second_type(x, 2 * size, False)[..., 1::2]
        result = result * raw.Rsqrt(raw.Cast(2 * size, x.dtype)) if norm else result
    return raw.Identity(result, name=name) if name else result


def idct(
    input: TensorLike,
    type: int = 2,
    n: Any = None,
    axis: int = -1,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Undoes `dct` of the same `type`: exactly with `norm="ortho"`, else up to a factor."""
    return dct(input, _INVERSE_TYPES.get(type, type), n, axis, norm, name)


def _windowed(frames: Tensor, window_fn: Callable[..., Any] | None) -> Tensor:
    if window_fn is None:
        return raw.Mul(frames, math.sqrt(0.5))
    return frames * window_fn(size_along(frames, -1), dtype=frames.dtype)


def mdct(
    signals: TensorLike,
    frame_length: Any,
    window_fn: Callable[..., Any] | None = vorbis_window,
    pad_end: bool = False,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Returns the modified cosine transform of frames that overlap by half."""
    length = as_count(frame_length, "frame_length")
    if isinstance(length, int) and length % 4:
        raise ValueError(f"mdct: frame_length must be a multiple of 4, but is {length}.")
    frames = _windowed(frame(signals, length, length // 2, pad_end), window_fn)
    a, b, c, d = raw.Split(-1, frames, 4)
    folded = raw.ConcatV2([-c[..., ::-1] - d, a - b[..., ::-1]], -1)
    return dct(folded, 4, norm=norm, name=name)


def inverse_mdct(
    mdcts: TensorLike,
    window_fn: Callable[..., Any] | None = vorbis_window,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Undoes `mdct`, except in the first and the last half frame."""
    x = convert_to_tensor(mdcts)
    x.shape.with_rank_at_least(2)
    half = size_along(x, -1)
    folded = dct(x, 4, norm=norm)
    a, b = raw.Split(-1, folded if norm else folded / raw.Cast(2 * half, x.dtype), 2)
    frames = raw.ConcatV2([b, -b[..., ::-1], -a[..., ::-1], -a], -1)
    return overlap_and_add(_windowed(frames, window_fn), half, name)
