"""`tf.data.Dataset` and its spec."""

from __future__ import annotations

from typing import Any

import tensorflow as tf
from tensorflow.python.data import tracing
from tensorflow.python.data.base import INFINITE_CARDINALITY, UNKNOWN_CARDINALITY, wrap
from tensorflow.python.data.batching import Batching
from tensorflow.python.data.iterator import Iterator
from tensorflow.python.data.optional import HandleSpec
from tensorflow.python.data.sources import Sources
from tensorflow.python.data.storage import Storage
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import as_shape
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import BatchableTypeSpec


# Keras recognizes a dataset by this name.
class DatasetV2(Sources, Batching, Storage):
    """A sequence of elements that are computed as they are read.

    An element is a tensor, a composite tensor, or a tuple or dict of elements. Each method returns
    a new dataset, and each `iter` starts a new pass.
    """

    @property
    def _type_spec(self) -> DatasetSpec:
        return DatasetSpec(self.element_spec, self._variant_tensor.shape)

    def _autograph_iterator(self) -> Iterator:
        return iter(self)

    def _autograph_len(self) -> Tensor:
        count = self.cardinality()
        is_known = (count != INFINITE_CARDINALITY) & (count != UNKNOWN_CARDINALITY)
        raw.Assert(is_known, ["len needs a dataset of known, finite length."])
        return count

    def _autograph_enumerate(self, start: Any = 0) -> Dataset:
        return self.enumerate(start)

    def _autograph_zip(self, *others: Any, strict: bool = False) -> Dataset:
        if strict:
            raise ValueError("zip of datasets does not support `strict`.")
        return Sources.zip((self, *others))

    def _autograph_map(self, function: Any, *others: Any) -> Dataset:
        return self._autograph_zip(*others).map(function)

    def _autograph_filter(self, predicate: Any) -> Dataset:
        return self.filter(predicate)

    def _autograph_abs(self) -> Dataset:
        return self.map(lambda *parts: tf.nest.map_structure(tf.abs, _one(parts)))

    def _autograph_any(self) -> Tensor:
        return self._truths().reduce(False, tf.logical_or)

    def _autograph_all(self) -> Tensor:
        return self._truths().reduce(True, tf.logical_and)

    def _truths(self) -> Dataset:
        if self.element_spec != tracing.TRUTH:
            raise ValueError(f"any and all need bool scalars, but got {self.element_spec}.")
        return self


Dataset = DatasetV2


def _one(parts: tuple[Any, ...]) -> Any:
    return parts[0] if len(parts) == 1 else parts


class DatasetSpec(HandleSpec, BatchableTypeSpec):
    """Describes datasets by the specs of their elements. With a shape, it is an array of them."""

    __slots__ = ("_dataset_shape",)

    def __init__(self, element_spec: Any, dataset_shape: Any = ()) -> None:
        super().__init__(element_spec)
        self._dataset_shape = as_shape(dataset_shape)

    @property
    def value_type(self) -> Any:
        """`tf.data.Dataset`."""
        return Dataset

    @property
    def element_spec(self) -> Any:
        """The specs of the elements."""
        return self._element_spec

    def _serialize(self) -> tuple[Any, ...]:
        return self._element_spec, self._dataset_shape

    @property
    def _component_specs(self) -> TensorSpec:
        return TensorSpec(self._dataset_shape, dtypes.variant)

    def _to_components(self, value: Dataset) -> Tensor:
        return value._variant_tensor

    def _from_components(self, components: Tensor) -> Dataset:
        components.set_shape(self._dataset_shape)
        return wrap(components, self._element_spec, "_VariantDataset")

    def _batch(self, batch_size: int | None) -> DatasetSpec:
        return DatasetSpec(self._element_spec, [batch_size] + self._dataset_shape)

    def _unbatch(self) -> DatasetSpec:
        return DatasetSpec(self._element_spec, self._component_specs._unbatch().shape)
