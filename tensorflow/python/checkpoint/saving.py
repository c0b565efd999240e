"""Writing an object graph to a checkpoint, eagerly or as ops of the function being traced."""

from __future__ import annotations

from typing import Any

from tensorflow.python.checkpoint.object_graph import OBJECT_GRAPH_KEY, ObjectGraph
from tensorflow.python.checkpoint.sharding import Shard, ShardableTensor, ShardingCallback
from tensorflow.python.files import gfile
from tensorflow.python.files.paths import to_operand, to_text
from tensorflow.python.framework import raw
from tensorflow.python.framework.context import executing_eagerly
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.device_spec import DeviceSpec
from tensorflow.python.framework.tensor import Tensor


def _write_shard(prefix: Any, shard: Shard) -> None:
    rows = [(key, spec, tensor) for key, parts in shard.items() for spec, tensor in parts.items()]
    keys, specs, tensors = map(list, zip(*rows))
    raw.SaveV2(prefix, keys, specs, tensors)


def _shardable(key: str, tensor: Tensor, owner: Any) -> ShardableTensor:
    device = DeviceSpec.from_string(tensor.device)
    return ShardableTensor(tensor, tensor.dtype, device, key, tensor.shape, "", key, owner)


def _require_complete(shards: list[Shard], whole: Shard, callback: ShardingCallback) -> None:
    """A policy must not lose or change anything, or the checkpoint could not be restored."""
    parts: dict[str, list[Tensor]] = {key: [] for key in whole}
    for shard in shards:
        for key, slices in shard.items():
            parts.setdefault(key, []).extend(slices.values())
    for key, found in parts.items():
        tensor = whole.get(key, {}).get("")
        if (
            tensor is None
            or {part.dtype for part in found} != {tensor.dtype}
            or sum(part.shape.num_elements() or 0 for part in found)
            != (tensor.shape.num_elements() or 0)
        ):
            raise RuntimeError(
                f"The sharding callback ({callback.description}) added, dropped or changed {key!r}."
            )


def _write_shards(prefix: Any, shards: list[Shard]) -> None:
    # Beside the checkpoint, so that merging only renames the files. The folder is removed whole, so
    # it has a name that no user's would have.
    directory = raw.Add(prefix, ".unmerged_shards/")
    base = raw.Add(directory, "part")
    parts = [raw.ShardedFilename(base, number, len(shards)) for number in range(len(shards))]
    try:
        for part, shard in zip(parts, shards):
            _write_shard(part, shard)
        raw.MergeV2Checkpoints(parts, prefix)
    finally:
        if executing_eagerly() and gfile.exists(to_text(directory)):
            gfile.rmtree(to_text(directory))


def write(prefix: Any, graph: ObjectGraph, sharding: ShardingCallback | None = None) -> None:
    """Saves the graph and its tensors. `prefix` is a path or a string tensor."""
    entries = [(key, convert_to_tensor(value), n) for key, n, _, value in graph.entries()]
    entries.append((OBJECT_GRAPH_KEY, convert_to_tensor(graph.proto().SerializeToString()), 0))
    whole: Shard = {key: {"": tensor} for key, tensor, _ in entries}
    shards = [whole]
    if sharding is not None:
        offered = [_shardable(key, tensor, graph.nodes[n]) for key, tensor, n in entries]
        shards = [shard for shard in sharding(offered) if shard]
        _require_complete(shards, whole, sharding)
    if len(shards) == 1:
        _write_shard(to_operand(prefix), shards[0])
    else:
        _write_shards(to_operand(prefix), shards)
