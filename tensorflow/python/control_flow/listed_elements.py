"""The storage of a `TensorArray` in a graph: a tensor list, which every write replaces."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import TensorShape, unknown_shape


def zeros(shape: TensorShape, dtype: DType) -> Tensor:
    """The smallest tensor of zeros that fits `shape`."""
    if dtype == dtypes.variant:
        zero = raw.OptionalNone()
    else:
        zero = convert_to_tensor(
            "" if dtype == dtypes.string else np.zeros((), dtype.as_numpy_dtype)
        )
    if not shape.rank:
        return zero
    return raw.Fill(np.array([size or 0 for size in shape.as_list()], np.int64), zero)


def as_int32(value: Any) -> Tensor:
    """An index, a size or a vector of them, as control-flow ops take it."""
    tensor = convert_to_tensor(value, dtype_hint=dtypes.int32)
    if not tensor.dtype.is_integer:
        raise TypeError(f"An index or a size must be an integer, but is {tensor!r}.")
    if tensor.dtype == dtypes.int32:
        return tensor
    # What is out of range must stay so, and not wrap around.
    limits = np.iinfo(np.int32)
    wide = raw.Cast(tensor, DstT=dtypes.int64)
    return raw.Cast(raw.Minimum(raw.Maximum(wide, limits.min), limits.max), DstT=dtypes.int32)


def _encode(shape: TensorShape) -> np.ndarray:
    if shape.rank is None:
        return np.array(-1, np.int32)
    return np.array([-1 if size is None else size for size in shape.as_list()], np.int32)


class ListedElements:
    """Holds the elements. `shape` arguments are what is known about the shape of each.

    Attributes:
      static_size: The size, if it is known while tracing and cannot change.
    """

    def __init__(
        self, dtype: DType, handle: Tensor, dynamic: bool, static_size: int | None = None
    ) -> None:
        self._dtype = dtype
        self._handle = handle
        self._dynamic = dynamic
        self.static_size = None if dynamic else static_size

    @classmethod
    def reserve(cls, dtype: DType, size: Any, dynamic: bool, shape: TensorShape) -> ListedElements:
        """Makes `size` elements that have not been written."""
        size = convert_to_tensor(size, dtype_hint=dtypes.int32)
        known = get_static_value(size)
        handle = raw.TensorListReserve(_encode(shape), as_int32(size), element_dtype=dtype)
        return cls(dtype, handle, dynamic, None if known is None else int(known))

    def _with(self, handle: Tensor, static_size: int | None) -> ListedElements:
        return ListedElements(self._dtype, handle, self._dynamic, static_size)

    def as_list(self, shape: TensorShape) -> Tensor:
        """The tensor list."""
        return self._handle

    def size(self) -> Tensor:
        """The number of elements."""
        if self.static_size is not None:
            return convert_to_tensor(self.static_size)
        return raw.TensorListLength(self._handle)

    def read(self, index: Any, shape: TensorShape) -> Tensor:
        """One element."""
        item = raw.TensorListGetItem(
            self._handle, as_int32(index), _encode(shape), element_dtype=self._dtype
        )
        item.set_shape(shape)
        return item

    def write(self, index: Any, value: Tensor) -> ListedElements:
        """Replaces one element."""
        handle = raw.TensorListSetItem(
            self._handle, as_int32(index), value, resize_if_index_out_of_bounds=self._dynamic
        )
        return self._with(handle, self.static_size)

    def gather(self, indices: Any, shape: TensorShape) -> Tensor:
        """Some elements, stacked."""
        indices = as_int32(indices)
        rows = raw.TensorListGather(
            self._handle, indices, _encode(shape), element_dtype=self._dtype
        )
        rows.set_shape(indices.shape.concatenate(shape))
        return rows

    def stack(self, shape: TensorShape) -> Tensor:
        """All elements, stacked."""
        count = -1 if self.static_size is None else self.static_size
        rows = raw.TensorListStack(
            self._handle, _encode(shape), element_dtype=self._dtype, num_elements=count
        )
        rows.set_shape([self.static_size] + shape)
        return rows

    def concat(self, shape: TensorShape) -> Tensor:
        """All elements, joined along their first axis."""
        joined, _ = raw.TensorListConcatV2(
            self._handle, _encode(shape), np.zeros(0, np.int64), element_dtype=self._dtype
        )
        joined.set_shape([None] + shape[1:])
        return joined

    def scatter(self, indices: Any, value: Tensor) -> ListedElements:
        """Writes the rows of `value`."""
        handle = raw.TensorListScatterIntoExistingList(self._handle, value, as_int32(indices))
        return self._with(handle, self.static_size)

    def unstack(self, value: Tensor, shape: TensorShape) -> ListedElements:
        """Replaces the elements by the rows of `value`."""
        handle = raw.TensorListFromTensor(value, _encode(shape))
        return self._with(handle, value.shape[0] if value.ndim else None)

    def split(self, value: Tensor, lengths: Tensor, shape: TensorShape) -> ListedElements:
        """Replaces the elements by consecutive pieces of `value`."""
        shape = shape if shape.rank else unknown_shape(value.ndim)
        handle = raw.TensorListSplit(value, _encode(shape), lengths)
        return self._with(handle, lengths.shape.num_elements())

    def close(self) -> None:
        """Does nothing: a tensor list is freed after its last use."""
