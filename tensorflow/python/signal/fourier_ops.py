"""The Fourier transforms over any axes, without the defaults that those of `tf.signal` have."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor, TensorLike


def fftnd(input: TensorLike, fft_length: Any, axes: Any, name: str | None = None) -> Tensor:
    """Returns the Fourier transform over `axes`, each cut or padded to its `fft_length`."""
    return raw.FFTND(input, fft_length, axes, name=name)


def ifftnd(input: TensorLike, fft_length: Any, axes: Any, name: str | None = None) -> Tensor:
    """Undoes `tf.fftnd`."""
    return raw.IFFTND(input, fft_length, axes, name=name)


def rfftnd(
    input: TensorLike,
    fft_length: Any,
    axes: Any,
    Tcomplex: Any = dtypes.complex64,
    name: str | None = None,
) -> Tensor:
    """As `tf.fftnd` for a real signal. The last of `axes` is halved."""
    return raw.RFFTND(input, fft_length, axes, Tcomplex, name=name)


def irfftnd(
    input: TensorLike,
    fft_length: Any,
    axes: Any,
    Treal: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Undoes `tf.rfftnd`."""
    return raw.IRFFTND(input, fft_length, axes, Treal, name=name)
