"""Pipelines that parse `tf.train.Example` records."""

from __future__ import annotations

from typing import Any

import tensorflow as tf
from tensorflow.python.data.base import AUTOTUNE
from tensorflow.python.data.dataset import Dataset
from tensorflow.python.data.experimental.older_forms import Transformation
from tensorflow.python.data.readers import TFRecordDataset


def parse_example_dataset(
    features: Any, num_parallel_calls: Any = 1, deterministic: bool | None = None
) -> Transformation:
    """Applies `tf.io.parse_example` to each vector of serialized examples."""
    if features is None:
        raise ValueError("`features` is required.")

    def apply(dataset: Dataset) -> Dataset:
        if not tf.TensorSpec([None], tf.string).is_compatible_with(dataset.element_spec):
            raise TypeError(f"The elements must be vectors of strings, not {dataset.element_spec}.")
        return dataset.map(
            lambda batch: tf.io.parse_example(batch, features), num_parallel_calls, deterministic
        )

    return apply


def in_epochs(dataset: Dataset, count: Any, shuffle: bool, buffer_size: Any, seed: Any) -> Dataset:
    """Repeats the dataset, shuffling each pass if asked to."""
    return (dataset.shuffle(buffer_size, seed) if shuffle else dataset).repeat(count)


def with_label(features: dict[str, Any], label: Any) -> tuple[dict[str, Any], Any]:
    """Takes the label out of the features, and returns both."""
    value = features.pop(label)
    return features, value


def make_batched_features_dataset(
    file_pattern: Any,
    batch_size: Any,
    features: Any,
    reader: Any = None,
    label_key: str | None = None,
    reader_args: Any = None,
    num_epochs: int | None = None,
    shuffle: bool = True,
    shuffle_buffer_size: int = 10000,
    shuffle_seed: Any = None,
    prefetch_buffer_size: Any = None,
    reader_num_threads: int | None = None,
    parser_num_threads: int | None = None,
    sloppy_ordering: bool = False,
    drop_final_batch: bool = False,
) -> Dataset:
    """Reads the matching files of examples into batches of parsed features.

    With `label_key`, an element is the other features and that one. Without `num_epochs` there is
    no end. `reader(path, *reader_args)` makes a file's dataset, by default of TFRecords.
    """
    if label_key and label_key not in features:
        raise ValueError(f"`label_key` is {label_key!r}, which is not among {list(features)}.")
    read, threads = reader or TFRecordDataset, reader_num_threads or 1
    dataset = Dataset.list_files(file_pattern, shuffle, shuffle_seed).interleave(
        lambda path: read(path, *(reader_args or ())), threads, 1, threads, not sloppy_ordering
    )
    if isinstance(dataset.element_spec, tuple):
        dataset = dataset.map(lambda _key, record: record)
    dataset = in_epochs(dataset, num_epochs, shuffle, shuffle_buffer_size, shuffle_seed)
    dataset = dataset.batch(batch_size, drop_final_batch or num_epochs is None)
    dataset = dataset.apply(parse_example_dataset(features, parser_num_threads or 2))
    if label_key:
        dataset = dataset.map(lambda parsed: with_label(parsed, label_key))
    return dataset.prefetch(AUTOTUNE if prefetch_buffer_size is None else prefetch_buffer_size)
