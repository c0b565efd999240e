"""Checks of dtypes and Python types, which need no op."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from tensorflow.python.debugging.shape_assertions import prefix
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.conversion import convert_to_tensor, is_tensor
from tensorflow.python.framework.tensor import Tensor


def _dtype_of(x: Any, name: str | None) -> dtypes.DType:
    return (x if is_tensor(x) else convert_to_tensor(x, name=name)).dtype


def assert_type(tensor: Any, tf_type: Any, message: Any = None, name: str | None = None) -> None:
    """Raises a TypeError unless `tensor` has the dtype `tf_type`."""
    found, wanted = _dtype_of(tensor, name), dtypes.as_dtype(tf_type)
    if found != wanted:
        raise TypeError(f"{prefix(message)}The tensor must be of type {wanted!r}; got {found!r}")


def assert_integer(x: Any, message: Any = None, name: str | None = None) -> None:
    """Raises a TypeError unless `x` has an integer dtype."""
    found = _dtype_of(x, name)
    if not found.is_integer:
        raise TypeError(f"{prefix(message)}Expected an integer type.  Found: {found!r}")


def assert_same_float_dtype(tensors: Any = None, dtype: Any = None) -> dtypes.DType:
    """Returns the one floating-point dtype of `tensors` and `dtype`, by default float32."""
    found = {tensor.dtype for tensor in tensors or () if tensor is not None}
    found |= set() if dtype is None else {dtypes.as_dtype(dtype)}
    if len(found) > 1:
        raise ValueError(f"The dtypes must be the same, but are {sorted(d.name for d in found)}.")
    common = found.pop() if found else dtypes.float32
    if not common.is_floating:
        raise ValueError(f"Expected floating point type, got {common!r}.")
    return common


def assert_proper_iterable(values: Any) -> None:
    """Raises a TypeError unless `values` is iterable, and is no tensor, array or string."""
    is_single = is_tensor(values) or isinstance(values, (np.ndarray, str, bytes))
    if is_single or not isinstance(values, Iterable):
        raise TypeError(f"Expected a collection of values, but got a {type(values).__name__}.")


def is_numeric_tensor(tensor: Any) -> bool:
    """Whether `tensor` is a tf.Tensor of numbers."""
    return isinstance(tensor, Tensor) and tensor.dtype.is_numeric
