"""`tf.TensorArray`: a sequence of tensors that can be a loop variable."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorflow.python.control_flow.eager_elements import EagerElements
from tensorflow.python.control_flow.listed_elements import ListedElements
from tensorflow.python.framework import context, dtypes, errors, raw
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.name_scope import name_scope
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.framework.tensor_shape import TensorShape, as_shape
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import TypeSpec


class TensorArray(CompositeTensor):
    """An array of tensors of one dtype. Methods that write return the array to go on with.

    With `infer_shape`, all elements have one shape. With `dynamic_size`, a write past the end
    makes the array grow. An element that was never written reads as zeros. `clear_after_read`
    matters only to eager arrays, and the names and the colocation hint do not affect results.
    """

    def __init__(
        self,
        dtype: Any,
        size: Any = None,
        dynamic_size: bool | None = None,
        clear_after_read: bool | None = None,
        tensor_array_name: str | None = None,
        handle: Any = None,
        flow: Tensor | None = None,
        infer_shape: bool = True,
        element_shape: Any = None,
        colocate_with_first_write_call: bool = True,
        name: str | None = None,
    ) -> None:
        if handle is not None:
            raise ValueError("TensorArray: `handle` is not supported; pass another array's `flow`.")
        if (size is None) == (flow is None):
            raise ValueError("TensorArray: exactly one of `size` and `flow` must be given.")
        self._dtype = dtypes.as_dtype(dtype)
        self._dynamic_size = bool(dynamic_size)
        self._infer_shape = infer_shape
        self._element_shape = as_shape(element_shape)
        self._elements: EagerElements | ListedElements
        if flow is not None:
            if getattr(flow, "dtype", None) != dtypes.variant:
                raise TypeError(f"TensorArray: `flow` must be a variant tensor, but is {flow!r}.")
            self._elements = ListedElements(self._dtype, flow, self._dynamic_size)
        elif context.executing_eagerly():
            clears = clear_after_read is None or clear_after_read
            self._elements = EagerElements(self._dtype, int(size), self._dynamic_size, clears)
        else:
            with name_scope(name or tensor_array_name or "TensorArrayV2"):
                self._elements = ListedElements.reserve(
                    self._dtype, size, self._dynamic_size, self._element_shape
                )

    @property
    def dtype(self) -> dtypes.DType:
        """The dtype of the elements."""
        return self._dtype

    @property
    def dynamic_size(self) -> bool:
        """Whether the array can grow."""
        return self._dynamic_size

    @property
    def element_shape(self) -> TensorShape:
        """What is known about the shape of every element."""
        return self._element_shape

    @property
    def flow(self) -> Tensor:
        """The elements as one variant tensor."""
        return self._elements.as_list(self._element_shape)

    @property
    def handle(self) -> None:
        """None, since the array is a value and not a resource."""
        return None

    @property
    def _type_spec(self) -> TensorArraySpec:
        return TensorArraySpec(
            self._element_shape, self._dtype, self._dynamic_size, self._infer_shape
        )

    def _convert(self, value: TensorLike) -> Tensor:
        tensor = convert_to_tensor(value, dtype_hint=self._dtype)
        if tensor.dtype != self._dtype:
            raise errors.InvalidArgumentError(
                None,
                None,
                f"TensorArray dtype is {self._dtype.name} but Op is trying to write dtype "
                f"{tensor.dtype.name}",
            )
        return tensor

    def _convert_rows(self, value: TensorLike) -> Tensor:
        tensor = self._convert(value)
        if tensor.ndim == 0:
            raise ValueError("TensorArray: a scalar cannot be divided into elements.")
        return tensor

    def _admit(self, shape: TensorShape) -> TensorShape:
        """Checks the shape of new elements, and returns what is then known about all of them."""
        if not self._element_shape.is_compatible_with(shape):
            raise ValueError(
                f"TensorArray: an element has shape {shape}, but {self._element_shape} is "
                "expected. For elements of several shapes, pass infer_shape=False."
            )
        return self._element_shape.merge_with(shape) if self._infer_shape else self._element_shape

    def _writable(self) -> EagerElements | ListedElements:
        """The elements, in a form that a graph can write to without changing an eager array."""
        if isinstance(self._elements, ListedElements) or context.executing_eagerly():
            return self._elements
        size = self._elements.static_size
        return ListedElements(self._dtype, self.flow, self._dynamic_size, size)

    def _with(self, elements: EagerElements | ListedElements, shape: TensorShape) -> TensorArray:
        array = self if elements is self._elements else object.__new__(TensorArray)
        vars(array).update(vars(self), _elements=elements, _element_shape=shape)
        return array

    def identity(self) -> TensorArray:
        """Returns an array with the same contents."""
        return self

    def grad(self, source: str, flow: Any = None, name: str | None = None) -> TensorArray:
        """Not supported: gradients flow through the array's ops by themselves."""
        raise NotImplementedError("TensorArray.grad is not supported; use tf.GradientTape.")

    def size(self, name: str | None = None) -> Tensor:
        """Returns the number of elements, as an int32 scalar."""
        with name_scope(name or "TensorArraySize"):
            return self._elements.size()

    def read(self, index: TensorLike, name: str | None = None) -> Tensor:
        """Returns the element at `index`."""
        with name_scope(name or "TensorArrayV2Read"):
            return self._elements.read(index, self._element_shape)

    def write(self, index: TensorLike, value: TensorLike, name: str | None = None) -> TensorArray:
        """Puts `value` at `index`."""
        with name_scope(name or "TensorArrayV2Write"):
            tensor = self._convert(value)
            shape = self._admit(tensor.shape)
            return self._with(self._writable().write(index, tensor), shape)

    def stack(self, name: str | None = None) -> Tensor:
        """Returns the elements as the rows of one tensor."""
        with name_scope(name or "TensorArrayV2Stack"):
            return self._elements.stack(self._element_shape)

    def gather(self, indices: TensorLike, name: str | None = None) -> Tensor:
        """Returns the elements at `indices` as the rows of one tensor."""
        with name_scope(name or "TensorArrayV2Gather"):
            return self._elements.gather(indices, self._element_shape)

    def concat(self, name: str | None = None) -> Tensor:
        """Returns the elements joined along their first axis."""
        with name_scope(name or "TensorArrayV2Concat"):
            return self._elements.concat(self._element_shape)

    def unstack(self, value: TensorLike, name: str | None = None) -> TensorArray:
        """Makes the rows of `value` the elements."""
        with name_scope(name or "TensorArrayUnstack"):
            rows = self._convert_rows(value)
            shape = self._admit(rows.shape[1:])
            return self._with(self._writable().unstack(rows, shape), shape)

    def scatter(
        self, indices: TensorLike, value: TensorLike, name: str | None = None
    ) -> TensorArray:
        """Puts the rows of `value` at `indices`."""
        with name_scope(name or "TensorArrayScatter"):
            rows = self._convert_rows(value)
            shape = self._admit(rows.shape[1:])
            return self._with(self._writable().scatter(indices, rows), shape)

    def split(self, value: TensorLike, lengths: TensorLike, name: str | None = None) -> TensorArray:
        """Makes consecutive pieces of `value`, with `lengths` rows each, the elements."""
        with name_scope(name or "TensorArraySplit"):
            rows = self._convert_rows(value)
            sizes = convert_to_tensor(lengths, dtype_hint=dtypes.int64)
            known = get_static_value(sizes)
            distinct = np.unique([] if known is None else known)
            shape = self._admit([int(distinct[0]) if len(distinct) == 1 else None] + rows.shape[1:])
            sizes = raw.Cast(sizes, DstT=dtypes.int64)
            return self._with(self._writable().split(rows, sizes, shape), shape)

    def close(self, name: str | None = None) -> None:
        """Releases the elements."""
        self._elements.close()

    def _autograph_len(self) -> Tensor:
        return self.size()


