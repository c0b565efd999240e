"""Window functions."""

from __future__ import annotations

import math
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.signal.frames import as_count

_WIDE = dtypes.float64


def _places(window_length: Any, dtype: Any) -> tuple[Tensor, Tensor]:
    """The places in a window and its length, in the precision in which windows are computed."""
    if not dtypes.as_dtype(dtype).is_floating:
        raise ValueError(f"A window's dtype must be floating, but is {dtype!r}.")
    length = as_count(window_length, "window_length")
    return raw.Cast(raw.Range(0, length, 1), _WIDE), raw.Cast(length, _WIDE)


def _raised_cosine(
    window_length: Any, periodic: Any, dtype: Any, mean: float, name: str | None
) -> Tensor:
    places, length = _places(window_length, dtype)
    # As in TensorFlow, a window of odd length is always symmetric.
    period = length - 1 + raw.Cast(periodic, _WIDE) * (1 - length % 2)
    window = mean - (1 - mean) * raw.Cos(2 * math.pi * places / period)
    return raw.Cast(raw.SelectV2(length > 1, window, 1), dtype, name=name)


def hann_window(
    window_length: Any, periodic: Any = True, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    """Returns a Hann window: periodic for spectral analysis, or symmetric for filter design."""
    return _raised_cosine(window_length, periodic, dtype, 0.5, name)


def hamming_window(
    window_length: Any, periodic: Any = True, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    """Returns a Hamming window: periodic for spectral analysis, or symmetric for filter design."""
    return _raised_cosine(window_length, periodic, dtype, 0.54, name)


def _kaiser(window_length: Any, beta: Any, dtype: Any) -> Tensor:
    places, length = _places(window_length, dtype)
    half = (length - 1) / 2
    peak = raw.Abs(raw.Cast(beta, _WIDE))
    x = peak * raw.Sqrt(1 - raw.Square(raw.DivNoNan(places - half, half)))
    return raw.Exp(x - peak) * raw.BesselI0e(x) / raw.BesselI0e(peak)


def kaiser_window(
    window_length: Any, beta: Any = 12.0, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    """Returns a Kaiser window, which narrows as `beta` grows."""
    return raw.Cast(_kaiser(window_length, beta, dtype), dtype, name=name)


def kaiser_bessel_derived_window(
    window_length: Any, beta: Any = 12.0, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    """Returns the Kaiser-Bessel-derived window, which suits `mdct`."""
    sums = raw.Cumsum(_kaiser(as_count(window_length, "window_length") // 2 + 1, beta, dtype), 0)
    half = raw.Sqrt(sums[:-1] / sums[-1])
    return raw.Cast(raw.ConcatV2([half, half[::-1]], 0), dtype, name=name)


def vorbis_window(
    window_length: Any, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    """Returns the power-complementary window of Vorbis, which suits `mdct`."""
    places, length = _places(window_length, dtype)
    window = raw.Sin(math.pi / 2 * raw.Square(raw.Sin(math.pi * (places + 0.5) / length)))
    return raw.Cast(window, dtype, name=name)
