"""Conversion between values and `TensorProto` messages."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor_shape import TensorShape

_MAX_BYTES = 2**31 - 1

# The field that lists a dtype's elements, and the NumPy type that its entries are bits of. Other
# dtypes are in `int_val`.
_LISTS: dict[dtypes.DType, tuple[str, type]] = {
    dtypes.bfloat16: ("half_val", np.uint16),
    dtypes.bool: ("bool_val", np.bool_),
    dtypes.complex64: ("scomplex_val", np.float32),
    dtypes.complex128: ("dcomplex_val", np.float64),
    dtypes.float16: ("half_val", np.uint16),
    dtypes.float32: ("float_val", np.float32),
    dtypes.float64: ("double_val", np.float64),
    dtypes.int64: ("int64_val", np.int64),
    dtypes.string: ("string_val", np.object_),
    dtypes.uint32: ("uint32_val", np.uint32),
    dtypes.uint64: ("uint64_val", np.uint64),
}

# Programs that read a message's fields expect these dtypes in lists, however long.
_ALWAYS_LISTED = {dtypes.bool, dtypes.complex64, dtypes.complex128, dtypes.string, dtypes.uint16}


def _list_of(proto: Any, dtype: dtypes.DType) -> tuple[Any, Any]:
    if not dtype.is_numpy_compatible:
        raise TypeError(f"A TensorProto of dtype {dtype.name} is not supported.")
    field, entry_type = _LISTS.get(dtype, ("int_val", dtype.name.removeprefix("q")))
    return getattr(proto, field), entry_type


def _to_array(values: Any, dtype: dtypes.DType | None) -> np.ndarray:
    """Returns `values` in the NumPy type of their dtype."""
    if values is None:
        raise ValueError("None values not supported.")
    is_numpy = isinstance(values, (np.ndarray, np.generic))
    if is_numpy and values.dtype.kind not in "OSTU" and dtype is not dtypes.string:
        return np.asarray(values, (dtype or dtypes.as_dtype(values.dtype)).as_numpy_dtype)
    tensor = convert_to_tensor(values, dtype)
    data = get_static_value(tensor)
    if data is None:
        raise TypeError(f"A TensorProto needs known data, but got {tensor!r}.")
    return np.asarray(data, tensor.dtype.as_numpy_dtype)


def make_tensor_proto(
    values: Any,
    dtype: Any = None,
    shape: Iterable[int] | None = None,
    verify_shape: bool = False,
    allow_broadcast: bool = False,
) -> Any:
    """Returns a `TensorProto` of `values`, whose last element fills any rest of `shape`.

    With `verify_shape`, the values must have that very shape. With `allow_broadcast`, they must
    be one element or as many as the shape has.
    """
    from tensorflow.core.framework.tensor_pb2 import TensorProto

    if allow_broadcast and verify_shape:
        raise ValueError("allow_broadcast and verify_shape are not both allowed.")
    if isinstance(values, TensorProto):
        return values
    array = _to_array(values, None if dtype is None else dtypes.as_dtype(dtype))
    dims = array.shape if shape is None else tuple(int(size) for size in shape)
    size = math.prod(TensorShape(dims))
    misfit = array.shape not in ((), (1,)) and array.size != size
    if (verify_shape and array.shape != dims) or (allow_broadcast and misfit):
        raise TypeError(f"Expected Tensor's shape: {dims}, but got {array.shape}.")
    if array.size > size and size > 0:
        raise ValueError(f"Too many elements provided. Takes at most {size}, but got {array.size}.")
    if array.nbytes > _MAX_BYTES:
        raise ValueError("Cannot create a tensor proto whose content is larger than 2GB.")

    dtype = dtypes.as_dtype(array.dtype)
    proto = TensorProto(dtype=int(dtype), tensor_shape=TensorShape(dims).as_proto())
    if array.size == size > 1 and dtype not in _ALWAYS_LISTED:
        proto.tensor_content = array.tobytes()
    elif size > 0:
        entries, entry_type = _list_of(proto, dtype)
        entries.extend(array.ravel().view(entry_type).tolist())
    return proto


def make_ndarray(tensor: Any) -> np.ndarray:
    """Returns a new NumPy array with the dtype, shape and elements of a `TensorProto`."""
    dtype = dtypes.as_dtype(tensor.dtype)
    entries, entry_type = _list_of(tensor, dtype)
    shape = TensorShape(tensor.tensor_shape)
    size = shape.num_elements()
    if size is None:
        raise ValueError(f"A TensorProto's shape must be fully known, not {shape}.")
    dims: Any = shape.as_list()
    numpy_type = dtype.as_numpy_dtype
    if content := tensor.tensor_content:
        if dtype is dtypes.string:
            raise ValueError("make_ndarray cannot read packed strings: use tf.io.parse_tensor.")
        if len(content) != size * dtype.size:
            raise ValueError(
                f"The TensorProto's content has {len(content)} bytes, but {dtype.name} of shape "
                f"{shape} needs {size * dtype.size}."
            )
        return np.frombuffer(content, numpy_type).reshape(dims).copy()

    if dtype is dtypes.string:
        listed = np.array(list(entries), object)
    else:
        # Left to guess, NumPy takes small and huge integers together for floats.
        exact_type = np.uint64 if dtype is dtypes.uint64 else None
        listed = np.array(entries, exact_type).astype(entry_type).view(numpy_type)
    if listed.size > size:
        raise ValueError(f"The TensorProto lists {listed.size} elements, but has shape {shape}.")
    array = np.full(size, b"", object) if dtype is dtypes.string else np.zeros(size, numpy_type)
    if listed.size:
        array[: listed.size] = listed
        array[listed.size :] = listed[-1:]
    return array.reshape(dims)
