"""The sources and transformations that are no methods of `Dataset`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import tensorflow as tf
from tensorflow.python.data import elements
from tensorflow.python.data.base import AUTOTUNE, as_paths, build, int64, wrap
from tensorflow.python.data.dataset import Dataset
from tensorflow.python.data.experimental.older_forms import Transformation
from tensorflow.python.data.readers import compression_input
from tensorflow.python.data.tracing import INDEX, Traced, trace_with_state
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec

SHARD_HINT = -1


def from_list(elements: Any, name: str | None = None) -> Dataset:
    """Returns a dataset of these elements, which must be nested alike but may differ in shape."""
    if not isinstance(elements, list) or not elements:
        raise ValueError(f"`elements` must be a list that is not empty, but is {elements!r:.200}.")
    return _listed(elements, name)


def _listed(values: list[Any], name: str | None) -> Dataset:
    values = [elements.normalize(value) for value in values]
    spec = elements.common_spec([elements.spec_of(value) for value in values])
    tensors = [tensor for value in values for tensor in elements.encode(spec, value)]
    return build("ListDataset", spec, tensors, name=name)


def to_variant(dataset: Dataset) -> Tensor:
    """Returns the variant tensor that holds the dataset."""
    return dataset._variant_tensor


def from_variant(variant: Tensor, structure: Any) -> Dataset:
    """Returns the dataset that `variant` holds, whose elements have the specs `structure`."""
    return wrap(variant, structure, "_VariantDataset")


def get_structure(dataset_or_iterator: Any) -> Any:
    """Returns its `element_spec`."""
    if not hasattr(dataset_or_iterator, "element_spec"):
        raise TypeError(f"Expected a dataset or an iterator, but got {dataset_or_iterator!r:.200}.")
    return dataset_or_iterator.element_spec


def at(dataset: Dataset, index: Any) -> Any:
    """Returns element `index` of a dataset of known length, by computing those before it too."""
    attributes = elements.output_attributes(dataset.element_spec)
    tensors = raw.GetElementAtIndex(dataset._variant_tensor, int64(index), **attributes)
    return elements.decode(dataset.element_spec, tensors)


def assert_cardinality(expected_cardinality: Any) -> Transformation:
    """Declares a dataset's length. A pass that proves it wrong raises an error."""
    return lambda dataset: dataset._then("AssertCardinalityDataset", int64(expected_cardinality))


def pad_to_cardinality(cardinality: Any, mask_key: str = "valid") -> Transformation:
    """Adds dicts of zeros up to that length. Each dict says under `mask_key` whether it is real."""

    def apply(dataset: Dataset) -> Dataset:
        spec = dataset.element_spec
        if not isinstance(spec, Mapping):
            raise ValueError(f"`pad_to_cardinality` needs elements that are dicts, not {spec}.")
        if not all(leaf.shape.is_fully_defined() for leaf in elements.leaves(spec)):
            raise ValueError(f"`pad_to_cardinality` needs elements of known shape, not {spec}.")
        count = dataset.cardinality()
        if tf.executing_eagerly() and not 0 <= count <= cardinality:
            raise ValueError(
                f"The dataset must have a known length of at most {cardinality}, but its "
                f"cardinality is {int(count)}."
            )
        zeros = elements.map_leaves(lambda leaf: tf.zeros(leaf.shape, leaf.dtype), spec)
        filler = Dataset.from_tensors({**zeros, mask_key: False}).repeat(cardinality - count)
        return dataset.map(lambda element: {**element, mask_key: True}).concatenate(filler)

    return apply


def copy_to_device(target_device: str, source_device: str = "/cpu:0") -> Transformation:
    """Passes elements from one device to another. Both must be CPUs, which share their memory."""
    for device in (target_device, source_device):
        if (tf.DeviceSpec.from_string(device).device_type or "CPU").upper() != "CPU":
            raise NotImplementedError(f"Datasets are only supported on CPUs, not on {device}.")
    return lambda dataset: dataset


def prefetch_to_device(device: str, buffer_size: Any = None) -> Transformation:
    """Applies `copy_to_device`, and then `prefetch`."""
    copy = copy_to_device(device)
    return lambda dataset: copy(dataset).prefetch(int64(buffer_size, AUTOTUNE))


class Reducer:
    """Three functions: a key to a state, a state and an element to a state, a state to a result."""

    def __init__(self, init_func: Any, reduce_func: Any, finalize_func: Any) -> None:
        self.init_func = init_func
        self.reduce_func = reduce_func
        self.finalize_func = finalize_func


def group_by_reducer(key_func: Any, reducer: Reducer) -> Transformation:
    """Reduces the elements of each int64 key to one, in the order of the keys."""

    def apply(dataset: Dataset) -> Dataset:
        key = Traced(key_func, dataset.element_spec).require(INDEX, "key_func")
        begin = Traced(reducer.init_func, INDEX)
        step, state = trace_with_state(reducer.reduce_func, begin.spec, dataset.element_spec)
        finish = Traced(reducer.finalize_func, state)
        parts = {"key_func": key, "init_func": begin, "reduce_func": step, "finalize_func": finish}
        captures = [traced.captures for traced in parts.values()]
        functions = {name: traced.function for name, traced in parts.items()}
        return build("GroupByReducerDataset", finish.spec, dataset, *captures, **functions)

    return apply


class TFRecordWriter:
    """Writes a dataset of strings to a TFRecord file."""

    def __init__(self, filename: Any, compression_type: Any = None) -> None:
        self._inputs = as_paths(filename), compression_input(compression_type)

    def write(self, dataset: Dataset) -> Any:
        """Replaces the file by the dataset's elements."""
        if not TensorSpec([], dtypes.string).is_compatible_with(get_structure(dataset)):
            raise TypeError(f"Records must be string scalars, but are {dataset.element_spec}.")
        return raw.DatasetToTFRecord(dataset._variant_tensor, *self._inputs)
