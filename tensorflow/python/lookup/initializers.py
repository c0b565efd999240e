"""The sources of a static table's entries."""

from __future__ import annotations

import os
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.lookup.table import lasting_tensor
from tensorflow.python.trackable.asset import Asset
from tensorflow.python.trackable.base import Trackable


class TableInitializerBase(Trackable):
    """Fills a table once. Subclasses define `initialize`."""

    def __init__(self, key_dtype: Any, value_dtype: Any) -> None:
        self._key_dtype = dtypes.as_dtype(key_dtype)
        self._value_dtype = dtypes.as_dtype(value_dtype)

    @property
    def key_dtype(self) -> dtypes.DType:
        """The dtype of the keys."""
        return self._key_dtype

    @property
    def value_dtype(self) -> dtypes.DType:
        """The dtype of the values."""
        return self._value_dtype

    def initialize(self, table: Any) -> Any:
        """Fills `table`. In a graph, it returns the op that does."""
        raise NotImplementedError(f"{type(self).__name__} must define initialize.")

    def _handle_of(self, table: Any) -> Any:
        if (table.key_dtype, table.value_dtype) != (self.key_dtype, self.value_dtype):
            raise TypeError(
                f"The table maps {table.key_dtype.name} to {table.value_dtype.name}, but the "
                f"initializer maps {self.key_dtype.name} to {self.value_dtype.name}."
            )
        return table.resource_handle


class KeyValueTensorInitializer(TableInitializerBase):
    """Takes the entries from a vector of keys and a vector of values."""

    def __init__(
        self,
        keys: Any,
        values: Any,
        key_dtype: Any = None,
        value_dtype: Any = None,
        name: str | None = None,
    ) -> None:
        self._keys = lasting_tensor(keys, key_dtype)
        self._values = lasting_tensor(values, value_dtype)
        self._name = name
        super().__init__(self._keys.dtype, self._values.dtype)

    def initialize(self, table: Any) -> Any:
        """Fills `table`. In a graph, it returns the op that does."""
        handle = self._handle_of(table)
        return raw.LookupTableImportV2(handle, self._keys, self._values, name=self._name)


class TextFileIndex:
    """What a key or a value may be other than a column: the whole line, or its number from 0."""

    WHOLE_LINE = -2
    LINE_NUMBER = -1


def _check_source(role: str, index: int, dtype: dtypes.DType) -> None:
    if index < TextFileIndex.WHOLE_LINE:
        raise ValueError(f"`{role}_index` must be at least -2, but is {index}.")
    if index == TextFileIndex.LINE_NUMBER and dtype != dtypes.int64:
        raise ValueError(f"For line numbers `{role}_dtype` must be int64, but is {dtype.name}.")
    if index == TextFileIndex.WHOLE_LINE and not (dtype.is_integer or dtype == dtypes.string):
        raise ValueError(
            f"For whole lines `{role}_dtype` must be an integer or string, but is {dtype.name}."
        )


class TextFileInitializer(TableInitializerBase):
    """Takes one entry from each line of a file, which a saved model keeps as an asset.

    `key_index` and `value_index` are columns between `delimiter`s, or a `TextFileIndex`. Only the
    first `vocab_size` lines count, and `value_index_offset` is added to line numbers.
    """

    def __init__(
        self,
        filename: Any,
        key_dtype: Any,
        key_index: int,
        value_dtype: Any,
        value_index: int,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str | None = None,
        value_index_offset: int = 0,
    ) -> None:
        super().__init__(key_dtype, value_dtype)
        if isinstance(filename, (str, bytes, os.PathLike, type(None))) and not filename:
            raise ValueError("`filename` is required for tf.lookup.TextFileInitializer.")
        _check_source("key", key_index, self.key_dtype)
        _check_source("value", value_index, self.value_dtype)
        if vocab_size is not None and vocab_size <= 0:
            raise ValueError(f"`vocab_size` must be above 0, but is {vocab_size}.")
        self._filename = self._track_trackable(Asset(filename), "_filename")
        self._options = key_index, value_index, vocab_size, delimiter, value_index_offset
        self._name = name

    def initialize(self, table: Any) -> Any:
        """Fills `table`. In a graph, it returns the op that does."""
        return raw.InitializeTableFromTextFileV2(
            self._handle_of(table), self._filename.asset_path, *self._options, name=self._name
        )
