"""Looking at a checkpoint's tensors by key."""

from __future__ import annotations

import itertools
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.checkpoint import state_file
from tensorflow.python.checkpoint.object_graph import OBJECT_GRAPH_KEY
from tensorflow.python.files import gfile
from tensorflow.python.files.paths import Path, to_bytes, to_text
from tensorflow.python.framework import dtypes, errors, raw
from tensorflow.python.framework.tensor import Tensor


class CheckpointReader:
    """The tensors of the checkpoint at a prefix."""

    def __init__(self, prefix: Path) -> None:
        self.prefix = to_bytes(prefix)
        with _core.TraceScope(None):
            names, types = raw._ListCheckpoint(self.prefix)
        numbers = iter(types.numpy().tolist())
        self.dtype_numbers: dict[str, int] = {}
        self.shapes: dict[str, list[int]] = {}
        for key in map(to_text, names.numpy()):
            self.dtype_numbers[key] = next(numbers)
            self.shapes[key] = list(itertools.islice(numbers, next(numbers)))

    def get_variable_to_shape_map(self) -> dict[str, list[int]]:
        """Returns each tensor's shape, by key."""
        return {key: list(shape) for key, shape in self.shapes.items()}

    def get_variable_to_dtype_map(self) -> dict[str, dtypes.DType]:
        """Returns each tensor's dtype, by key."""
        return {key: dtypes.as_dtype(number) for key, number in self.dtype_numbers.items()}

    def has_tensor(self, tensor_str: str | bytes) -> bool:
        """Whether there is a tensor with this key."""
        return to_text(tensor_str) in self.shapes

    def get_tensor(self, tensor_str: str | bytes) -> Any:
        """Returns the tensor with this key, as NumPy has it."""
        with _core.TraceScope(None):
            return self.read([to_text(tensor_str)])[0].numpy()

    def debug_string(self) -> bytes:
        """Returns a line for each tensor, with its dtype and shape."""
        from tensorflow.core.framework.types_pb2 import DataType

        lines = (
            f"{key} ({DataType.Name(self.dtype_numbers[key])}) [{','.join(map(str, shape))}]\n"
            for key, shape in self.shapes.items()
        )
        return to_bytes("".join(lines))

    def read(self, keys: list[str]) -> list[Tensor]:
        """Returns several tensors, each of which has passed its checksum."""
        if not keys:
            return []
        # For a missing key any dtype will do: the op reports it.
        types = [dtypes.as_dtype(self.dtype_numbers.get(key, 1)) for key in keys]
        return raw.RestoreV2(self.prefix, list(map(to_bytes, keys)), [""] * len(keys), types)

    def object_graph(self) -> Any:
        """Returns the nodes of the `TrackableObjectGraph`, or None for a checkpoint of names."""
        from google.protobuf.message import DecodeError

        from tensorflow.core.protobuf.trackable_object_graph_pb2 import TrackableObjectGraph

        if not self.has_tensor(OBJECT_GRAPH_KEY):
            return None
        try:
            nodes = TrackableObjectGraph.FromString(self.get_tensor(OBJECT_GRAPH_KEY)).nodes
        except (DecodeError, TypeError):
            nodes = []
        numbers = [0, *(child.node_id for node in nodes for child in node.children)]
        for slot in (slot for node in nodes for slot in node.slot_variables):
            numbers += slot.original_variable_node_id, slot.slot_variable_node_id
        if min(numbers) < 0 or max(numbers) >= len(nodes):
            message = f"The object graph of the checkpoint {to_text(self.prefix)} is malformed."
            raise errors.DataLossError(None, None, message)
        return nodes


def load_checkpoint(ckpt_dir_or_file: Path) -> CheckpointReader:
    """Returns a reader of the checkpoint at a prefix, or of the latest one in a directory."""
    prefix: Any = ckpt_dir_or_file
    if gfile.isdir(prefix) and (prefix := state_file.latest_checkpoint(prefix)) is None:
        raise ValueError(f"No checkpoint is listed in the directory {to_text(ckpt_dir_or_file)}.")
    return CheckpointReader(prefix)


def load_variable(ckpt_dir_or_file: Path, name: str) -> Any:
    """Returns one tensor of a checkpoint, as NumPy has it."""
    return load_checkpoint(ckpt_dir_or_file).get_tensor(name.removesuffix(":0"))


def list_variables(ckpt_dir_or_file: Path) -> list[tuple[str, list[int]]]:
    """Returns the key and the shape of each tensor in a checkpoint, sorted."""
    return sorted(load_checkpoint(ckpt_dir_or_file).shapes.items())
