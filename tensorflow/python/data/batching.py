"""The methods of `Dataset` that gather elements into batches and windows, or undo that."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import tensorflow as tf
from tensorflow.python.data import elements, padding, tracing
from tensorflow.python.data.base import build, int64
from tensorflow.python.data.tracing import INDEX, Traced
from tensorflow.python.data.transformations import Transformations, inner_spec, order_attribute
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec

if TYPE_CHECKING:
    from tensorflow.python.data.dataset import Dataset


def _sizes(batch_size: Any, drop_remainder: Any) -> tuple[Tensor, Tensor, int | None]:
    """The two as tensors, and the size of every batch if that is known."""
    size, drops = int64(batch_size), convert_to_tensor(drop_remainder, dtypes.bool)
    known = get_static_value(size) if get_static_value(drops) else None
    is_uniform = known is not None and np.unique(known).size == 1 and np.min(known) > 0
    return size, drops, int(np.min(known)) if is_uniform and known is not None else None


def _ragged_spec(spec: Any, row_splits_dtype: Any) -> Any:
    """Axes up to the last of unknown size become ragged."""
    if type(spec) is not TensorSpec or spec.shape.rank is None or spec.shape.is_fully_defined():
        return spec
    depth = max(axis for axis, size in enumerate(spec.shape) if size is None)
    return tf.RaggedTensorSpec(spec.shape, spec.dtype, depth, row_splits_dtype)


def _as_ragged(spec: Any, value: Any) -> Any:
    if not isinstance(value, Tensor) or not getattr(spec, "ragged_rank", 0):
        return value
    options = {"ragged_rank": spec.ragged_rank, "row_splits_dtype": spec.row_splits_dtype}
    return tf.RaggedTensor.from_tensor(value, **options)


class Batching(Transformations):
    """Stages that take many elements for one, or give many for one."""

    def _encoded(self, encode: Any, spec: Any) -> Dataset:
        """Elements of `spec`, whose flat tensors are `encode(element)`."""
        traced = Traced(lambda element: encode(element), (self.element_spec,), is_users=False)
        flat = self._calling("MapDataset", traced.spec, traced, preserve_cardinality=True)
        return flat._described_as(spec)

    def _sliceable(self) -> Any:
        """This dataset with flat tensors whose rows encode the rows of its elements."""
        spec = self.element_spec
        if elements.is_dense(spec):
            return self
        return self._encoded(lambda element: elements.encode(spec, element, batched=True), spec)

    def batch(
        self,
        batch_size: Any,
        drop_remainder: Any = False,
        num_parallel_calls: Any = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> Dataset:
        """Stacks every `batch_size` elements, which must have equal shapes.

        The last batch may be smaller, unless `drop_remainder` leaves it out.
        """
        size, drops, known = _sizes(batch_size, drop_remainder)
        spec = elements.batched(self.element_spec, known)
        if num_parallel_calls is None or tracing.is_debugging():
            dataset = build("BatchDatasetV2", spec, self, size, drops, name=name)
        else:
            inputs = self, size, int64(num_parallel_calls), drops
            order = order_attribute(deterministic)
            dataset = build("ParallelBatchDataset", spec, *inputs, name=name, **order)
        # Keras tells a batched dataset by this.
        vars(dataset)["_batch_size"] = size
        return dataset

    def padded_batch(
        self,
        batch_size: Any,
        padded_shapes: Any = None,
        padding_values: Any = None,
        drop_remainder: Any = False,
        name: str | None = None,
    ) -> Dataset:
        """Batches elements after padding them to `padded_shapes`, with zeros or `padding_values`.

        An axis whose size is left unknown is padded to the longest in the batch.
        """
        size, drops, known = _sizes(batch_size, drop_remainder)
        spec, shapes = padding.padded_shapes(self.element_spec, padded_shapes)
        values = padding.padding_values(self.element_spec, padding_values)
        inputs = self, size, shapes, values, drops
        dataset = build("PaddedBatchDatasetV2", elements.batched(spec, known), *inputs, name=name)
        vars(dataset)["_batch_size"] = size
        return dataset

    def ragged_batch(
        self,
        batch_size: Any,
        drop_remainder: Any = False,
        row_splits_dtype: Any = dtypes.int64,
        name: str | None = None,
    ) -> Dataset:
        """Batches elements, making ragged tensors of the components whose shapes may vary."""
        spec = elements.map_leaves(lambda s: _ragged_spec(s, row_splits_dtype), self.element_spec)

        def encode(element: Any) -> list[Tensor]:
            values = map(_as_ragged, elements.leaves(spec), elements.leaves(element))
            return elements.encode(spec, elements.with_leaves(spec, list(values)))

        return self._encoded(encode, spec).batch(batch_size, drop_remainder, name=name)

    def sparse_batch(self, batch_size: Any, row_shape: Any, name: str | None = None) -> Dataset:
        """Batches tensors that fit within `row_shape` as one sparse tensor."""
        if not isinstance(self.element_spec, TensorSpec):
            raise TypeError(f"`sparse_batch` needs single tensors, not {self.element_spec}.")
        shape = padding.shape_tensor(row_shape)
        spec = tf.SparseTensorSpec([None] + padding.static_shape(shape), self.element_spec.dtype)
        return build("DenseToSparseBatchDataset", spec, self, int64(batch_size), shape)

    def unbatch(self, name: str | None = None) -> Dataset:
        """Replaces each element by its rows."""
        spec = elements.unbatched(self.element_spec)
        return build("UnbatchDataset", spec, self._sliceable(), name=name)

    def rebatch(
        self, batch_size: Any, drop_remainder: Any = False, name: str | None = None
    ) -> Dataset:
        """Makes batches of another size from the same rows. Several sizes are used in turn."""
        size, drops, known = _sizes(batch_size, drop_remainder)
        if (size.ndim or 0) > 1:
            raise ValueError(f"`batch_size` must be a scalar or a vector, not {size.shape}.")
        spec = elements.batched(elements.unbatched(self.element_spec), known)
        return build("RebatchDatasetV2", spec, self._sliceable(), size, drops)

    def window(
        self,
        size: Any,
        shift: Any = None,
        stride: Any = 1,
        drop_remainder: Any = False,
        name: str | None = None,
    ) -> Dataset:
        """Makes windows of `size` elements, `stride` apart, that start every `shift` elements.

        A window is nested as an element is, with a small dataset for each component.
        """
        spec = elements.map_leaves(tf.data.DatasetSpec, self.element_spec)
        sizes = int64(size), int64(shift, size), int64(stride)
        return build("WindowDataset", spec, self, *sizes, drop_remainder, name=name)

    def group_by_window(
        self,
        key_func: Any,
        reduce_func: Any,
        window_size: Any = None,
        window_size_func: Any = None,
        name: str | None = None,
    ) -> Dataset:
        """Collects elements by their int64 key, and yields from `reduce_func(key, window)`.

        A window closes at `window_size` or `window_size_func(key)` elements, or at the end.
        """
        if (window_size is None) == (window_size_func is None):
            raise ValueError("Give either `window_size` or `window_size_func`.")
        key_of = tracing.converted(key_func)
        size_of = tracing.converted(window_size_func or (lambda _: window_size))
        key = Traced(lambda *element: int64(key_of(*element)), self.element_spec)
        size = Traced(lambda found: int64(size_of(found)), INDEX)
        reduce = Traced(reduce_func, (INDEX, tf.data.DatasetSpec(self.element_spec)))
        return build(
            "GroupByWindowDataset",
            inner_spec(reduce, "reduce_func"),
            self,
            *(traced.captures for traced in (key, reduce, size)),
            key_func=key.require(INDEX, "key_func").function,
            reduce_func=reduce.function,
            window_size_func=size.require(INDEX, "window_size_func").function,
            name=name,
        )

    def bucket_by_sequence_length(
        self,
        element_length_func: Any,
        bucket_boundaries: Sequence[int],
        bucket_batch_sizes: Sequence[int],
        padded_shapes: Any = None,
        padding_values: Any = None,
        pad_to_bucket_boundary: bool = False,
        no_padding: bool = False,
        drop_remainder: Any = False,
        name: str | None = None,
    ) -> Dataset:
        """Batches together elements of similar length, so that little padding is needed.

        Bucket i takes the lengths from boundary i - 1 up to boundary i, which is excluded.
        """
        if len(bucket_batch_sizes) != len(bucket_boundaries) + 1:
            raise ValueError(
                f"{len(bucket_boundaries)} boundaries need {len(bucket_boundaries) + 1} batch "
                f"sizes, but there are {len(bucket_batch_sizes)}."
            )
        length_of = tracing.converted(element_length_func)
        boundaries, sizes = int64(np.array(bucket_boundaries, np.int64)), int64(bucket_batch_sizes)

        def bucket_of(*element: Any) -> Tensor:
            passed = tf.cast(length_of(*element), dtypes.int64) >= boundaries
            return tf.reduce_sum(tf.cast(passed, dtypes.int64))

        def batch(bucket: Tensor, window: Dataset) -> Dataset:
            if no_padding:
                return window.batch(sizes[bucket], drop_remainder)
            shapes = padded_shapes
            if pad_to_bucket_boundary:
                message = "With pad_to_bucket_boundary, lengths must be below the last boundary."
                raw.Assert(bucket < len(bucket_boundaries), [message])
                shapes = padding.filled_shapes(self.element_spec, shapes, boundaries[bucket] - 1)
            return window.padded_batch(sizes[bucket], shapes, padding_values, drop_remainder)

        return self.group_by_window(bucket_of, batch, None, lambda bucket: sizes[bucket], name)
