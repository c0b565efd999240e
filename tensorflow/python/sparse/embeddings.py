"""Pooling the embeddings of a varying number of ids per row."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.cast_ops import cast
from tensorflow.python.ops.embedding_ops import embedding_lookup
from tensorflow.python.ops.precision import widen_half
from tensorflow.python.sparse import layout, segments
from tensorflow.python.sparse.sparse_tensor import SparseTensor, as_sparse

_POOLS = {
    "sum": segments.segment_sum,
    "mean": segments.segment_mean,
    "sqrtn": segments.segment_sqrt_n,
}


def _sparse_or_ragged(value: Any) -> SparseTensor:
    return value.to_sparse() if hasattr(value, "to_sparse") else as_sparse(value)


def _along_rows(vector: Tensor, like: Tensor) -> Tensor:
    """Reshapes a vector so that it broadcasts along the first axis of `like`."""
    return raw.Reshape(vector, raw.ConcatV2([[-1], raw.OnesLike(raw.Shape(like)[1:])], 0))


def _weighted_pool(rows: Tensor, weights: Tensor, segment_ids: Tensor, combiner: str) -> Tensor:
    wide = widen_half(rows)
    weights = _along_rows(cast(weights, wide.dtype), wide)
    pooled = raw.SegmentSum(wide * weights, segment_ids)
    if combiner == "mean":
        pooled = raw.DivNoNan(pooled, raw.SegmentSum(weights, segment_ids))
    elif combiner == "sqrtn":
        pooled = raw.DivNoNan(pooled, raw.Sqrt(raw.SegmentSum(weights * weights, segment_ids)))
    return cast(pooled, rows.dtype)


def embedding_lookup_sparse(
    params: Any,
    sp_ids: Any,
    sp_weights: Any,
    combiner: str | None = None,
    max_norm: TensorLike | None = None,
    name: str | None = None,
    allow_fast_lookup: bool = False,
) -> Tensor:
    """Pools the table's rows at the ids in each row of a sparse or ragged matrix.

    `combiner` is "mean" (the default), "sum", or "sqrtn", which divides the weighted sum by the
    norm of the weights. `allow_fast_lookup` reads a single table without gathering from it first.
    """
    combiner = combiner or "mean"
    if combiner not in _POOLS:
        raise ValueError(f"`combiner` must be 'mean', 'sqrtn' or 'sum', but is {combiner!r}.")
    ids = _sparse_or_ragged(sp_ids)
    shards = params if isinstance(params, (list, tuple)) else [params]
    is_direct = allow_fast_lookup and len(shards) == 1 and max_norm is None
    if is_direct:
        table, picks = convert_to_tensor(shards[0]), ids.values
    else:
        distinct, picks = raw.Unique(ids.values)
        table = embedding_lookup(shards, distinct, max_norm)
    segment_ids = ids.indices[:, 0]
    if sp_weights is None:
        return _POOLS[combiner](table, picks, segment_ids, name=name, sparse_gradient=is_direct)
    weights = _sparse_or_ragged(sp_weights)
    ids.indices.shape.assert_is_compatible_with(weights.indices.shape)
    pooled = _weighted_pool(raw.GatherV2(table, picks, 0), weights.values, segment_ids, combiner)
    return raw.Identity(pooled, name=name)


def safe_embedding_lookup_sparse(
    embedding_weights: Any,
    sparse_ids: Any,
    sparse_weights: Any = None,
    combiner: str | None = "mean",
    default_id: int | None = None,
    max_norm: TensorLike | None = None,
    name: str | None = None,
    allow_fast_lookup: bool = False,
) -> Tensor:
    """Pools embeddings along the last axis of the ids, leaving out those that are negative.

    Unless `combiner` is "sum", ids whose weight is not positive are left out too. A row without
    ids gives the embedding of `default_id`, or zeros.
    """
    original = _sparse_or_ragged(sparse_ids)
    leading, width = original.dense_shape[:-1], original.dense_shape[-1]
    ids = original
    if original.shape.rank != 2:
        ids = layout.reshape(original, [raw.Prod(leading, 0), width])
    is_valid, weights = ids.values >= 0, None
    if sparse_weights is not None:
        weights = ids.with_values(_sparse_or_ragged(sparse_weights).values)
        if combiner != "sum":
            is_valid &= weights.values > 0
        weights, _ = layout.fill_empty_rows(layout.retain(weights, is_valid), 1)
    ids, was_empty = layout.fill_empty_rows(layout.retain(ids, is_valid), default_id or 0)
    pooled = embedding_lookup_sparse(
        embedding_weights, ids, weights, combiner, max_norm, None, allow_fast_lookup
    )
    if default_id is None:
        pooled = raw.SelectV2(_along_rows(was_empty, pooled), raw.ZerosLike(pooled), pooled)
    shape = raw.ConcatV2([leading, raw.Shape(pooled, dtypes.int64)[1:]], 0)
    result = raw.Reshape(pooled, shape, name=name)
    result.set_shape(original.shape[:-1].concatenate(pooled.shape[1:]))
    return result
