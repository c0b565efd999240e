"""Look-up tables that are filled from datasets."""

from __future__ import annotations

from typing import Any

import tensorflow as tf
from tensorflow.python.data import elements
from tensorflow.python.data.dataset import Dataset
from tensorflow.python.data.experimental.stages import assert_cardinality
from tensorflow.python.framework import dtypes
from tensorflow.python.lookup.initializers import KeyValueTensorInitializer

_FAST_HASH = ("fasthash", None)


class DatasetInitializer(KeyValueTensorInitializer):
    """Fills a table from a dataset of (key, value) pairs of scalars, which it reads at once."""

    def __init__(self, dataset: Dataset) -> None:
        spec = dataset.element_spec
        if not (isinstance(spec, tuple) and len(spec) == 2 and elements.is_dense(spec)) or any(
            part.shape.rank not in (0, None) for part in spec
        ):
            raise ValueError(f"The elements must be pairs of scalars, but are {spec}.")
        nothing = tuple(tf.zeros([0], part.dtype) for part in spec)
        super().__init__(*dataset.batch(dtypes.int64.max).reduce(nothing, lambda _, pair: pair))


def table_from_dataset(
    dataset: Any = None,
    num_oov_buckets: int = 0,
    vocab_size: int | None = None,
    default_value: Any = None,
    hasher_spec: Any = _FAST_HASH,
    key_dtype: Any = dtypes.string,
    name: str | None = None,
) -> Any:
    """Returns a table of the dataset's (key, value) pairs, or of the first `vocab_size`.

    Other keys give `default_value` or, if there are `num_oov_buckets`, a bucket's number.
    """
    if num_oov_buckets < 0:
        raise ValueError(f"`num_oov_buckets` must not be negative, but is {num_oov_buckets}.")
    if not dtypes.as_dtype(key_dtype).is_integer and key_dtype != dtypes.string:
        raise TypeError(f"The keys must be integers or strings, but `key_dtype` is {key_dtype}.")
    if tuple(hasher_spec) != _FAST_HASH:
        raise NotImplementedError("Only the default `hasher_spec` is supported.")
    if vocab_size is not None:
        if not tf.is_tensor(vocab_size) and vocab_size < 1:
            raise ValueError(f"`vocab_size` must be above 0, but is {vocab_size}.")
        dataset = dataset.take(vocab_size).apply(assert_cardinality(vocab_size))
    initializer = DatasetInitializer(dataset)
    if num_oov_buckets:
        return tf.lookup.StaticVocabularyTable(initializer, num_oov_buckets, key_dtype, name)
    if default_value is None:
        is_text = initializer.value_dtype == dtypes.string
        default_value = "" if is_text else tf.constant(-1, initializer.value_dtype)
    return tf.lookup.StaticHashTable(initializer, default_value, name)


def index_table_from_dataset(
    dataset: Any = None,
    num_oov_buckets: int = 0,
    vocab_size: int | None = None,
    default_value: Any = -1,
    hasher_spec: Any = _FAST_HASH,
    key_dtype: Any = dtypes.string,
    name: str | None = None,
) -> Any:
    """Returns a table from each key of the dataset to its position. See `table_from_dataset`."""
    pairs = dataset.enumerate().map(lambda index, key: (key, index))
    return table_from_dataset(
        pairs, num_oov_buckets, vocab_size, default_value, hasher_spec, key_dtype, name
    )
