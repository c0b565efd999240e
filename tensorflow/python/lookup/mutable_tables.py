"""Tables that can change, and whose entries are kept in checkpoints."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.framework.trace_state import init_scope
from tensorflow.python.lookup.table import StoredTable, lasting_tensor


class _ChangingTable(StoredTable):
    # Checkpoints call the two tensors "table-keys" and "table-values".
    _legacy_saveable_name = "table"

    def _start(self, default_value: Any, checkpoint: bool) -> None:
        self._default_value = lasting_tensor(default_value, self._value_dtype)
        self._value_shape = self._default_value.shape
        # As in TensorFlow, this concerns only TensorFlow 1's Saver, and not tf.train.Checkpoint.
        self._checkpoint = checkpoint
        with init_scope():
            self._resource_handle = self._create_resource()

    def _find(self, keys: TensorLike, default: TensorLike, name: str | None) -> Tensor:
        default = convert_to_tensor(default, self._value_dtype)
        return raw.LookupTableFindV2(self.resource_handle, self._as_keys(keys), default, name=name)

    def insert(self, keys: TensorLike, values: TensorLike, name: str | None = None) -> Any:
        """Sets the value of each key."""
        keys = convert_to_tensor(keys, self._key_dtype, name="keys")
        values = convert_to_tensor(values, self._value_dtype, name="values")
        return raw.LookupTableInsertV2(self.resource_handle, keys, values, name=name)

    def remove(self, keys: TensorLike, name: str | None = None) -> Any:
        """Removes those of the keys that are in the table."""
        return raw.LookupTableRemoveV2(self.resource_handle, self._as_keys(keys), name=name)

    def _serialize_to_tensors(self) -> dict[str, Any]:
        return dict(zip(("-keys", "-values"), self.export()))

    def _restore_from_tensors(self, restored_tensors: Mapping[str, Any]) -> Any:
        entries = restored_tensors["-keys"], restored_tensors["-values"]
        return raw.LookupTableImportV2(self.resource_handle, *entries)


class MutableHashTable(_ChangingTable):
    """Maps scalar keys to values that have the shape of `default_value`."""

    def __init__(
        self,
        key_dtype: Any,
        value_dtype: Any,
        default_value: Any,
        name: str | None = "MutableHashTable",
        checkpoint: bool = True,
        experimental_is_anonymous: bool = False,
    ) -> None:
        super().__init__(key_dtype, value_dtype, name, experimental_is_anonymous)
        self._start(default_value, checkpoint)

    def _create_resource(self) -> Tensor:
        if self._value_shape.rank == 0:
            return self._new_handle("MutableHashTable")
        return self._new_handle("MutableHashTableOfTensors", value_shape=self._value_shape)

    def lookup(  # type: ignore[override]
        self, keys: TensorLike, dynamic_default_values: Any = None, name: str | None = None
    ) -> Tensor:
        """Returns the value of each key.

        A missing key gives the table's default, or else `dynamic_default_values`, which is one
        value or one for each key.
        """
        given = dynamic_default_values
        return self._find(keys, self._default_value if given is None else given, name)


class DenseHashTable(_ChangingTable):
    """A table kept in two flat tensors, whose keys may be vectors.

    `empty_key` and `deleted_key` mark free buckets, so they cannot be used as keys. `export` gives
    every bucket. `initial_num_buckets` must be a power of two.
    """

    def __init__(
        self,
        key_dtype: Any,
        value_dtype: Any,
        default_value: Any,
        empty_key: Any,
        deleted_key: Any,
        initial_num_buckets: int | None = None,
        name: str | None = "MutableDenseHashTable",
        checkpoint: bool = True,
        experimental_is_anonymous: bool = False,
    ) -> None:
        super().__init__(key_dtype, value_dtype, name, experimental_is_anonymous)
        self._marks = [lasting_tensor(key, self._key_dtype) for key in (empty_key, deleted_key)]
        self._initial_num_buckets = initial_num_buckets
        self._start(default_value, checkpoint)

    def _create_resource(self) -> Tensor:
        return self._new_handle(
            "MutableDenseHashTable",
            *self._marks,
            value_shape=self._value_shape,
            initial_num_buckets=self._initial_num_buckets,
        )

    def lookup(self, keys: TensorLike, name: str | None = None) -> Tensor:
        """Returns the value of each key, or the default."""
        return self._find(keys, self._default_value, name)

    insert_or_assign = _ChangingTable.insert
    erase = _ChangingTable.remove
