"""Which dtype an operation gives, and converting its operands to that."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, is_tensor
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.numpy_api import lattice
from tensorflow.python.ops.precision import to_dtype


class Settings:
    """What `experimental_enable_numpy_behavior` has chosen, for the whole process."""

    prefers_float32 = False
    conversion_mode = "off"

    @classmethod
    def uses_lattice(cls) -> bool:
        """Whether promotion follows the lattice rather than NumPy."""
        return cls.conversion_mode in ("all", "safe")


def default_float() -> DType:
    """The dtype in which functions such as `exp` treat integers."""
    is_narrow = Settings.prefers_float32 or Settings.uses_lattice()
    return dtypes.float32 if is_narrow else dtypes.float64


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, (list, tuple, range, TensorShape)):
        for item in value:
            yield from _leaves(item)
    else:
        yield value


def _numpy_dtype(value: Any) -> np.dtype[Any]:
    """The NumPy dtype of an array, or that which a name or a class stands for."""
    if is_tensor(value):
        value = convert_to_tensor(value).dtype if isinstance(value.dtype, str) else value.dtype
    if isinstance(value, str) and value == "bfloat16":
        value = dtypes.bfloat16
    if isinstance(value, DType):
        return np.dtype(value.as_numpy_dtype)
    if hasattr(value, "__array__") and not isinstance(value, type):
        return np.asarray(value).dtype
    return np.dtype(value)


def _for_numpy(value: Any) -> Any:
    """A stand-in for `value` in `np.result_type`, which is the same for values that act alike."""
    if Settings.prefers_float32 and isinstance(value, (float, complex)):
        return np.dtype(np.float32 if isinstance(value, float) else np.complex64)
    if type(value) is int and value >= 2**63:
        return np.dtype(np.uint64)
    return type(value)() if type(value) in lattice.WEAK else _numpy_dtype(value)


def _for_lattice(value: Any) -> str:
    weak = lattice.WEAK.get(value if isinstance(value, type) else type(value))
    return weak or dtypes.as_dtype(_numpy_dtype(value)).name


def result_type(*arrays_and_dtypes: Any) -> DType:
    """The dtype of an operation on these arrays, numbers and dtypes."""
    leaves = list(_leaves(arrays_and_dtypes)) or [float]
    if Settings.uses_lattice():
        join = functools.partial(lattice.join, must_be_safe=Settings.conversion_mode == "safe")
        return lattice.dtype_of(functools.reduce(join, dict.fromkeys(map(_for_lattice, leaves))))
    distinct = {(type(each), str(each)): each for each in map(_for_numpy, leaves)}.values()
    if any(isinstance(each, np.dtype) and each.name == "bfloat16" for each in distinct):
        # NumPy does not know that Python's floats are weaker than a dtype from another package.
        return dtypes.as_dtype(np.result_type(*(x for x in distinct if type(x) is not float)))
    return dtypes.as_dtype(np.result_type(*distinct))


def promote_types(type1: Any, type2: Any) -> np.dtype[Any]:
    """The smallest NumPy dtype to which both can be cast safely."""
    return np.promote_types(_numpy_dtype(type1), _numpy_dtype(type2))


def finfo(dtype: Any) -> Any:
    """The limits of a floating-point dtype."""
    if dtype == dtypes.bfloat16:
        import ml_dtypes

        return ml_dtypes.finfo(ml_dtypes.bfloat16)
    return np.finfo(_numpy_dtype(dtype))


def _data_type(*values: Any) -> DType:
    """As `result_type`, but a string is data, not the name of a dtype."""
    first = next(_leaves(values), None)
    if isinstance(first, (str, bytes)) or getattr(first, "dtype", None) is dtypes.string:
        return dtypes.string
    return result_type(*values)


def _convert(value: Any, dtype: DType) -> Tensor:
    if is_tensor(value) or isinstance(value, (np.ndarray, np.generic)):
        return to_dtype(convert_to_tensor(value), dtype)
    if isinstance(value, (list, tuple)) and any(map(is_tensor, _leaves(value))):
        return raw.Pack([_convert(item, dtype) for item in value])
    try:
        return convert_to_tensor(value, dtype)
    except (TypeError, ValueError):
        return to_dtype(convert_to_tensor(np.asarray(value)), dtype)


def asarray(a: TensorLike, dtype: Any = None) -> Tensor:
    """Converts to a tensor, casting if `dtype` is given. Python's numbers become 64 bits wide."""
    if dtype is None:
        return convert_to_tensor(a) if is_tensor(a) else _convert(a, _data_type(a))
    return _convert(a, result_type(dtype))


def promote(*values: TensorLike) -> list[Tensor]:
    """Converts all values to their common dtype."""
    if all(isinstance(x, Tensor) and x.dtype is values[0].dtype for x in values):
        return list(values)
    dtype = _data_type(*values)
    return [_convert(value, dtype) for value in values]


def promote_inexact(*values: TensorLike) -> list[Tensor]:
    """As `promote`, but integers and bools become floats."""
    tensors = promote(*values)
    if tensors[0].dtype.is_floating or tensors[0].dtype.is_complex:
        return tensors
    return [to_dtype(tensor, default_float()) for tensor in tensors]


def as_inexact(value: TensorLike) -> Tensor:
    """Converts to a tensor of floats or complex numbers."""
    return promote_inexact(value)[0]
