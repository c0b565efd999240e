"""Turning Python objects into tensors. Numbers, lists and arrays are converted natively."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tensorflow.python.bindings import _core
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.operators import Operand
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.framework.tensor_shape import Dimension, TensorShape, as_shape

_Converter = Callable[[Any, Any], Any]

_registered: list[tuple[int, Any, Callable[..., Any]]] = []


def convert_to_tensor(
    value: TensorLike, dtype: Any = None, dtype_hint: Any = None, name: str | None = None
) -> Tensor:
    """Returns `value` as a tensor.

    Data takes `dtype`, or else `dtype_hint` if that suits it. A tensor must already have `dtype`.
    """
    return _core.convert(value, dtype, dtype_hint, name)


def convert_matching(*values: TensorLike) -> list[Tensor]:
    """Converts values so that plain data takes the dtype of the first tensor, where it can."""
    tensors = [_core.convert(x, None, None, None) if is_tensor(x) else None for x in values]
    dtype = next((tensor.dtype for tensor in tensors if tensor is not None), None)
    converted = []
    for value, tensor in zip(values, tensors):
        converted.append(_core.convert(value, None, dtype, None) if tensor is None else tensor)
        dtype = converted[0].dtype if dtype is None else dtype
    return converted


def constant(
    value: TensorLike, dtype: Any = None, shape: Any = None, name: str | None = "Const"
) -> Tensor:
    """Returns a tensor of `value`. With `shape`, the data is reshaped, or one element fills it."""
    if isinstance(value, Tensor) and dtype is not None and value.dtype != dtypes.as_dtype(dtype):
        raise TypeError(
            f"Expected a tensor of {dtypes.as_dtype(dtype)!r}, but got {value.dtype!r}."
        )
    tensor = _core.convert(value, dtype, None, name)
    if isinstance(value, Operand) and not isinstance(value, Tensor):
        # It is a snapshot of the variable, through which no gradient flows.
        tensor = raw.StopGradient(tensor)
    if shape is None:
        return tensor
    sizes = as_shape(shape).as_list()
    count = tensor.shape.num_elements()
    if None not in sizes and count == math.prod(sizes):
        return raw.Reshape(tensor, sizes, name=name)
    if None in sizes or count != 1:
        raise TypeError(f"A constant of shape {tensor.shape} cannot take the shape {sizes}.")
    return raw.Fill(sizes, raw.Reshape(tensor, []), name=name)


def is_tensor(x: Any) -> bool:
    """Whether `x` is a tensor, a variable, or of a class such as `SparseTensor` that is like one.

    Such a class has the attribute `is_tensor_like`. Being convertible to a tensor is not enough.
    """
    return isinstance(x, Operand) or hasattr(type(x), "is_tensor_like")


def get_static_value(tensor: Any, partial: bool = False) -> Any:
    """Returns a tensor's data if it is known without running a graph, and otherwise None.

    With `partial`, a partly known shape vector comes with None for its unknown entries.
    """
    if not isinstance(tensor, Tensor):
        return None if is_tensor(tensor) else tensor
    known = _core.constant_value(tensor)
    if known is not None:
        return known.numpy() if known.dtype.is_numpy_compatible else None
    items = _core.partial_value(tensor) if partial else None
    return None if items is None else np.array(items, dtype=object).reshape(tensor._dims)


def register_tensor_conversion_function(
    base_type: Any, conversion_func: Callable[..., Any], priority: int = 100
) -> None:
    """Converts instances of `base_type` with `conversion_func(value, dtype, name, as_ref)`.

    Lower priorities are tried first, and a function may return NotImplemented to pass.
    """
    classes = base_type if isinstance(base_type, tuple) else (base_type,)
    if not all(isinstance(cls, type) for cls in classes) or not callable(conversion_func):
        raise TypeError("Expected a type or a tuple of types, and a callable.")
    native = (int, float, complex, str, bytes, np.generic, np.ndarray, Tensor)
    if any(issubclass(cls, native) or cls in (list, tuple) for cls in classes):
        raise TypeError(f"The conversion of {base_type} is built in, and cannot be replaced.")
    _registered.append((priority, classes, conversion_func))
    _registered.sort(key=lambda entry: entry[0])
    converter_for.cache_clear()


# The extension calls the functions below for objects that it does not know.


@functools.lru_cache(maxsize=256)
def converter_for(cls: type) -> _Converter | None:
    """Returns the function that turns instances into tensors, or None if they are plain data."""
    functions = [function for _, classes, function in _registered if issubclass(cls, classes)]
    has_protocol = hasattr(cls, "__tf_tensor__")
    if not functions and not has_protocol:
        return None

    def convert(value: Any, dtype: Any) -> Any:
        for function in functions:
            tensor = function(value, dtype=dtype, name=None, as_ref=False)
            if tensor is not NotImplemented:
                return tensor
        if not has_protocol:
            raise TypeError(f"No registered conversion accepted {value!r}.")
        return value.__tf_tensor__(dtype, None)

    return convert


def convert_object(value: Any, dtype: Any) -> Any:
    """Converts an object whose class has a converter."""
    converter = converter_for(type(value))  # type: ignore[arg-type]
    assert converter is not None
    return converter(value, dtype)


def as_plain_data(value: Any) -> Any:
    """Returns the number, list or NumPy array that an object holds."""
    if isinstance(value, Dimension):
        return as_plain_data(TensorShape([value]))[0]
    if isinstance(value, TensorShape):
        if not value.is_fully_defined():
            raise ValueError(f"Cannot convert a partially known {value!r} to a Tensor.")
        return value.as_list() or np.zeros(0, np.int32)
    if isinstance(value, (float, complex)):
        return float(value) if isinstance(value, float) else complex(value)
    if not isinstance(value, (type, Mapping, CompositeTensor)):
        if hasattr(value, "__array__") or hasattr(value, "__array_interface__"):
            return np.asarray(value)
        if hasattr(value, "__len__") and hasattr(value, "__getitem__"):
            return list(value)
    raise ValueError(
        f"Attempt to convert a value ({value!r:.200}) with an unsupported type ({type(value)}) "
        "to a Tensor."
    )