class TensorArraySpec(TypeSpec):
    """Describes tensor arrays."""

    __slots__ = ("_dtype", "_dynamic_size", "_element_shape", "_infer_shape")

    def __init__(
        self,
        element_shape: Any = None,
        dtype: Any = dtypes.float32,
        dynamic_size: bool = False,
        infer_shape: bool = True,
    ) -> None:
        self._element_shape = as_shape(element_shape)
        self._dtype = dtypes.as_dtype(dtype)
        self._dynamic_size = dynamic_size
        self._infer_shape = infer_shape

    @staticmethod
    def from_value(value: TensorArray) -> TensorArraySpec:
        """Returns the spec of `value`."""
        if not isinstance(value, TensorArray):
            raise TypeError(f"Expected a TensorArray, but received {value!r}.")
        return value._type_spec

    @property
    def value_type(self) -> Any:
        """`TensorArray`."""
        return TensorArray

    def is_compatible_with(self, other: Any) -> bool:
        """Whether some array fits both this spec and `other`, a spec or an array."""
        spec = other._type_spec if isinstance(other, TensorArray) else other
        return (
            isinstance(spec, TensorArraySpec)
            and (self._dtype, self._dynamic_size) == (spec._dtype, spec._dynamic_size)
            and self._element_shape.is_compatible_with(spec._element_shape)
        )

    def _serialize(self) -> tuple[Any, ...]:
        return self._element_shape, self._dtype, self._dynamic_size, self._infer_shape

    @property
    def _component_specs(self) -> list[TensorSpec]:
        return [TensorSpec([], dtypes.variant)]

    def _to_components(self, value: TensorArray) -> list[Tensor]:
        return [value.flow]

    def _from_components(self, components: Any) -> TensorArray:
        return TensorArray(
            self._dtype,
            dynamic_size=self._dynamic_size,
            flow=components[0],
            infer_shape=self._infer_shape,
            element_shape=self._element_shape,
        )
