"""Recipes for the arguments of a call. They never change, so calls share them and their work."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.bad_calls.handles import BODIES, HANDLES, traced_body

# Arguments by name. Each is a recipe, a plain attribute, or a list of either.
Call = dict[str, Any]
Shape = tuple[int, ...]

_QUANTIZED = {
    dtype: tf.as_dtype(dtype.name[1:])
    for dtype in (tf.qint8, tf.quint8, tf.qint16, tf.quint16, tf.qint32)
}


def storage_of(dtype: tf.DType) -> Any:
    """Returns the plain NumPy type that holds a dtype's elements."""
    return _QUANTIZED.get(dtype, dtype).as_numpy_dtype


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Data:
    """A tensor of numbers or strings. Its elements are flat, since NumPy refuses huge shapes."""

    dtype: tf.DType
    shape: Shape
    elements: np.ndarray

    @classmethod
    def of(cls, value: Any, dtype: tf.DType | None = None) -> Data:
        """Returns the recipe of anything that converts to a tensor."""
        tensor = tf.convert_to_tensor(value, dtype)
        elements = np.array(tensor.numpy(), object if tensor.dtype == tf.string else None)
        return cls(tensor.dtype, tuple(tensor.shape), elements.ravel())

    def reshaped(self, shape: Shape) -> Data:
        """Repeats or drops elements."""
        count = math.prod(shape)
        if self.elements.size:
            return Data(self.dtype, shape, self.elements.take(np.arange(count), mode="wrap"))
        filler = b"a" if self.dtype == tf.string else 1
        return Data(self.dtype, shape, np.full(count, filler, self.elements.dtype))

    @functools.cached_property
    def value(self) -> Any:
        """The tensor."""
        if self.elements.size:
            return tf.constant(self.elements.reshape(self.shape), self.dtype)
        return raw.Reshape(tf.constant(self.elements, self.dtype), np.array(self.shape, np.int64))

    @functools.cached_property
    def _text(self) -> str:
        return f"{self.dtype.name}{list(self.shape)}{self.elements[:12].tolist()!s:.400}"

    def __repr__(self) -> str:
        return self._text


@dataclasses.dataclass(frozen=True)
class Handle:
    """A resource or variant tensor, each of whose elements is one object made from `data`."""

    kind: str
    data: Data
    shape: Shape = ()

    @property
    def dtype(self) -> tf.DType:
        """Either resource or variant."""
        return HANDLES[self.kind][0]

    def reshaped(self, shape: Shape) -> Handle:
        """Repeats the object."""
        return Handle(self.kind, self.data, shape)

    @property
    def value(self) -> Any:
        """The tensor. It is new each time, since ops change the objects."""
        handle = HANDLES[self.kind][1](self.data.value)
        return raw.BroadcastTo(handle, np.array(self.shape, np.int64)) if self.shape else handle

    def __repr__(self) -> str:
        return f"<{self.kind} of {self.data}>{list(self.shape)}"


@dataclasses.dataclass(frozen=True)
class Body:
    """A function attribute. All its inputs have one shape, by default of unknown rank."""

    kind: str
    dtypes: tuple[tf.DType, ...]
    shape: Shape | None = None

    @functools.cached_property
    def value(self) -> Any:
        """The traced function."""
        return traced_body(BODIES[self.kind], self.dtypes, self.shape)


def each_item(call: Call, change: Callable[[Any], Any]) -> Call:
    """Applies `change` to every argument, and to every item of those that are lists."""
    return {
        name: [change(item) for item in value] if type(value) is list else change(value)
        for name, value in call.items()
    }


def value_of(item: Any) -> Any:
    """Returns what a recipe makes. A plain attribute stands for itself."""
    return item.value if isinstance(item, (Data, Handle, Body)) else item
