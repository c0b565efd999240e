"""Looking up rows of embedding tables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.gather_ops import gather
from tensorflow.python.ops.precision import widen_half


def _gather_from_shards(shards: Sequence[Any], ids: Tensor) -> Tensor:
    flat = raw.Reshape(ids, [-1])
    heights = raw.Pack([raw.Shape(shard, flat.dtype)[0] for shard in shards])
    starts = raw.Cumsum(heights, 0, exclusive=True)
    # An id out of range goes to the first or the last shard, whose gather reports it.
    is_past = raw.GreaterEqual(flat[:, None], starts[1:])
    homes = raw.Sum(raw.Cast(is_past, DstT=dtypes.int32), 1)
    wanted = raw.DynamicPartition(flat - raw.GatherV2(starts, homes, 0), homes, len(shards))
    places = raw.DynamicPartition(raw.Range(0, raw.Size(flat), 1), homes, len(shards))
    rows = raw.DynamicStitch(places, [gather(*pair) for pair in zip(shards, wanted)])
    return raw.Reshape(rows, raw.ConcatV2([raw.Shape(ids), raw.Shape(rows)[1:]], 0))


def embedding_lookup(
    params: Any, ids: TensorLike, max_norm: TensorLike | None = None, name: str | None = None
) -> Tensor:
    """Returns the rows `ids` of a table, each scaled down to a length of at most `max_norm`.

    `params` may be a list of shards, which hold consecutive runs of the rows.
    """
    shards = params if isinstance(params, (list, tuple)) else [params]
    if params is None or not shards:
        raise ValueError("tf.nn.embedding_lookup needs a table, or at least one shard of one.")
    ids = convert_to_tensor(ids, dtype_hint=dtypes.int32)
    rows = (
        gather(shards[0], ids, name=name) if len(shards) == 1 else _gather_from_shards(shards, ids)
    )
    if max_norm is None:
        return rows
    limit = convert_to_tensor(max_norm, rows.dtype)
    values, limit = widen_half(rows), widen_half(limit)
    squares = raw.Sum(values * values, raw.Range(raw.Rank(ids), raw.Rank(rows), 1), keep_dims=True)
    scale = raw.DivNoNan(limit, raw.Sqrt(raw.Maximum(squares, limit * limit)))
    return raw.Cast(values * scale, DstT=rows.dtype, name=name)
