"""What `tf.shape` gives for a ragged tensor, and the functions that take such a shape."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import TypeSpec
from tensorflow.python.ops import fill_ops
from tensorflow.python.ops.precision import to_dtype
from tensorflow.python.ragged import levels
from tensorflow.python.ragged.broadcasting import broadcast
from tensorflow.python.ragged.ragged_tensor import RaggedTensor, enable_dispatch
from tensorflow.python.ragged.row_partition import RowPartition
from tensorflow.python.ragged.sizes import check


class DynamicRaggedShapeSpec(TypeSpec):
    """Describes a `DynamicRaggedShape`."""

    def __init__(self, row_partitions: Any, static_inner_shape: Any, dtype: Any) -> None:
        self._row_partitions = tuple(row_partitions)
        self._static_inner_shape = TensorShape(static_inner_shape)
        self.dtype = dtypes.as_dtype(dtype)

    @property
    def value_type(self) -> Any:
        """The class `DynamicRaggedShape`."""
        return DynamicRaggedShape

    def _serialize(self) -> tuple[Any, ...]:
        return self._row_partitions, self._static_inner_shape, self.dtype

    @property
    def _component_specs(self) -> Any:
        return self._row_partitions, TensorSpec([self._static_inner_shape.rank], self.dtype)

    def _to_components(self, value: DynamicRaggedShape) -> Any:
        return value.row_partitions, value.inner_shape

    def _from_components(self, components: Any) -> DynamicRaggedShape:
        partitions, inner = components
        return DynamicRaggedShape(partitions, inner, static_inner_shape=self._static_inner_shape)


class DynamicRaggedShape(CompositeTensor):
    """The shape of a ragged or dense tensor: its partitions, and the shape of its flat values."""

    Spec = DynamicRaggedShapeSpec

    def __init__(
        self,
        row_partitions: Sequence[RowPartition],
        inner_shape: Any,
        dtype: Any = None,
        validate: bool = False,
        static_inner_shape: Any = None,
    ) -> None:
        if not all(isinstance(each, RowPartition) for each in row_partitions):
            raise TypeError(f"Expected a list of RowPartitions, but got {row_partitions!r}.")
        hint = row_partitions[0].dtype if row_partitions else dtypes.int64
        inner = convert_to_tensor(inner_shape, dtype_hint=dtype or hint)
        inner.shape.assert_has_rank(1)
        dtype = dtype or (hint if row_partitions else inner.dtype)
        self._row_partitions = tuple(each.with_dtype(dtype) for each in row_partitions)
        self._inner_shape = to_dtype(inner, dtype)
        known = get_static_value(inner, partial=True)
        sizes = inner.shape[0] and [None] * inner.shape[0] if known is None else known.tolist()
        self._static_inner_shape = TensorShape(sizes).merge_with(static_inner_shape)
        if validate and row_partitions:
            counts = [*(each.nrows() for each in self._row_partitions[1:]), self._inner_shape[0]]
            for partition, count in zip(self._row_partitions, counts):
                check(raw.Equal(partition.nvals(), count), "The partitions do not fit together.")
        enable_dispatch()

    @classmethod
    def from_tensor(cls, t: Any, dtype: Any = None) -> DynamicRaggedShape:
        """Returns the shape of a dense or ragged tensor."""
        t = levels.convert(t)
        partitions, flat = levels.unpack(t, levels.depth_of(t))
        dtype = dtype or (levels.splits_dtype(t) if partitions else dtypes.int32)
        return cls(partitions, raw.Shape(flat, dtype), dtype, static_inner_shape=flat.shape)

    @classmethod
    def from_row_partitions(cls, row_partitions: Any, dtype: Any = None) -> DynamicRaggedShape:
        """Returns the shape that has these partitions over scalars."""
        if not row_partitions:
            raise ValueError("row_partitions cannot be empty")
        return cls(row_partitions, [row_partitions[-1].nvals()], dtype)

    @classmethod
    def from_lengths(
        cls, lengths: Any, num_row_partitions: int | None = None, dtype: Any = dtypes.int64
    ) -> DynamicRaggedShape:
        """Makes a shape from an int for each uniform axis, and a tuple for each ragged one."""
        ragged = [axis for axis, size in enumerate(lengths) if not isinstance(size, int)]
        least = max(ragged, default=0)
        depth = least if num_row_partitions is None else num_row_partitions
        if not least <= depth < max(len(lengths), 1):
            raise ValueError(f"The lengths {lengths} cannot have {depth} partitions.")
        if depth == 0 and not ragged:
            return cls([], lengths, dtype)
        count, partitions = lengths[0], []
        if 0 in ragged:
            raise ValueError(f"The first axis is always uniform, but the lengths are {lengths}.")
        for size in lengths[1 : depth + 1]:
            if isinstance(size, int):
                partitions.append(RowPartition.from_uniform_row_length(size, nrows=count))
            elif len(size) == count:
                partitions.append(RowPartition.from_row_lengths(size))
            else:
                raise ValueError(f"Expected {count} row lengths, but got {size}.")
            count = count * size if isinstance(size, int) else sum(size)
        return cls(partitions, [count, *lengths[depth + 1 :]], dtype)

    @property
    def row_partitions(self) -> tuple[RowPartition, ...]:
        """The partitions, outermost first."""
        return self._row_partitions

    @property
    def num_row_partitions(self) -> int:
        """The ragged rank."""
        return len(self._row_partitions)

    @property
    def inner_shape(self) -> Tensor:
        """The shape of the flat values."""
        return self._inner_shape

    @property
    def inner_rank(self) -> int | None:
        """The rank of the flat values, if it is known."""
        return self._static_inner_shape.rank

    @property
    def rank(self) -> int | None:
        """The number of axes, if it is known."""
        return None if self.inner_rank is None else self.inner_rank + self.num_row_partitions

    @property
    def dtype(self) -> dtypes.DType:
        """The dtype of the sizes."""
        return self._inner_shape.dtype

    def with_dtype(self, dtype: Any) -> DynamicRaggedShape:
        """Returns the same shape with sizes of `dtype`."""
        known = self._static_inner_shape
        return DynamicRaggedShape(self._row_partitions, self._inner_shape, dtype, False, known)

    def is_uniform(self, axis: int) -> bool:
        """Whether all rows along `axis` have one size by construction."""
        if axis < 0 or (self.rank is not None and axis >= self.rank):
            raise IndexError(f"Expected an axis from 0 up to the rank {self.rank}, not {axis}.")
        return (
            not 0 < axis <= self.num_row_partitions or self._row_partitions[axis - 1].is_uniform()
        )

    def static_lengths(self, ragged_lengths: bool = True) -> list[Any]:
        """What is known of each axis: an int, a tuple of row lengths, or None."""
        inner = [...] if self.inner_rank is None else self._static_inner_shape.as_list()
        if not self._row_partitions:
            return inner
        lengths: list[Any] = [self._row_partitions[0].static_nrows]
        for partition in self._row_partitions:
            wanted = ragged_lengths and not partition.is_uniform()
            known = get_static_value(partition.row_lengths()) if wanted else None
            lengths.append(
                partition.static_uniform_row_length if known is None else tuple(known.tolist())
            )
        return lengths + (inner if self.inner_rank is None else inner[1:])

    def _size(self, axis: int) -> Tensor:
        if not self.is_uniform(axis):
            raise ValueError(f"Index {axis} is not uniform")
        if axis > self.num_row_partitions or not self._row_partitions:
            return self._inner_shape[axis - self.num_row_partitions]
        first = self._row_partitions[0]
        return self._row_partitions[axis - 1].uniform_row_length() if axis else first.nrows()

    def __getitem__(self, index: Any) -> Any:
        """The size of a uniform axis, or the shape of a run of axes."""
        if not isinstance(index, slice):
            if index < 0 and self.rank is None:
                raise ValueError("The rank must be known to count axes from the end.")
            return self._size(index + self.rank if index < 0 else index)
        if index.step not in (None, 1) or self.rank is None:
            raise IndexError("Only a shape of known rank can be sliced, and without a step.")
        start, stop, _ = index.indices(self.rank)
        depth = self.num_row_partitions
        if start > 0 or stop <= 1:
            sizes = [self._size(axis) for axis in range(start, stop)]
            return DynamicRaggedShape([], sizes, self.dtype)
        if stop <= depth:
            return self.from_row_partitions(self._row_partitions[: stop - 1])
        return DynamicRaggedShape(self._row_partitions, self._inner_shape[: stop - depth])

    def __repr__(self) -> str:
        return (
            f"<DynamicRaggedShape lengths={self.static_lengths()} "
            f"num_row_partitions={self.num_row_partitions}>"
        )

    def _over(self, flat_values: Tensor) -> Any:
        flat_values.set_shape(self._static_inner_shape)
        return levels.pack(self._row_partitions, flat_values)

    @property
    def _type_spec(self) -> DynamicRaggedShapeSpec:
        specs = [each._type_spec for each in self._row_partitions]
        return DynamicRaggedShapeSpec(specs, self._static_inner_shape, self.dtype)


def _as_shape(shape: Any, like: Any = None) -> DynamicRaggedShape:
    if isinstance(shape, DynamicRaggedShape):
        return shape
    return DynamicRaggedShape(
        [], shape, like.dtype if isinstance(like, DynamicRaggedShape) else None
    )


def shape(input: Any, out_type: Any = None, name: str | None = None) -> DynamicRaggedShape:
    """The shape of a ragged tensor."""
    return DynamicRaggedShape.from_tensor(input, out_type or dtypes.int32)


def zeros(shape: Any, dtype: Any = dtypes.float32, name: Any = None, layout: Any = None) -> Any:
    """Zeros of a ragged shape."""
    return shape._over(fill_ops.zeros(shape.inner_shape, dtype, name, layout))


def ones(shape: Any, dtype: Any = dtypes.float32, name: Any = None, layout: Any = None) -> Any:
    """Ones of a ragged shape."""
    return shape._over(fill_ops.ones(shape.inner_shape, dtype, name, layout))


def fill(dims: Any, value: Any, name: Any = None, layout: Any = None) -> Any:
    """One value throughout a ragged shape."""
    return dims._over(fill_ops.fill(dims.inner_shape, value, name, layout))


def reshape(tensor: Any, shape: Any, name: str | None = None) -> Any:
    """The same elements in the same order, under a dense or ragged shape."""
    flat = tensor.flat_values if isinstance(tensor, RaggedTensor) else tensor
    if not isinstance(shape, DynamicRaggedShape):
        return raw.Reshape(flat, shape, name=name)
    return shape._over(raw.Reshape(flat, shape.inner_shape, name=name))


def _broadcast_with(value: Any, shape: DynamicRaggedShape) -> tuple[Sequence[Any], Tensor, Tensor]:
    """The partitions and inner shape of the result, and the values to broadcast to that."""
    if isinstance(value, RaggedTensor):
        value = value.with_row_splits_dtype(shape.dtype)
    template = zeros(shape, dtypes.bool)
    partitions: Sequence[Any] = ()
    if isinstance(value, RaggedTensor) or isinstance(template, RaggedTensor):
        partitions, (value, template) = broadcast(value, template)
    sizes = raw.BroadcastArgs(raw.Shape(value, shape.dtype), raw.Shape(template, shape.dtype))
    return partitions, sizes, value


def broadcast_to(input: Any, shape: Any, name: str | None = None) -> Any:
    """Repeats `input` along its uniform axes of size 1, and along new leading axes."""
    input, shape = levels.convert(input), _as_shape(shape)
    if shape.rank is not None and levels.rank_of(input) > shape.rank:
        raise ValueError(f"Cannot broadcast {input.shape} to the lower rank of {shape}.")
    partitions, _, values = _broadcast_with(input, shape)
    wanted, flat = levels.unpack(zeros(shape, dtypes.bool), len(partitions), shape.dtype)
    levels.require_same_partitions(partitions, wanted, "Cannot broadcast to the shape.")
    values = raw.BroadcastTo(values, raw.Shape(flat), name=name)
    return levels.pack_densely(wanted, values, shape.num_row_partitions)


def broadcast_dynamic_shape(shape_x: Any, shape_y: Any) -> DynamicRaggedShape:
    """The shape that tensors of the two shapes broadcast to."""
    first, second = _as_shape(shape_x, shape_y), _as_shape(shape_y, shape_x)
    partitions, sizes, _ = _broadcast_with(zeros(first, dtypes.bool), second)
    return DynamicRaggedShape(partitions, sizes)
