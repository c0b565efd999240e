"""Between protocol buffers of any type and tensors of their fields.

`descriptor_source` says where the type is described: "local://" for a type whose `_pb2` module has
been imported or that TensorFlow defines, "bytes://" followed by a serialized `FileDescriptorSet`,
or the path of a file that holds one. The op gets the descriptors, so a saved graph is complete.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.framework.text import as_bytes

_INLINE = b"bytes://"


def _local_source(message_type: str) -> bytes:
    from google.protobuf import descriptor_pb2, descriptor_pool

    try:
        described = descriptor_pool.Default().FindMessageTypeByName(message_type)
    except KeyError:
        return b"local://"  # The op knows TensorFlow's own types.
    files: dict[str, Any] = {}

    def add(file: Any) -> None:
        if file.name not in files:
            for dependency in file.dependencies:
                add(dependency)
            files[file.name] = descriptor_pb2.FileDescriptorProto.FromString(file.serialized_pb)

    add(described.file)
    extensions: Any = descriptor_pool.Default().FindAllExtensions(described)
    for extension in extensions:
        add(extension.file)
    return _INLINE + descriptor_pb2.FileDescriptorSet(file=files.values()).SerializeToString()


def _inline_source(source: Any, message_type: str) -> bytes:
    source = as_bytes(source)
    if source.startswith(_INLINE):
        return source
    if source in (b"", b"local://"):
        return _local_source(message_type)
    from tensorflow.python.files.open_file import GFile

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
