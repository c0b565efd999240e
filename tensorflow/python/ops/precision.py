"""The dtypes in which the library's functions compute, and converting dense tensors to them."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike


def to_dtype(x: Any, dtype: Any) -> Tensor:
    """Casts a tensor, unless there is no need. Unlike `tf.cast`, it never pays for dispatch."""
    return x if x.dtype is dtype else raw.Cast(x, dtype)


def convert_and_cast(value: TensorLike, dtype: Any) -> Tensor:
    """Casts a tensor, and converts plain data without rounding it to 32 bits first."""
    return to_dtype(convert_to_tensor(value, dtype_hint=dtype), dtype)


def widen_half(x: Tensor) -> Tensor:
    """Casts the half types, which are too narrow for intermediate results, to float32."""
    return raw.Cast(x, dtypes.float32) if x.dtype.is_floating and x.dtype.size == 2 else x


def complex_dtype(dtype: DType) -> DType:
    """The narrowest complex dtype that holds the numbers of a floating or complex one."""
    return dtypes.complex128 if dtype.real_dtype is dtypes.float64 else dtypes.complex64


def epsilon_of(dtype: DType) -> float:
    """The distance from 1 to the next number of a floating or complex dtype."""
    return 2.0**-7 if dtype is dtypes.bfloat16 else float(np.finfo(dtype.as_numpy_dtype).eps)
