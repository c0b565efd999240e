"""The static methods of `Dataset`, which start pipelines or join them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import tensorflow as tf
from tensorflow.python.data import elements
from tensorflow.python.data.base import DatasetBase, as_paths, build, int64
from tensorflow.python.data.generators import generated
from tensorflow.python.data.tracing import INDEX
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.random.seeds import seed_attributes

if TYPE_CHECKING:
    from tensorflow.python.data.dataset import Dataset

_LARGEST_SEED = 2**31 - 1


def seed_inputs(seed: Any) -> tuple[Tensor, Tensor, Any]:
    """Returns the last three inputs of a random stage."""
    is_tensor = isinstance(seed, Tensor)
    pair = seed_attributes(1 if is_tensor else seed)
    first, second = int64(pair.get("seed"), 0), int64(pair.get("seed2"), 0)
    if is_tensor:
        second = raw.Cast(seed, DstT=dtypes.int64) % _LARGEST_SEED
        second = raw.SelectV2(raw.Equal(first + second, 0), int64(_LARGEST_SEED), second)
    return first, second, raw.DummySeedGenerator


def _checked(datasets: Sequence[Any]) -> list[Any]:
    for dataset in datasets:
        if not isinstance(dataset, DatasetBase):
            raise TypeError(f"Expected a tf.data.Dataset, but got {dataset!r:.200}.")
    return list(datasets)


class Sources(DatasetBase):
    """Ways to make a dataset."""

    @staticmethod
    def from_tensors(tensors: Any, name: str | None = None) -> Dataset:
        """Returns a dataset whose one element is `tensors`."""
        element = elements.normalize(tensors)
        spec = elements.spec_of(element)
        return build("TensorDataset", spec, elements.encode(spec, element), name=name)

    @staticmethod
    def from_tensor_slices(tensors: Any, name: str | None = None) -> Dataset:
        """Returns a dataset of the rows of `tensors`, which must all have equally many."""
        element = elements.normalize(tensors)
        spec = elements.spec_of(element)
        flat = elements.encode(spec, element, batched=True)
        if not flat:
            raise ValueError("`tensors` must hold at least one tensor.")
        counts = {tensor.shape[0] for tensor in flat} - {None}
        if len(counts) > 1:
            raise ValueError(
                f"Dimensions {' and '.join(map(str, sorted(counts)))} are not compatible: all the "
                "tensors must have the same size in their first dimension."
            )
        return build("TensorSliceDataset", elements.unbatched(spec), flat, name=name)

    @staticmethod
    def from_generator(
        generator: Any,
        output_types: Any = None,
        output_shapes: Any = None,
        args: Any = None,
        output_signature: Any = None,
        name: str | None = None,
    ) -> Dataset:
        """Returns a dataset of what `generator(*args)` yields, which is called anew for each pass.

        `output_signature` has the specs of an element. The `args` arrive as NumPy arrays.
        """
        return generated(generator, output_types, output_shapes, args, output_signature, name)

    @staticmethod
    def range(*args: Any, **kwargs: Any) -> Dataset:
        """Counts as Python's `range` does. The keywords are `output_type` and `name`."""
        if not 1 <= len(args) <= 3:
            raise ValueError(f"`range` takes from 1 to 3 arguments, but got {len(args)}.")
        spec = TensorSpec([], kwargs.pop("output_type", dtypes.int64))
        name = kwargs.pop("name", None)
        if kwargs:
            raise TypeError(f"`range` takes `output_type` and `name`, but got {list(kwargs)}.")
        bounds = (0, *args, 1) if len(args) == 1 else (*args, 1)[:3]
        return build("RangeDataset", spec, *map(int64, bounds), name=name)

    @staticmethod
    def counter(
        start: Any = 0, step: Any = 1, dtype: Any = dtypes.int64, name: str | None = None
    ) -> Dataset:
        """Counts from `start` without end."""
        first, stride = convert_to_tensor(start, dtype), convert_to_tensor(step, dtype)
        ticks = Sources.from_tensors(0).repeat()
        return ticks.scan(first, lambda state, _: (state + stride, state), name=name)

    @staticmethod
    def random(
        seed: Any = None, rerandomize_each_iteration: bool | None = None, name: str | None = None
    ) -> Dataset:
        """Returns an endless dataset of random 32-bit numbers, as int64."""
        seeds = seed_inputs(seed)
        if not rerandomize_each_iteration:
            return build("RandomDataset", INDEX, *seeds[:2], name=name)
        return build("RandomDatasetV2", INDEX, *seeds, name=name, rerandomize_each_iteration=True)

    @staticmethod
    def list_files(
        file_pattern: Any, shuffle: bool | None = None, seed: Any = None, name: str | None = None
    ) -> Dataset:
        """Returns the paths that match one or more patterns, shuffled unless `shuffle` is False."""
        patterns = as_paths(file_pattern)
        paths = raw.MatchingFiles(patterns)
        count = raw.Size(paths, out_type=dtypes.int64)
        raw.Assert(count > 0, ["No files matched pattern:", patterns], summarize=8)
        dataset = Sources.from_tensor_slices(paths, name)
        return dataset if shuffle is not None and not shuffle else dataset.shuffle(count, seed)

    @staticmethod
    def zip(*args: Any, datasets: Any = None, name: str | None = None) -> Dataset:
        """Takes one element from each of a nest of datasets, until the shortest ends."""
        if bool(args) == (datasets is not None):
            raise TypeError("`zip` takes either datasets as arguments, or `datasets`.")
        if args:
            datasets = args[0] if len(args) == 1 else args
        inputs = _checked(elements.leaves(datasets))
        spec = elements.map_leaves(lambda dataset: dataset.element_spec, datasets)
        return build("ZipDataset", spec, inputs, name=name)

    @staticmethod
    def choose_from_datasets(
        datasets: Sequence[Any], choice_dataset: Any, stop_on_empty_dataset: bool = True
    ) -> Dataset:
        """Takes each element from the dataset whose index is next in `choice_dataset`."""
        if not datasets:
            raise ValueError("`datasets` must not be empty.")
        _checked([choice_dataset, *datasets])
        if choice_dataset.element_spec != INDEX:
            raise TypeError(
                f"`choice_dataset` must hold int64 scalars, not {choice_dataset.element_spec}."
            )
        spec = elements.common_spec([dataset.element_spec for dataset in datasets])
        stops: dict[str, Any] = {"stop_on_empty_dataset": stop_on_empty_dataset}
        return build("DirectedInterleaveDataset", spec, choice_dataset, list(datasets), **stops)

    @staticmethod
    def sample_from_datasets(
        datasets: Sequence[Any],
        weights: Any = None,
        seed: Any = None,
        stop_on_empty_dataset: bool = False,
        rerandomize_each_iteration: bool | None = None,
    ) -> Dataset:
        """Takes each element from a random one of `datasets`.

        `weights` are their probabilities, equal by default, or a dataset of such vectors.
        """
        if not datasets:
            raise ValueError("`datasets` must not be empty.")
        if not isinstance(weights, DatasetBase):
            datasets, weights = _with_positive_weights(datasets, weights)
            if len(datasets) == 1:
                return datasets[0]
            weights = Sources.from_tensors(weights).repeat()
        seeds = Sources.random(seed, rerandomize_each_iteration).batch(2)
        choices = Sources.zip(weights, seeds).map(_draw_index)
        return Sources.choose_from_datasets(datasets, choices, stop_on_empty_dataset)


def _with_positive_weights(datasets: Sequence[Any], weights: Any) -> tuple[Sequence[Any], Tensor]:
    if weights is None:
        weights = [1.0] * len(datasets)
    tensor = convert_to_tensor(weights)
    if not tensor.shape.is_compatible_with([len(datasets)]):
        raise ValueError(
            f"There are {len(datasets)} datasets, but weights of shape {tensor.shape}."
        )
    if tensor.dtype not in (dtypes.float32, dtypes.float64):
        raise TypeError(f"`weights` must be float32 or float64, but are {tensor.dtype.name}.")
    known = tf.get_static_value(tensor)
    if known is None:
        return datasets, tensor
    # Waiting for the end of a dataset that is never chosen would take forever.
    kept = [i for i, weight in enumerate(known) if weight > 0] or [0]
    return [datasets[i] for i in kept], convert_to_tensor(known[kept])


def _draw_index(weights: Tensor, seed: Tensor) -> Tensor:
    logits = raw.ExpandDims(raw.Log(weights), 0)
    return raw.Reshape(tf.random.stateless_categorical(logits, 1, seed), [])
