"""The short-time Fourier transform, and the mel features that are made from it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.precision import convert_and_cast
from tensorflow.python.ops.range_ops import linspace
from tensorflow.python.ops.shape_ops import size_along
from tensorflow.python.signal.cosine import dct
from tensorflow.python.signal.fourier import irfft, rfft
from tensorflow.python.signal.frames import as_count, frame, overlap_and_add, pad_along
from tensorflow.python.signal.windows import hann_window

Window = Callable[..., Any]


def _fft_length(given: Any, frame_length: Any) -> Any:
    """By default, the least power of two that holds a frame."""
    if given is not None:
        return as_count(given, "fft_length")
    if isinstance(frame_length, int):
        return 1 << (frame_length - 1).bit_length()
    powers = raw.LeftShift(1, raw.Range(0, 31, 1))
    return raw.Min(raw.SelectV2(powers >= frame_length, powers, powers[-1]), 0)


def stft(
    signals: TensorLike,
    frame_length: Any,
    frame_step: Any,
    fft_length: Any = None,
    window_fn: Window | None = hann_window,
    pad_end: bool = False,
    name: str | None = None,
) -> Tensor:
    """Returns the spectrum of each windowed frame of the last axis: [..., frames, bins]."""
    length = as_count(frame_length, "frame_length")
    frames = frame(signals, length, frame_step, pad_end)
    if window_fn is not None:
        frames *= window_fn(length, dtype=frames.dtype)
    return rfft(frames, [_fft_length(fft_length, length)], name)


def inverse_stft(
    stfts: TensorLike,
    frame_length: Any,
    frame_step: Any,
    fft_length: Any = None,
    window_fn: Window | None = hann_window,
    name: str | None = None,
) -> Tensor:
    """Turns spectra into frames, windows them and adds them up. See `inverse_stft_window_fn`."""
    length = as_count(frame_length, "frame_length")
    fft_length = _fft_length(fft_length, length)
    frames = irfft(convert_to_tensor(stfts), [fft_length])
    frames = pad_along(frames, raw.Maximum(length - fft_length, 0))[..., :length]
    if frames.ndim is not None and isinstance(length, int):
        frames.set_shape([*frames.shape[:-1], length])
    if window_fn is not None:
        frames *= window_fn(length, dtype=frames.dtype)
    return overlap_and_add(frames, frame_step, name)


def inverse_stft_window_fn(
    frame_step: Any, forward_window_fn: Window = hann_window, name: str | None = None
) -> Window:
    """Returns the window function with which `inverse_stft` undoes an `stft`."""

    def inverse_window(frame_length: Any, dtype: Any) -> Tensor:
        step, length = as_count(frame_step, "frame_step"), as_count(frame_length, "frame_length")
        window = convert_to_tensor(forward_window_fn(length, dtype=dtype))
        phases = raw.Range(0, length, 1) % step
        energies = raw.UnsortedSegmentSum(raw.Square(window), phases, step)
        return raw.RealDiv(window, raw.GatherV2(energies, phases, 0), name=name)

    return inverse_window


def _mel(hertz: Tensor) -> Tensor:
    return 1127 * raw.Log1p(hertz / 700)


def linear_to_mel_weight_matrix(
    num_mel_bins: Any = 20,
    num_spectrogram_bins: Any = 129,
    sample_rate: Any = 8000,
    lower_edge_hertz: Any = 125.0,
    upper_edge_hertz: Any = 3800.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Returns the [spectrogram bins, mel bins] matrix of triangular filters on HTK's mel scale."""
    bands = as_count(num_mel_bins, "num_mel_bins")
    limits = lower_edge_hertz, upper_edge_hertz, sample_rate
    low, high, rate = map(get_static_value, limits)
    if (isinstance(bands, int) and bands <= 0) or not dtypes.as_dtype(dtype).is_floating:
        raise ValueError(f"Expected some mel bins and a floating dtype, not {bands} and {dtype!r}.")
    is_ordered = low is None or high is None or 0 <= low < high
    if not is_ordered or (rate is not None and high is not None and high > rate / 2):
        raise ValueError(
            f"The edges must rise within [0, sample_rate / 2], but are {low} and {high} Hz at a "
            f"sample rate of {rate}."
        )
    low, high, rate = (convert_and_cast(x, dtypes.float64) for x in limits)
    bins = _mel(linspace(0 * rate, rate / 2, num_spectrogram_bins))[:, None]
    edges = linspace(_mel(low), _mel(high), bands + 2)
    rising = (bins - edges[:-2]) / (edges[1:-1] - edges[:-2])
    falling = (edges[2:] - bins) / (edges[2:] - edges[1:-1])
    return raw.Cast(raw.Maximum(raw.Minimum(rising, falling), 0), dtype, name=name)


def mfccs_from_log_mel_spectrograms(
    log_mel_spectrograms: TensorLike, name: str | None = None
) -> Tensor:
    """Returns all the mel-frequency cepstral coefficients of the last axis, scaled as HTK's."""
    x = convert_to_tensor(log_mel_spectrograms)
    return raw.Mul(dct(x), raw.Rsqrt(raw.Cast(2 * size_along(x, -1), x.dtype)), name=name)
