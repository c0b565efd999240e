"""Between protocol buffers of any type and tensors of their fields.

`descriptor_source` says where the type is described: "local://" for a type whose `_pb2` module has
been imported or that TensorFlow defines, "bytes://" followed by a serialized `FileDescriptorSet`,
or the path of a file that holds one. The op always gets the bytes, so a saved graph is complete.
"""

from __future__ import annotations

import functools
import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tensorflow.python.framework import errors, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.framework.text import as_bytes

_INLINE = b"bytes://"


def _import_own_schemas() -> None:
    for root in importlib.import_module("tensorflow.core").__path__:
        for path in Path(root).glob("*/*_pb2.py"):
            importlib.import_module(f"tensorflow.core.{path.parent.name}.{path.stem}")


@functools.cache
def _local_descriptors(message_type: str) -> bytes:
    from google.protobuf import descriptor_pb2, descriptor_pool

    if message_type.startswith("tensorflow."):
        _import_own_schemas()
    try:
        described = descriptor_pool.Default().FindMessageTypeByName(message_type)
    except KeyError:
        message = f"No descriptor found for message type {message_type}. Import its _pb2 module."
        raise errors.InvalidArgumentError(None, None, message) from None
    files: dict[str, Any] = {}

    def add(file: Any) -> None:
        if file.name not in files:
            for dependency in file.dependencies:
                add(dependency)
            files[file.name] = descriptor_pb2.FileDescriptorProto.FromString(file.serialized_pb)

    add(described.file)
    for extension in descriptor_pool.Default().FindAllExtensions(described):
        add(extension.file)
    return descriptor_pb2.FileDescriptorSet(file=files.values()).SerializeToString()


def _inline_source(source: Any, message_type: str) -> bytes:
    source = as_bytes(source)
    if source.startswith(_INLINE):
        return source
    if source in (b"", b"local://"):
        return _INLINE + _local_descriptors(message_type)
    from tensorflow.io.gfile import GFile

    with GFile(source, "rb") as file:
        return _INLINE + file.read()


def decode_proto(
    bytes: TensorLike,
    message_type: str,
    field_names: Sequence[str],
    output_types: Sequence[Any],
    descriptor_source: str = "local://",
    message_format: str = "binary",
    sanitize: bool = False,
    name: str | None = None,
) -> Any:
    """Returns `(sizes, values)`: how many values each message has in each field, and those values.

    Each field's tensor has a new last axis, padded with defaults. Nested messages stay serialized.
    """
    source = _inline_source(descriptor_source, message_type)
    options = list(field_names), list(output_types), source, message_format, sanitize
    return raw.DecodeProtoV2(bytes, message_type, *options, name=name)


def encode_proto(
    sizes: TensorLike,
    values: Sequence[TensorLike],
    field_names: Sequence[str],
    message_type: str,
    descriptor_source: str = "local://",
    name: str | None = None,
) -> Tensor:
    """Undoes `decode_proto`: serializes the first `sizes` values of each field."""
    source = _inline_source(descriptor_source, message_type)
    tensors = [convert_to_tensor(value) for value in values]
    return raw.EncodeProto(sizes, tensors, list(field_names), message_type, source, name=name)
