"""Conversions from one dtype to another."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops import complex_ops


def cast(x: TensorLike | IndexedSlices, dtype: Any, name: str | None = None) -> Any:
    """Converts a tensor, or the values of `IndexedSlices`, to `dtype`.

    A float becomes an integer by rounding towards zero and saturating, and NaN becomes zero.
    Integers wrap around. A complex number becomes real by losing its imaginary part.
    """
    dtype = dtypes.as_dtype(dtype)
    if isinstance(x, IndexedSlices):
        return IndexedSlices(cast(x.values, dtype, name), x.indices, x.dense_shape)
    x = convert_to_tensor(x)
    return x if x.dtype is dtype else raw.Cast(x, dtype, name=name)


def _limits(dtype: dtypes.DType) -> tuple[float, float]:
    number = float if dtype.is_floating else int
    return number(dtype.min), number(dtype.max)


def _not_beyond(limit: float, dtype: dtypes.DType) -> Any:
    """The number of `dtype` nearest to `limit` that is no further from zero."""
    kind = dtype.as_numpy_dtype
    if not dtype.is_floating:
        return kind(int(limit))
    nearest = kind(float(limit))
    return np.nextafter(nearest, kind(0)) if abs(float(nearest)) > abs(limit) else nearest


def saturate_cast(value: TensorLike, dtype: Any, name: str | None = None) -> Tensor:
    """Converts to `dtype`, having first clipped to the finite range that it can hold."""
    x, dtype = convert_to_tensor(value), dtypes.as_dtype(dtype)
    if x.dtype.is_complex and dtype.is_complex:
        parts = (complex_ops.real(x), complex_ops.imag(x))
        real, imag = (saturate_cast(part, dtype.real_dtype) for part in parts)
        return complex_ops.complex(real, imag, name=name)
    if x.dtype.is_complex:
        x = complex_ops.real(x)
    (own_low, own_high), (low, high) = _limits(x.dtype), _limits(dtype.real_dtype)
    low, high = max(low, own_low), min(high, own_high)
    x = raw.ClipByValue(x, _not_beyond(low, x.dtype), _not_beyond(high, x.dtype))
    return cast(x, dtype, name)
