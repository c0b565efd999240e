"""What all lookup tables have in common."""

from __future__ import annotations

import os
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.context import executing_eagerly
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.trace_state import evaluate_now, inside_function
from tensorflow.python.trackable.resource import TrackableResource


def lasting_tensor(value: Any, dtype: Any) -> Tensor:
    """Converts `value` to a tensor that outlives any function that is being traced."""
    tensor = convert_to_tensor(value, dtype)
    return evaluate_now(tensor) if inside_function() else tensor


class LookupInterface(TrackableResource):
    """A table from keys of one dtype to values of another."""

    def __init__(
        self, key_dtype: Any, value_dtype: Any, name: str | None = None, anonymous: bool = False
    ) -> None:
        super().__init__()
        self._key_dtype = dtypes.as_dtype(key_dtype)
        self._value_dtype = dtypes.as_dtype(value_dtype)
        self._name = name
        self._is_anonymous = anonymous
        self._shared_name = f"table_{os.urandom(16).hex()}"

    def _new_handle(self, kind: str, *inputs: Any, **attributes: Any) -> Tensor:
        """Makes a table through the ops of that kind.

        A graph names its table, so that every run finds the same one. In eager mode the handle
        alone keeps it, so that it goes when this object does.
        """
        attributes |= {"key_dtype": self._key_dtype, "value_dtype": self._value_dtype}
        if self._is_anonymous or executing_eagerly():
            return getattr(raw, f"Anonymous{kind}")(*inputs, **attributes)
        return getattr(raw, f"{kind}V2")(*inputs, shared_name=self._shared_name, **attributes)

    def _as_keys(self, keys: Any) -> Tensor:
        if isinstance(keys, Tensor) and keys.dtype != self._key_dtype:
            raise TypeError(f"The keys must have dtype {self._key_dtype}, but have {keys.dtype}.")
        return convert_to_tensor(keys, self._key_dtype, name="keys")

    @property
    def key_dtype(self) -> dtypes.DType:
        """The dtype of the keys."""
        return self._key_dtype

    @property
    def value_dtype(self) -> dtypes.DType:
        """The dtype of the values."""
        return self._value_dtype

    @property
    def name(self) -> str | None:
        """The name that the table was given."""
        return self._name

    def size(self, name: str | None = None) -> Tensor:
        """Returns the number of entries, as an int64 scalar."""
        return raw.LookupTableSizeV2(self.resource_handle, name=name)

    def lookup(self, keys: Any, name: str | None = None) -> Any:
        """Returns the value of each key."""
        raise NotImplementedError(f"{type(self).__name__} must define lookup.")

    def __getitem__(self, keys: Any) -> Any:
        return self.lookup(keys)


class StoredTable(LookupInterface):
    """A table that holds all of its entries."""

    def export(self, name: str | None = None) -> tuple[Tensor, Tensor]:
        """Returns all the keys and all their values, in no particular order."""
        kinds = self._key_dtype, self._value_dtype
        keys, values = raw.LookupTableExportV2(self.resource_handle, *kinds, name=name)
        return keys, values
