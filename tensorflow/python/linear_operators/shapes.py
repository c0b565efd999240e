"""Shape arithmetic that an operator writes once, for static shapes and for tensors of sizes."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.ops.cast_ops import cast
from tensorflow.python.ops.shape_ops import broadcast_static_shape


class Static:
    """Works on `TensorShape`s, and on sizes that may be None."""

    @staticmethod
    def of(value: Any) -> Any:
        """The shape of a tensor or an operator."""
        return TensorShape(value.shape)

    @staticmethod
    def value(sizes: Tensor) -> Any:
        """The size, or the shape, that a tensor holds."""
        known = get_static_value(sizes, partial=bool(sizes.ndim))
        if known is None:
            return TensorShape(sizes.shape[0] and [None] * sizes.shape[0]) if sizes.ndim else None
        return TensorShape(known.tolist()) if sizes.ndim else int(known)

    @staticmethod
    def matrices(batches: Sequence[Any], rows: Any, columns: Any) -> Any:
        """The shape of matrices whose batch shape is the broadcast of `batches`."""
        batch = functools.reduce(broadcast_static_shape, batches, TensorShape([]))
        return batch.concatenate([rows, columns])

    @staticmethod
    def sum(sizes: Sequence[Any]) -> Any:
        """Adds sizes."""
        return None if None in sizes else sum(sizes)

    @staticmethod
    def product(sizes: Any) -> Any:
        """Multiplies sizes."""
        return TensorShape(sizes).num_elements()


class Dynamic:
    """The same, on int32 tensors."""

    @staticmethod
    def of(value: Any) -> Any:
        """The shape of a tensor or an operator."""
        return value.shape_tensor() if hasattr(value, "shape_tensor") else raw.Shape(value)

    @staticmethod
    def value(sizes: Tensor) -> Any:
        """The size, or the shape, that a tensor holds."""
        return cast(sizes, dtypes.int32)

    @staticmethod
    def matrices(batches: Sequence[Any], rows: Any, columns: Any) -> Any:
        """The shape of matrices whose batch shape is the broadcast of `batches`."""
        return raw.ConcatV2([common_shape(batches), [rows, columns]], 0)

    sum = staticmethod(sum)

    @staticmethod
    def product(sizes: Any) -> Any:
        """Multiplies sizes."""
        return raw.Prod(sizes, 0) if isinstance(sizes, Tensor) else math.prod(sizes)


def common_shape(shapes: Sequence[Any]) -> Tensor:
    """What the shapes broadcast to."""
    return functools.reduce(raw.BroadcastArgs, shapes, convert_to_tensor([], dtypes.int32))


def with_batch(tensor: Any, batch: Any, core_rank: int) -> Tensor:
    """Broadcasts the axes before the last `core_rank` against the shape `batch`."""
    tensor = convert_to_tensor(tensor)
    wanted = raw.BroadcastArgs(raw.ConcatV2([batch, [1] * core_rank], 0), raw.Shape(tensor))
    return raw.BroadcastTo(tensor, wanted)


def with_common_batch(tensors: Sequence[Any], core_rank: int) -> list[Tensor]:
    """Broadcasts the axes before the last `core_rank` of all the tensors against each other."""
    tensors = [convert_to_tensor(each) for each in tensors]
    batches = [each.shape[:-core_rank] for each in tensors]
    if batches[0].is_fully_defined() and all(each == batches[0] for each in batches):
        return list(tensors)
    batch = common_shape([raw.Shape(each)[:-core_rank] for each in tensors])
    return [with_batch(each, batch, core_rank) for each in tensors]


def reshape_core(tensor: Tensor, core_rank: int, sizes: Any) -> Tensor:
    """Reshapes the last `core_rank` axes."""
    return raw.Reshape(tensor, raw.ConcatV2([raw.Shape(tensor)[:-core_rank], sizes], 0))
