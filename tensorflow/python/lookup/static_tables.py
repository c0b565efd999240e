"""Tables that are filled once."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.context import executing_eagerly
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.trace_state import init_scope
from tensorflow.python.lookup.table import LookupInterface, StoredTable, lasting_tensor
from tensorflow.python.trackable.base import Trackable


def _has_values(keys: Any) -> bool:
    """Whether `keys` is ragged or sparse."""
    return isinstance(keys, CompositeTensor) and hasattr(keys, "with_values")


class StaticHashTable(StoredTable):
    """A table whose entries come from `initializer`. Other keys give the scalar `default_value`."""

    def __init__(
        self,
        initializer: Any,
        default_value: Any,
        name: str | None = None,
        experimental_is_anonymous: bool = False,
    ) -> None:
        kinds = initializer.key_dtype, initializer.value_dtype
        super().__init__(*kinds, name, experimental_is_anonymous)
        self._default_value = lasting_tensor(default_value, self._value_dtype)
        self._default_value.shape.assert_is_compatible_with([])
        self._initializer = initializer
        if isinstance(initializer, Trackable):
            self._track_trackable(initializer, "_initializer")
        with init_scope():
            self._resource_handle = self._create_resource()
            self._init_op = self._initialize()
            if not executing_eagerly():
                from tensorflow.python.graph.collections import GraphKeys
                from tensorflow.python.graph.default_graph import add_to_collection

                add_to_collection(GraphKeys.TABLE_INITIALIZERS, self._init_op)

    def _create_resource(self) -> Tensor:
        return self._new_handle("HashTable")

    def _initialize(self) -> Any:
        return self._initializer.initialize(self)

    @property
    def default_value(self) -> Tensor:
        """What a missing key gives."""
        return self._default_value

    def lookup(self, keys: Any, name: str | None = None) -> Any:
        """Returns the value of each key. The keys may be dense, sparse or ragged."""
        if _has_values(keys):
            return keys.with_values(self.lookup(keys.values, name))
        keys = self._as_keys(keys)
        values = raw.LookupTableFindV2(self.resource_handle, keys, self._default_value, name=name)
        values.set_shape(keys.shape)
        return values


class StaticVocabularyTable(LookupInterface):
    """Maps words to int64 ids, and other keys by hash to `num_oov_buckets` ids after those.

    Without an `initializer`, every key is hashed.
    """

    def __init__(
        self,
        initializer: Any,
        num_oov_buckets: int,
        lookup_key_dtype: Any = None,
        name: str | None = None,
        experimental_is_anonymous: bool = False,
    ) -> None:
        if num_oov_buckets <= 0:
            raise ValueError(f"`num_oov_buckets` must be above 0, but is {num_oov_buckets}.")
        key_dtype = dtypes.as_dtype(lookup_key_dtype or getattr(initializer, "key_dtype", "string"))
        if not key_dtype.is_integer and key_dtype != dtypes.string:
            raise TypeError(f"The keys must be integers or strings, but are {key_dtype.name}.")
        super().__init__(key_dtype, dtypes.int64, name, experimental_is_anonymous)
        self._num_oov_buckets = num_oov_buckets
        self._table = None
        if initializer is None:
            return
        needed = dtypes.int64 if key_dtype.is_integer else dtypes.string
        if (initializer.key_dtype, initializer.value_dtype) != (needed, dtypes.int64):
            raise TypeError(
                f"The initializer must map {needed.name} to int64, but maps "
                f"{initializer.key_dtype.name} to {initializer.value_dtype.name}."
            )
        if isinstance(initializer, Trackable):
            self._track_trackable(initializer, "_initializer")
        self._table = StaticHashTable(initializer, -1, name, experimental_is_anonymous)
        self._resource_handle = self._table.resource_handle

    def _create_resource(self) -> Tensor | None:
        return None if self._table is None else self._table._create_resource()

    def _initialize(self) -> Any:
        return None if self._table is None else self._table._initialize()

    def size(self, name: str | None = None) -> Tensor:
        """Returns the number of ids: the words and the buckets."""
        buckets = convert_to_tensor(self._num_oov_buckets, dtypes.int64)
        return buckets if self._table is None else self._table.size(name) + buckets

    def lookup(self, keys: Any, name: str | None = None) -> Any:
        """Returns the id of each key. The keys may be dense, sparse or ragged."""
        if _has_values(keys):
            return keys.with_values(self.lookup(keys.values, name))
        texts = keys = self._as_keys(keys)
        if keys.dtype.is_integer:
            keys = raw.Cast(keys, dtypes.int64)
            texts = raw.AsString(keys)
        buckets = raw.StringToHashBucketFast(texts, self._num_oov_buckets)
        if self._table is None:
            return buckets
        ids = self._table.lookup(keys)
        return raw.SelectV2(raw.NotEqual(ids, -1), ids, buckets + self._table.size(), name=name)
