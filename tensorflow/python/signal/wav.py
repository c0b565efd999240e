"""WAV files."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor, TensorLike


def decode_wav(
    contents: TensorLike,
    desired_channels: int = -1,
    desired_samples: int = -1,
    name: str | None = None,
) -> Any:
    """Returns `audio`, as [samples, channels] in [-1, 1], and its `sample_rate`.

    Surplus samples and channels are dropped. Missing samples are zero, and missing channels repeat
    the last.
    """
    return raw.DecodeWav(contents, desired_channels, desired_samples, name=name)


def encode_wav(audio: TensorLike, sample_rate: TensorLike, name: str | None = None) -> Tensor:
    """Returns a 16-bit WAV file of [samples, channels], which are clipped to [-1, 1]."""
    return raw.EncodeWav(audio, sample_rate, name=name)
