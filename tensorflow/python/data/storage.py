"""The methods of `Dataset` that write it to a folder, and read it from there."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import tensorflow as tf
from tensorflow.python.data.base import DatasetBase, as_paths, build, int64
from tensorflow.python.data.tracing import INDEX, Traced
from tensorflow.python.framework import errors, raw
from tensorflow.python.framework.tensor import Tensor

if TYPE_CHECKING:
    from tensorflow.python.data.dataset import Dataset

_SPEC_FILE = "/dataset_spec.pb"
_METADATA_FILE = "/snapshot.metadata"
# Reading this many shards in turn restores the order of elements that were dealt out in turn.
_SHARDS_AT_ONCE = 64


def _sharding(shard_func: Any, spec: Any) -> Traced:
    return Traced(shard_func or (lambda *_: int64(0)), spec).require(INDEX, "shard_func")


def _reading(reader_func: Any, spec: Any) -> Traced:
    read = reader_func or (lambda shards: shards.interleave(lambda x: x, _SHARDS_AT_ONCE))
    return Traced(read, tf.data.DatasetSpec(tf.data.DatasetSpec(spec)))


def _saved_spec(folder: Tensor) -> Any:
    from google.protobuf.message import DecodeError

    from tensorflow.core.protobuf.struct_pb2 import StructuredValue
    from tensorflow.python.serialization import structures

    if not tf.executing_eagerly():
        raise ValueError("Inside a tf.function, `load` needs `element_spec`.")
    try:
        message = StructuredValue.FromString(raw.ReadFile(folder + _SPEC_FILE).numpy())
    except DecodeError as error:
        raise errors.DataLossError(None, None, f"{_SPEC_FILE[1:]} is malformed.") from error
    return structures.decode(message)


class Storage(DatasetBase):
    """Keeping a dataset's elements in files."""

    def save(
        self,
        path: Any,
        compression: str | None = None,
        shard_func: Any = None,
        checkpoint_args: Any = None,
    ) -> None:
        """Writes the elements to the folder `path`, for `load`. `compression` may be "GZIP".

        `shard_func` gives each element the int64 number of its file.
        """
        from tensorflow.python.serialization import structures

        if checkpoint_args is not None:
            raise NotImplementedError("`checkpoint_args` is not supported.")
        folder, spec = as_paths(path), self.element_spec
        description = structures.encode(spec).SerializeToString()
        sharding = _sharding(shard_func, spec)
        raw.SaveDataset(
            self._variant_tensor,
            folder,
            sharding.captures,
            compression=compression,
            shard_func=sharding.function,
            use_shard_func=shard_func is not None,
        )
        raw.WriteFile(folder + _SPEC_FILE, description)

    @staticmethod
    def load(
        path: Any,
        element_spec: Any = None,
        compression: str | None = None,
        reader_func: Any = None,
        wait: bool = False,
    ) -> Dataset:
        """Reads what `save` wrote, with the same `compression`. It can `wait` for that to finish.

        `reader_func` makes one dataset of a dataset of shards. By default they take turns.
        """
        import time

        folder = as_paths(path)
        while wait and not all(
            tf.io.gfile.exists((folder + name).numpy()) for name in (_METADATA_FILE, _SPEC_FILE)
        ):
            time.sleep(0.2)
        spec = _saved_spec(folder) if element_spec is None else element_spec
        reading = _reading(reader_func, spec)
        attributes = {"compression": compression, "reader_func": reading.function}
        return build("LoadDataset", spec, folder, reading.captures, **attributes)

    def snapshot(
        self,
        path: Any,
        compression: str | None = "AUTO",
        reader_func: Any = None,
        shard_func: Any = None,
        name: str | None = None,
    ) -> Dataset:
        """Saves the first whole pass under `path`. Later passes of an equal pipeline read that."""
        reading = _reading(reader_func, self.element_spec)
        sharding = _sharding(shard_func, self.element_spec)
        inputs = as_paths(path), reading.captures, sharding.captures
        functions = {"reader_func": reading.function, "shard_func": sharding.function}
        return self._then(
            "SnapshotDatasetV2", *inputs, compression=compression, name=name, **functions
        )
