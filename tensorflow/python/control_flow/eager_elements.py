"""The storage of a `TensorArray` that was made eagerly: a Python list, changed in place."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorflow.python.control_flow.listed_elements import ListedElements, zeros
from tensorflow.python.framework import errors, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import TensorShape

_CLEARED = object()


class EagerElements:
    """Holds the elements. `shape` arguments are what is known about the shape of each."""

    def __init__(self, dtype: DType, size: int, dynamic: bool, clear_after_read: bool) -> None:
        if size < 0:
            raise ValueError(f"TensorArray: the size must not be negative, but is {size}.")
        self._dtype = dtype
        self._dynamic = dynamic
        self._clear_after_read = clear_after_read
        self._items: list[Any] = [None] * size

    @property
    def static_size(self) -> int | None:
        """The size, if it cannot change."""
        return None if self._dynamic else len(self._items)

    def as_list(self, shape: TensorShape) -> Tensor:
        """A tensor list with the same elements."""
        listed = ListedElements.reserve(self._dtype, len(self._items), False, shape)
        for index, item in enumerate(self._items):
            if isinstance(item, Tensor):
                listed = listed.write(index, item)
        return listed.as_list(shape)

    def size(self) -> Tensor:
        """The number of elements."""
        return convert_to_tensor(len(self._items))

    def _element(self, index: int, shape: TensorShape) -> Tensor:
        if not 0 <= index < len(self._items):
            message = f"Tried to read from index {index} but array size is: {len(self._items)}"
            raise errors.OutOfRangeError(None, None, message)
        item = self._items[index]
        if item is _CLEARED:
            raise errors.InvalidArgumentError(
                None,
                None,
                f"Could not read index {index} twice because it was cleared after a previous "
                "read. Make the TensorArray with clear_after_read=False.",
            )
        if item is None and not shape.is_fully_defined():
            raise ValueError(
                f"TensorArray: element {index} was never written, and its shape {shape} is not "
                "known well enough to make zeros. Pass element_shape."
            )
        return zeros(shape, self._dtype) if item is None else item

    def read(self, index: Any, shape: TensorShape) -> Tensor:
        """One element."""
        index = int(index)
        item = self._element(index, shape)
        if self._clear_after_read:
            self._items[index] = _CLEARED
        return item

    def write(self, index: Any, value: Tensor) -> EagerElements:
        """Replaces one element."""
        index, size = int(index), len(self._items)
        if index < 0 or (index >= size and not self._dynamic):
            raise errors.OutOfRangeError(
                None,
                None,
                f"Tried to write to index {index} but array is not resizeable and size is: {size}"
                if index >= 0
                else f"Writing to negative indices (index {index}) is not allowed.",
            )
        self._items += [None] * (index + 1 - size)
        self._items[index] = value
        return self

    def gather(self, indices: Any, shape: TensorShape) -> Tensor:
        """Some elements, stacked."""
        items = [self._element(int(index), shape) for index in np.asarray(indices)]
        if items:
            return raw.Pack(items)
        return zeros([0] + shape if shape.is_fully_defined() else TensorShape([0]), self._dtype)

    def stack(self, shape: TensorShape) -> Tensor:
        """All elements, stacked."""
        return self.gather(np.arange(len(self._items)), shape)

    def concat(self, shape: TensorShape) -> Tensor:
        """All elements, joined along their first axis."""
        items = [self._element(index, shape) for index in range(len(self._items))]
        if len(items) > 1:
            return raw.ConcatV2(items, 0)
        return items[0] if items else self.gather([], shape[1:])

    def scatter(self, indices: Any, value: Tensor) -> EagerElements:
        """Writes the rows of `value`."""
        indices, rows = np.asarray(indices), _rows(value)
        if indices.shape != (len(rows),):
            raise errors.InvalidArgumentError(
                None,
                None,
                f"TensorArray.scatter: {len(rows)} rows need as many indices, but those have "
                f"shape {indices.shape}.",
            )
        for index, row in zip(indices, rows):
            self.write(index, row)
        return self

    def unstack(self, value: Tensor, shape: TensorShape) -> EagerElements:
        """Replaces the elements by the rows of `value`."""
        rows = _rows(value)
        if len(rows) > len(self._items) and not self._dynamic:
            raise ValueError(
                f"Cannot unstack {len(rows)} tensors into a TensorArray of static size "
                f"{len(self._items)}."
            )
        self._items = rows
        return self

    def split(self, value: Tensor, lengths: Tensor, shape: TensorShape) -> EagerElements:
        """Replaces the elements by consecutive pieces of `value`."""
        count = lengths.shape.num_elements()
        if lengths.ndim != 1 or (count != len(self._items) and not self._dynamic):
            raise errors.InvalidArgumentError(
                None,
                None,
                f"TensorArray.split: an array of size {len(self._items)} needs a vector of as "
                f"many lengths, but they have shape {lengths.shape}.",
            )
        self._items = list(raw.SplitV(value, lengths, 0, num_split=count)) if count else []
        return self

    def close(self) -> None:
        """Drops the elements."""
        self._items = []


def _rows(value: Tensor) -> list[Tensor]:
    count = value.shape[0]
    return list(raw.Unpack(value, num=count)) if count else []
