"""Makes up calls of an op, from its signature and from valid calls. Most are wrong in some way."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import Any

import numpy as np

import tensorflow as tf
from tensorflow.python.bindings import _core
from tensorflow.python.testing.bad_calls.arguments import (
    Body,
    Call,
    Data,
    Handle,
    Shape,
    each_item,
    storage_of,
)
from tensorflow.python.testing.bad_calls.handles import BODIES, HANDLES
from tensorflow.python.testing.bad_calls.sandbox import NAMES

MOST_ELEMENTS = 4096

_EXTREMES = (2**31 - 1, -(2**31), 2**31, 2**32 + 1, 2**40, 2**62, 2**63 - 1, -(2**63), 127, 256)
_HUGE_SIZES = (2**31 - 1, 2**31, 2**32, 2**40, 2**62, 2**63 - 1)
_SIZES = (0, 0, 1, 1, 2, 2, 3, 4, 5, 17, 65)
_FLOATS = (0.0, -1.0, 0.5, 3.0, math.nan, math.inf, -math.inf, 1e30, -1e30, 1e-30, 2.0**31, 1e300)
_TEXTS = (b"", b"a", b"(", b"\\9", b"-1", b"%s", b"\xff\0", b"ii->i", b"...a,a...->...", b"a,b->")
_DTYPES = [tf.as_dtype(number) for number in range(1, 24)]
_COMMON_DTYPES = (tf.float32, tf.int32, tf.int64)
_KINDS = {
    dtype: [k for k in HANDLES if HANDLES[k][0] is dtype] for dtype in (tf.resource, tf.variant)
}


class CallMaker:
    """A seeded source of calls of one op."""

    def __init__(self, op_name: str, seed: int, valid: Sequence[Call]) -> None:
        description = _core.describe_op(op_name)
        self._inputs = {item["name"]: item for item in description["inputs"]}
        self._attrs = {item["name"]: item for item in description["attrs"]}
        self._declared = [name for name, attr in self._attrs.items() if not attr["is_inferred"]]
        self._arguments = [*self._inputs, *self._declared]
        self._valid = valid
        # An op that does I/O gets no string that could lead out of the sandbox.
        self._may_damage_text = not description["does_io"]
        self._texts = _TEXTS if self._may_damage_text else NAMES
        generator = random.Random(f"{op_name} {seed}")
        self._chance = generator.random

    def choice(self, items: Sequence[Any]) -> Any:
        """Returns one of `items`, several times as fast as `random.choice`."""
        return items[int(self._chance() * len(items))]

    def fresh(self) -> Call:
        """Returns a call whose dtypes are right, and whose shapes often agree."""
        choice = self.choice
        rank, size = choice((0, 1, 1, 2, 2, 3, 4, 4, 5)), choice((1, 2, 2, 3))
        types = {name: self._dtype(attr) for name, attr in self._attrs.items() if attr["types"]}
        call: Call = {}
        # Often the first inputs are the data, and the others are vectors or scalars about it.
        data_count, other = choice((1, 2, 99, 99)), choice(((), (size,), (rank,)))
        for index, (name, item) in enumerate(self._inputs.items()):
            dtype = types.get(item["type_attr"]) or item["dtype"] or tf.float32
            shapes = [(size,) * rank] * (1 if dtype.is_integer else 5) + [(), (size,), (rank,)]
            shape = choice(shapes if index < data_count else [other] * 20 + shapes)
            tensor = self._tensor(dtype, () if item["dtype"] in _KINDS else shape)
            call[name] = [tensor] * choice((1, 2, 2, 3)) if item["length_attr"] else tensor
        for name in self._declared:
            attr = self._attrs[name]
            if name in types:
                call[name] = [types[name]] if attr["is_list"] else types[name]
            elif attr["default"] is None:
                is_ints = attr["is_list"] and attr["kind"] == "int"
                call[name] = [1] * rank if is_ints else self._attribute(attr)
        return call

    def mutated(self, call: Call) -> Call:
        """Returns a call that differs in one argument, or in one size or dtype throughout."""
        if not self._arguments:
            return call
        if (luck := self._chance()) < 0.3:
            change = self.choice((self._resized, self._renumbered, self._retyped))
            return change(call)
        name = self.choice([*self._attrs, *self._inputs] if luck < 0.35 else self._arguments)
        attr = self._attrs.get(name)
        value = call.get(name, attr and attr["default"])
        if luck > 0.95 and self._valid:
            value = self.choice(self._valid).get(name, value)
        elif type(value) is not list:
            value = self._changed(value, attr)
        elif value and self._chance() < 0.75:
            value, at = list(value), self.choice(range(len(value)))
            value[at] = self._changed(value[at], attr)
        else:
            other = self._attribute(attr) if attr else [self._tensor(self.choice(_DTYPES), (2,))]
            value = self.choice((value[1:], value + value[-1:], value * 3, [], other))
        return {**call, name: value}

    def _resized(self, call: Call) -> Call:
        """Gives one axis of every input a new size, or empties one axis and makes others huge."""
        axes, choice = (0, 1, 2, -1, -2), self.choice
        sizes = {choice(axes): choice(_SIZES)}
        if self._chance() < 0.5:
            sizes = {choice(axes): choice(_HUGE_SIZES) for _ in range(choice((1, 1, 2)))}
            sizes[choice(axes)] = 0

        def resized(item: Any) -> Any:
            if type(item) is Handle and not item.shape:
                return Handle(item.kind, resized(item.data))
            if not isinstance(item, (Data, Handle)) or self._chance() < 0.15:
                return item
            shape = list(item.shape)
            for axis, size in sizes.items():
                if -len(shape) <= axis < len(shape):
                    shape[axis] = size
            return _reshaped(item, tuple(shape))

        return each_item(call, resized)

    def _renumbered(self, call: Call) -> Call:
        """Replaces one number wherever it is a size or an integer, so that these still agree."""
        old = self.choice((1, 2, 2, 3, 3, 4, 5))
        new = self.choice(self.choice((_SIZES, _HUGE_SIZES)))

        def renumbered(item: Any) -> Any:
            if type(item) is Handle:
                return Handle(item.kind, renumbered(item.data), item.shape)
            if type(item) is not Data:
                return new if type(item) is int and item == old else item
            item = _reshaped(item, tuple(new if size == old else size for size in item.shape))
            return _with_number(item, item.elements == old, new) if item.dtype.is_integer else item

        return each_item(call, renumbered)

    def _retyped(self, call: Call) -> Call:
        """Replaces the dtype of one type attribute, or a common one, wherever it occurs."""
        attr = self.choice([attr for attr in self._attrs.values() if attr["types"]] or [None])
        typed = [
            n for n, item in self._inputs.items() if attr and item["type_attr"] == attr["name"]
        ]
        sample = call.get(typed[0] if typed else attr and attr["name"])
        sample = sample[0] if type(sample) is list and sample else sample
        old = getattr(sample, "dtype", sample) or self.choice(_COMMON_DTYPES)
        new = self.choice(attr["types"] if attr else _DTYPES)

        def retyped(item: Any) -> Any:
            if type(item) is Body:
                dtypes = tuple(map(retyped, item.dtypes))
                return item if dtypes == item.dtypes else Body(item.kind, dtypes, item.shape)
            if isinstance(item, (Data, Handle)) and item.dtype is old:
                return self._converted(item, new)
            if type(item) is Handle and new not in _KINDS:
                return Handle(item.kind, retyped(item.data), item.shape)
            return new if item is old else item

        fixed = {n: call[n] for n, item in self._inputs.items() if item["dtype"] is old}
        return each_item(call, retyped) | fixed

    def _converted(self, item: Data | Handle, dtype: tf.DType) -> Data | Handle:
        if type(item) is Data and item.dtype.is_numeric and dtype.is_numeric:
            return Data(dtype, item.shape, item.elements.real.astype(storage_of(dtype)))
        return self._tensor(dtype, item.shape)

    def _changed(self, item: Any, attr: dict[str, Any] | None) -> Any:
        luck = self._chance()
        if type(item) is Body and luck < 0.7:
            shape = self.choice((None, None, (), (2,)))
            return Body(self.choice(list(BODIES)), item.dtypes, shape)
        if attr:
            is_free_text = attr["kind"] == "string" and not attr["strings"] and item
            return self._text(item) if is_free_text else self._item(attr)
        if luck < 0.03:
            return self._converted(item, self.choice(_DTYPES))
        if type(item) is Handle and luck < 0.85:
            if luck < 0.45:
                return Handle(self.choice(_KINDS[item.dtype]), item.data, item.shape)
            data = self._changed(item.data, None)
            return Handle(item.kind, data, item.shape) if type(data) is Data else data
        if type(item) is Data and item.elements.size and luck < 0.6:
            at = self.choice(range(item.elements.size)) if luck < 0.5 else slice(None)
            if item.dtype is tf.string:
                elements = item.elements.copy()
                elements[at] = self._text(self.choice(elements))
                return Data(tf.string, item.shape, elements)
            is_real = item.dtype.is_floating or item.dtype.is_complex
            return _with_number(item, at, self.choice(_FLOATS) if is_real else self._integer())
        at, size = self.choice(range(len(item.shape) + 1)), self.choice(_SIZES)
        middle = self.choice(((), (), (size,), (size,), (size,), (1,) * 7, (0, 2**40)))
        return _reshaped(item, item.shape[:at] + middle + item.shape[at + (self._chance() < 0.6) :])

    def _text(self, text: bytes) -> bytes:
        if not self._may_damage_text or self._chance() < 0.3:
            return self.choice(self._texts)
        at, byte = self.choice(range(len(text) + 1)), self.choice(b"\0\1\x7f\x80\xff,.a9")
        return self.choice(
            (text[:at], text[:at] + bytes([byte]) + text[at + 1 :], text[:at] + text)
        )

    def _dtype(self, attr: dict[str, Any]) -> tf.DType:
        common = [dtype for dtype in _COMMON_DTYPES if dtype in attr["types"]]
        return self.choice(common if common and self._chance() < 0.6 else attr["types"])

    def _tensor(self, dtype: tf.DType, shape: Shape) -> Any:
        if dtype in _KINDS:
            data = self._tensor(self.choice(_COMMON_DTYPES), self.choice(((2,), (3, 2))))
            return Handle(self.choice(_KINDS[dtype]), data, shape)
        numbers = self.choice(((0,), (1,), (2,), (0, 1), (0, 1, 2, 3), (3, 1, 0, 2, 1)))
        items = [self.choice(self._texts) for _ in numbers] if dtype is tf.string else numbers
        return Data(dtype, (len(items),), np.array(items, storage_of(dtype))).reshaped(shape)

    def _integer(self) -> int:
        return self.choice(_EXTREMES if self._chance() < 0.4 else range(-3, 6))

    def _attribute(self, attr: dict[str, Any]) -> Any:
        if not attr["is_list"]:
            return self._item(attr)
        return [self._item(attr) for _ in range(self.choice((0, 1, 2, 4, 5, 8)))]

    def _item(self, attr: dict[str, Any]) -> Any:
        choice = self.choice
        match attr["kind"]:
            case "bool":
                return choice((False, True))
            case "int":
                return self._integer()
            case "float":
                return choice(_FLOATS)
            case "string":
                return choice(attr["strings"] or self._texts)
            case "type":
                return self._dtype(attr) if self._chance() < 0.9 else choice(_DTYPES)
            case "shape":
                sizes = [self._integer() for _ in range(choice(range(4)))]
                return choice((None, *[tuple(None if n < 0 else n for n in sizes)] * 5))
            case "tensor":
                return self._tensor(choice(_DTYPES), choice(((), (2,), (0, 2**40))))
        dtypes = [choice((tf.int64, tf.int64, choice(_DTYPES))) for _ in range(choice(range(3)))]
        return Body(choice(list(BODIES)), tuple(dtypes))


def _reshaped(item: Any, shape: Shape) -> Any:
    return item if shape == item.shape or math.prod(shape) > MOST_ELEMENTS else item.reshaped(shape)


def _with_number(data: Data, at: Any, number: float) -> Data:
    elements = data.elements.copy()
    elements[at] = np.array(number).astype(elements.dtype)
    return Data(data.dtype, data.shape, elements)
