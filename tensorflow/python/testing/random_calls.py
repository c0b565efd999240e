"""Makes up calls of an op from its signature, most of them wrong in some way."""

from __future__ import annotations

import math
import random
from typing import Any

import numpy as np

import tensorflow as tf
from tensorflow.python.bindings import _core

# Arguments by name. An input is a NumPy array or a list of them.
Call = dict[str, Any]

_EXTREMES = (2**31 - 1, -(2**31), 2**31, 2**32 + 1, 2**40, 2**62, 2**63 - 1, -(2**63), 255, 300)
_FLOATS = (0.0, -1.0, 0.5, 3.0, math.nan, math.inf, -math.inf, 1e30, 1e-30)
_TEXTS = ("", "a", "(", "\\9", "ij,jk->ik", "ii->i", "...a,a...->...", "ab->abc", "a,b->", "->")
_COMMON_DTYPES = (tf.float32, tf.int32, tf.int64)


class CallMaker:
    """A seeded source of calls of one op. A resource input is the value of a variable."""

    def __init__(self, op_name: str, seed: int) -> None:
        description = _core.describe_op(op_name)
        self.inputs = {item["name"]: item for item in description["inputs"]}
        self.attrs = {item["name"]: item for item in description["attrs"]}
        self._declared = [name for name, attr in self.attrs.items() if not attr["is_inferred"]]
        self.arguments = [*self.inputs, *self._declared]
        self._random = random.Random(f"{op_name} {seed}")

    def fresh(self) -> Call:
        """Returns a call whose dtypes are right, and whose shapes often agree."""
        choice = self._random.choice
        rank, size = choice((0, 1, 1, 2, 2, 3, 4, 4, 5)), choice((1, 2, 2, 3))
        types = {name: self._dtype(attr) for name, attr in self.attrs.items() if attr["types"]}
        call: Call = {}
        # Often the first inputs are the data, and the others are vectors or scalars about it.
        data_count, other = choice((1, 2, 99, 99)), choice(((), (size,), (rank,)))
        for index, (name, item) in enumerate(self.inputs.items()):
            dtype = types.get(item["type_attr"]) or item["dtype"] or tf.float32
            if dtype in (tf.resource, tf.variant):
                dtype = (
                    types.get("dtype") or types.get("element_dtype") or types.get("T", tf.float32)
                )
            shapes = [(size,) * rank] * (1 if dtype.is_integer else 5) + [(), (size,), (rank,)]
            shape = choice(shapes if index < data_count else [other] * 20 + shapes)
            arrays = [self._array(dtype, shape, size) for _ in range(choice((1, 2, 2, 3)))]
            call[name] = arrays if item["length_attr"] else arrays[0]
        for name in self._declared:
            attr = self.attrs[name]
            if name in types:
                call[name] = [types[name]] if attr["is_list"] else types[name]
            elif attr["default"] is None:
                is_ints = attr["is_list"] and attr["kind"] == "int"
                call[name] = [1] * rank if is_ints else self._attribute(attr)
        return call

    def mutated(self, call: Call) -> Call:
        """Returns a call that differs from `call` in one argument, or in one size throughout."""
        if self._random.random() < 0.2:
            return self._resized(call)
        name = self._random.choice(self.arguments)
        value = call.get(name, self.attrs.get(name, {}).get("default"))
        if isinstance(value, list) and value and self._random.random() < 0.8:
            value, at = list(value), self._random.randrange(len(value))
            value[at] = self._changed(value[at]) if name in self.inputs else self._item(name)
        elif name not in self.inputs:
            value = self._attribute(self.attrs[name])
        elif isinstance(value, list):
            value = self._random.choice((value[1:], value + value[:1]))
        else:
            value = self._changed(value)
        return {**call, name: value}

    def _resized(self, call: Call) -> Call:
        """Gives one axis of every input a new size, or empties one axis and makes another huge."""
        choice = self._random.choice
        sizes = {choice((0, 1, 2, -1, -2)): choice((0, 0, 1, 4, 17))}
        if self._random.random() < 0.4:
            sizes = {choice((0, 1, -1, -2)): choice((2**31, 2**40)), choice((0, 1, 2, -1)): 0}

        def resized(value: Any) -> Any:
            if isinstance(value, list):
                return [resized(item) for item in value]
            if not isinstance(value, np.ndarray) or self._random.random() < 0.15:
                return value
            shape = list(value.shape)
            for axis, size in sizes.items():
                if -len(shape) <= axis < len(shape):
                    shape[axis] = size
            return _with_shape(value, shape)

        return {name: resized(value) for name, value in call.items()}

    def _changed(self, array: np.ndarray) -> np.ndarray:
        if array.size and array.dtype.kind in "iuf" and self._random.random() < 0.55:
            number = self._random.choice(_FLOATS) if array.dtype.kind == "f" else self._integer()
            array, at = array.copy(), self._random.randrange(array.size)
            with np.errstate(all="ignore"):
                array.flat[at if self._random.random() < 0.8 else slice(None)] = np.array(
                    number
                ).astype(array.dtype)
            return array
        shape, at = list(array.shape), self._random.randint(0, array.ndim)
        size = self._random.choice((0, 1, 1, 2, 2, 3, 4, 5))
        shape[at : at + self._random.randint(0, 1)] = self._random.choice(([], [size], [size]))
        return _with_shape(array, shape)

    def _dtype(self, attr: dict[str, Any]) -> tf.DType:
        usable = [t for t in attr["types"] if t.is_numpy_compatible]
        plain = [t for t in usable if not t.is_quantized] or usable
        common = [t for t in plain if t in _COMMON_DTYPES]
        return self._random.choice(common if common and self._random.random() < 0.6 else plain)

    def _array(self, dtype: tf.DType, shape: tuple[int, ...], size: int) -> np.ndarray:
        numbers = self._random.choice(((0,), (1,), (size,), (0, 1), (0, 1, 2, 3)))
        choices = _TEXTS if dtype == tf.string else numbers
        items = self._random.choices(choices, k=math.prod(shape))
        return np.array(items, dtype.as_numpy_dtype).reshape(shape)

    def _integer(self) -> int:
        is_extreme = self._random.random() < 0.4
        return self._random.choice(_EXTREMES) if is_extreme else self._random.randint(-3, 5)

    def _attribute(self, attr: dict[str, Any]) -> Any:
        if not attr["is_list"]:
            return self._item(attr["name"])
        return [self._item(attr["name"]) for _ in range(self._random.choice((0, 1, 2, 4, 5, 8)))]

    def _item(self, name: str) -> Any:
        attr = self.attrs[name]
        makers = {
            "bool": lambda: self._random.random() < 0.5,
            "int": self._integer,
            "float": lambda: self._random.choice(_FLOATS),
            "string": lambda: self._random.choice(attr["strings"] or _TEXTS),
            "type": lambda: self._dtype(attr),
            "shape": lambda: [max(self._integer(), -1) for _ in range(self._random.randint(0, 3))],
            "tensor": lambda: self._array(tf.float32, (2,), 2),
        }
        return makers[attr["kind"]]()


def _with_shape(array: np.ndarray, shape: list[int]) -> np.ndarray:
    """Repeats or drops elements, unless the result would be too large to work with."""
    if math.prod(shape) > 4096 or math.prod(filter(None, shape)) > 2**56 or len(shape) > 7:
        return array
    if array.size and math.prod(shape):
        return np.resize(array, shape)
    return np.full(shape, "" if array.dtype == object else 0, array.dtype)
