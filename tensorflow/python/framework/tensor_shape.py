"""Static shapes, whose rank or sizes may be unknown."""

from __future__ import annotations

import importlib
import math
from collections.abc import Iterable, Iterator
from typing import Any

from tensorflow.python.framework.dimension import Dimension as Dimension
from tensorflow.python.framework.dimension import as_size
from tensorflow.python.framework.dimension import dimension_value as dimension_value
from tensorflow.python.framework.static_value import StaticValue


def _parse(dims: Any) -> tuple[int | None, ...] | None:
    if dims is None:
        return None
    if not isinstance(dims, (tuple, list)):
        if isinstance(dims, TensorShape):
            return dims._dims
        if type(dims).__name__ == "TensorShapeProto":
            if dims.unknown_rank:
                return None
            dims = [None if dim.size == -1 else dim.size for dim in dims.dim]
        else:
            try:
                dims = iter(dims)
            except TypeError:
                dims = (dims,)
    return tuple([size if type(size) is int and size >= 0 else as_size(size) for size in dims])


def _make(dims: tuple[int | None, ...] | None) -> TensorShape:
    """Builds a shape from sizes that need no checking."""
    shape = object.__new__(TensorShape)
    shape._dims = dims
    return shape


class TensorShape(StaticValue):
    """What is known about the shape of a tensor.

    `TensorShape([2, None])` has an unknown size, and `TensorShape(None)` an unknown rank.
    """

    # The extension module reads and writes this slot directly.
    __slots__ = ("_dims",)
    _dims: tuple[int | None, ...] | None

    def __init__(self, dims: Any) -> None:
        self._dims = _parse(dims)

    @property
    def rank(self) -> int | None:
        """The number of dimensions, or None if it is unknown."""
        return None if self._dims is None else len(self._dims)

    ndims = rank

    @property
    def dims(self) -> list[Dimension] | None:
        """The sizes as `Dimension` objects, or None if the rank is unknown."""
        return None if self._dims is None else [Dimension(size) for size in self._dims]

    def as_list(self) -> list[Any]:
        """Returns the sizes, with None for each unknown one. The rank must be known."""
        if self._dims is None:
            raise ValueError("as_list() is not defined on an unknown TensorShape.")
        return list(self._dims)

    def as_proto(self) -> Any:
        """Returns this shape as a `TensorShapeProto`."""
        message = self.experimental_type_proto()
        if self._dims is None:
            return message(unknown_rank=True)
        return message(dim=[{"size": -1 if size is None else size} for size in self._dims])

    def experimental_as_proto(self) -> Any:
        """The same as `as_proto`."""
        return self.as_proto()

    @classmethod
    def experimental_type_proto(cls) -> Any:
        """Returns the class `TensorShapeProto`."""
        return importlib.import_module(
            "tensorflow.core.framework.tensor_shape_pb2"
        ).TensorShapeProto

    @classmethod
    def experimental_from_proto(cls, proto: Any) -> TensorShape:
        """Returns the shape in a `TensorShapeProto`."""
        return TensorShape(proto)

    def num_elements(self) -> int | None:
        """Returns the product of the sizes, or None unless all are known."""
        return math.prod(self) if self.is_fully_defined() else None

    def is_fully_defined(self) -> bool:
        """Whether the rank and every size are known."""
        return self._dims is not None and None not in self._dims

    def assert_is_fully_defined(self) -> None:
        """Raises `ValueError` if the rank or a size is unknown."""
        if not self.is_fully_defined():
            raise ValueError(f"Shape {self} is not fully defined")

    def is_compatible_with(self, other: Any) -> bool:
        """Whether one tensor could have both shapes."""
        mine, theirs = self._dims, _parse(other)
        if mine is None or theirs is None or mine == theirs:
            return True
        return len(mine) == len(theirs) and all(
            a is None or b is None or a == b for a, b in zip(mine, theirs)
        )

    def assert_is_compatible_with(self, other: Any) -> None:
        """Raises `ValueError` if no tensor could have both shapes."""
        if not self.is_compatible_with(other):
            raise ValueError(f"Shapes {self} and {other} are incompatible")

    def merge_with(self, other: Any) -> TensorShape:
        """Returns all that either of two compatible shapes knows."""
        other = as_shape(other)
        if self._dims is None or other._dims is None:
            return other if self._dims is None else self
        if not self.is_compatible_with(other):
            raise ValueError(f"Shapes {self} and {other} are not compatible")
        return _make(tuple(b if a is None else a for a, b in zip(self._dims, other._dims)))

    def most_specific_compatible_shape(self, other: Any) -> TensorShape:
        """Returns only what both shapes agree on."""
        mine, theirs = self._dims, _parse(other)
        if mine is None or theirs is None or len(mine) != len(theirs):
            return _make(None)
        return _make(tuple(a if a == b else None for a, b in zip(mine, theirs)))

    def is_subtype_of(self, other: Any) -> bool:
        """Whether every tensor of this shape also has the shape `other`."""
        if not isinstance(other, TensorShape):
            return False
        return self.most_specific_compatible_shape(other)._dims == other._dims

    def most_specific_common_supertype(self, others: Iterable[Any]) -> TensorShape | None:
        """Returns what all the shapes agree on, or None if one of `others` is not a shape."""
        result = self
        for other in others:
            if not isinstance(other, TensorShape):
                return None
            result = result.most_specific_compatible_shape(other)
        return result

    def concatenate(self, other: Any) -> TensorShape:
        """Returns this shape followed by `other`. Its rank is unknown if either rank is."""
        theirs = _parse(other)
        return _make(None if self._dims is None or theirs is None else self._dims + theirs)

    def assert_same_rank(self, other: Any) -> None:
        """Raises `ValueError` if the ranks are known to differ."""
        other = as_shape(other)
        if self.rank is not None and other.rank not in (None, self.rank):
            raise ValueError(f"Shapes {self} and {other} must have the same rank")

    def assert_has_rank(self, rank: int) -> None:
        """Raises `ValueError` if the rank is known not to be `rank`."""
        if self.rank not in (None, rank):
            raise ValueError(f"Shape {self} must have rank {rank}")

    def with_rank(self, rank: int | None) -> TensorShape:
        """Returns this shape, knowing also that its rank is `rank`."""
        if rank is None:
            return self
        self.assert_has_rank(rank)
        return unknown_shape(rank) if self._dims is None else self

    def with_rank_at_least(self, rank: int) -> TensorShape:
        """Returns this shape, unless its rank is known to be below `rank`."""
        if self._dims is not None and len(self._dims) < rank:
            raise ValueError(f"Shape {self} must have rank at least {rank}")
        return self

    def with_rank_at_most(self, rank: int) -> TensorShape:
        """Returns this shape, unless its rank is known to be above `rank`."""
        if self._dims is not None and len(self._dims) > rank:
            raise ValueError(f"Shape {self} must have rank at most {rank}")
        return self

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, slice):
            return None if self._dims is None else self._dims[key]
        if self._dims is not None:
            return _make(self._dims[key])
        if key.step is not None:
            raise ValueError("A shape of unknown rank cannot be sliced with a step.")
        start = key.start or 0
        if key.stop is None or start < 0 or key.stop < 0:
            return self
        return unknown_shape(key.stop - start)

    def __len__(self) -> int:
        if self._dims is None:
            raise ValueError("Cannot take the length of shape with unknown rank.")
        return len(self._dims)

    def __iter__(self) -> Iterator[Any]:
        if self._dims is None:
            raise ValueError("Cannot iterate over a shape with unknown rank.")
        return iter(self._dims)

    def __bool__(self) -> bool:
        return self._dims is not None

    def __add__(self, other: Any) -> TensorShape:
        return self.concatenate(other)

    __concat__ = __add__

    def __radd__(self, other: Any) -> TensorShape:
        return as_shape(other).concatenate(self)

    def __eq__(self, other: object) -> bool:
        try:
            return self._dims == _parse(other)
        except (TypeError, ValueError):
            return NotImplemented

    def __hash__(self) -> int:
        return hash(self._dims)

    def __repr__(self) -> str:
        return f"TensorShape({None if self._dims is None else list(self._dims)})"

    def __str__(self) -> str:
        return "<unknown>" if self._dims is None else str(self._dims)

    def __reduce__(self) -> tuple[Any, ...]:
        return TensorShape, (self._dims,)


def as_shape(shape: Any) -> TensorShape:
    """Converts `shape` to a `TensorShape`, unless it is one."""
    return shape if isinstance(shape, TensorShape) else TensorShape(shape)


def unknown_shape(rank: int | None = None) -> TensorShape:
    """Returns a shape of which only the rank, if given, is known."""
    return _make(None if rank is None else (None,) * rank)


def dimension_at_index(shape: TensorShape, index: int) -> Dimension:
    """Returns one size of `shape` as a `Dimension`."""
    return Dimension(shape[index])
