"""The hashes that identify a saved model and its parts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import Any

from tensorflow import version
from tensorflow.python.debugging.logs import get_logger
from tensorflow.python.framework import errors, raw
from tensorflow.python.graph.protos import all_nodes
from tensorflow.python.saved_model import constants, folder

_HASHES = (
    "saved_model_checksum",
    "graph_def_program_hash",
    "signature_def_hash",
    "saved_object_graph_hash",
    "checkpoint_hash",
)
_VERSION = 4


class Fingerprint:
    """Hashes of a model's file, graph, signatures, objects and checkpoint."""

    def __init__(
        self,
        saved_model_checksum: int | None = None,
        graph_def_program_hash: int | None = None,
        signature_def_hash: int | None = None,
        saved_object_graph_hash: int | None = None,
        checkpoint_hash: int | None = None,
        version: int | None = None,
    ) -> None:
        self.saved_model_checksum = saved_model_checksum
        self.graph_def_program_hash = graph_def_program_hash
        self.signature_def_hash = signature_def_hash
        self.saved_object_graph_hash = saved_object_graph_hash
        self.checkpoint_hash = checkpoint_hash
        self.version = version

    @classmethod
    def from_proto(cls, proto: Any) -> Fingerprint:
        """Returns that of a `FingerprintDef`, or of its bytes."""
        from tensorflow.core.protobuf import fingerprint_pb2

        if isinstance(proto, bytes):
            proto = fingerprint_pb2.FingerprintDef.FromString(proto)
        try:
            return cls(*(getattr(proto, name) for name in (*_HASHES, "version")))
        except AttributeError:
            raise ValueError(f"{proto!r} is not a FingerprintDef.") from None

    def singleprint(self) -> str:
        """Returns one string for the program and its values, whatever its functions are named."""
        parts = [getattr(self, name) for name in _HASHES[1:]]
        if None in parts:
            raise ValueError(f"A singleprint needs all of {_HASHES[1:]}, but they are {parts}.")
        return "/".join(map(str, parts))

    def __eq__(self, other: object) -> bool:
        return all(getattr(self, name) == getattr(other, name, ()) for name in _HASHES)

    def __repr__(self) -> str:
        return f"Fingerprint({', '.join(str(getattr(self, name)) for name in _HASHES)})"

    def __str__(self) -> str:
        lines = (f"  {name.replace('_', ' ')}: {getattr(self, name)}" for name in _HASHES)
        return "\n".join(["SavedModel Fingerprint", *lines])


def read_fingerprint(export_dir: str) -> Fingerprint:
    """Returns the fingerprint that was saved with a model."""
    from tensorflow.core.protobuf import fingerprint_pb2

    path = folder.find_file(export_dir, [constants.FINGERPRINT_FILENAME])
    if path is None:
        raise FileNotFoundError(f"SavedModel Fingerprint Error: {export_dir} has no fingerprint.")
    return Fingerprint.from_proto(folder.read_message(path, fingerprint_pb2.FingerprintDef()))


def _hash(contents: bytes) -> int:
    return int.from_bytes(raw.Fingerprint([contents], "farmhash64").numpy().tobytes(), "little")


def warn_if_altered(export_dir: str, meta_graph: Any) -> None:
    """Logs a warning if a saved_model.pb that Rillflow wrote no longer has its checksum.

    It is no error, since tools edit that file on purpose and leave the fingerprint as it was.
    TensorFlow's checksums are not those of the file's bytes.
    """
    path = folder.find_file(export_dir, [constants.SAVED_MODEL_FILENAME_PB])
    info = meta_graph.meta_info_def
    writer = info.tensorflow_version, info.tensorflow_git_version
    if path is None or writer != (version.VERSION, version.GIT_VERSION):
        return
    try:
        expected = read_fingerprint(export_dir).saved_model_checksum
    except (FileNotFoundError, errors.DataLossError):
        return
    if _hash(folder.read_bytes(path)) != expected:
        get_logger().warning(
            "%s does not match the checksum in %s: it was edited or damaged after it was saved. "
            "If it was edited on purpose, delete the fingerprint.",
            *(path, constants.FINGERPRINT_FILENAME),
        )


def _hash_all(messages: Iterable[Any]) -> int:
    return _hash(b"".join(each.SerializeToString(deterministic=True) for each in messages))


def _without_numbers(node: Any) -> Any:
    """The numbers in the names of functions and resources differ from save to save."""
    copy = type(node)(name=node.name, op=node.op, input=node.input)
    for name, value in node.attr.items():
        is_numbered = value.HasField("func") or value.list.func or name == "shared_name"
        if not is_numbered and not name.startswith("_"):
            copy.attr[name].CopyFrom(value)
    return copy


def _object_outline(node: Any) -> Any:
    copy = type(node).FromString(node.SerializeToString())
    if copy.HasField("function"):
        copy.function.ClearField("concrete_functions")
    if copy.HasField("bare_concrete_function"):
        copy.bare_concrete_function.ClearField("concrete_function_name")
    if copy.HasField("captured_tensor"):
        name = copy.captured_tensor.concrete_function
        copy.captured_tensor.concrete_function = re.sub(r"_\d+$", "", name)
    return copy


def serialized_fingerprint(model: Any, serialized: bytes, export_dir: str) -> bytes:
    """Returns the contents of fingerprint.pb for a model whose checkpoint has been written."""
    from tensorflow.core.protobuf import fingerprint_pb2

    graph = model.meta_graphs[0]
    return fingerprint_pb2.FingerprintDef(
        saved_model_checksum=_hash(serialized),
        graph_def_program_hash=_hash_all(map(_without_numbers, all_nodes(graph.graph_def))),
        signature_def_hash=_hash_all(graph.signature_def[k] for k in sorted(graph.signature_def)),
        saved_object_graph_hash=_hash_all(map(_object_outline, graph.object_graph_def.nodes)),
        checkpoint_hash=_hash(folder.read_bytes(folder.variables_prefix(export_dir) + ".index")),
        version={"producer": _VERSION},
        uuid=str(int.from_bytes(os.urandom(16))),
    ).SerializeToString()
