"""Putting complex numbers together and taking them apart."""

from __future__ import annotations

import math

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike


def complex(real: TensorLike, imag: TensorLike, name: str | None = None) -> Tensor:
    """Returns `real + 1j * imag`, from parts that are both float32 or both float64."""
    real, imag = convert_to_tensor(real), convert_to_tensor(imag)
    if real.dtype is not imag.dtype or real.dtype not in (dtypes.float32, dtypes.float64):
        raise TypeError(
            "complex: the parts must both be float32 or both be float64, "
            f"but are {real.dtype.name} and {imag.dtype.name}"
        )
    dtype = dtypes.complex64 if real.dtype is dtypes.float32 else dtypes.complex128
    return raw.Complex(real, imag, Tout=dtype, name=name)


def _numbers(value: TensorLike, caller: str) -> Tensor:
    tensor = convert_to_tensor(value)
    if not tensor.dtype.is_numeric:
        raise TypeError(f"{caller}: the input must be numeric, but is {tensor.dtype.name}")
    return tensor


def real(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the real parts. A real tensor is its own."""
    x = _numbers(input, "real")
    return raw.Real(x, Tout=x.dtype.real_dtype, name=name) if x.dtype.is_complex else x


def imag(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the imaginary parts, which are zero for a real tensor."""
    x = convert_to_tensor(input)
    if x.dtype.is_complex:
        return raw.Imag(x, Tout=x.dtype.real_dtype, name=name)
    return raw.ZerosLike(x, name=name)


def angle(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the angle of each element in the complex plane: pi for a negative real number."""
    x = convert_to_tensor(input)
    if x.dtype.is_complex:
        return raw.Angle(x, Tout=x.dtype.real_dtype, name=name)
    return raw.SelectV2(raw.Less(x, 0), convert_to_tensor(math.pi, x.dtype), 0, name=name)


def conj(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the complex conjugates. A real tensor is its own."""
    x = _numbers(x, "conj")
    return raw.Conj(x, name=name) if x.dtype.is_complex else x
