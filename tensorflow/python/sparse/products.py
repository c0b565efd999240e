"""The product of two sparse matrices, from ops that have gradients."""

from __future__ import annotations

from tensorflow.python.debugging.assertions import assert_equal
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.graph.dependencies import control_dependencies
from tensorflow.python.ops.bin_ops import searchsorted
from tensorflow.python.ops.repeat_ops import repeat
from tensorflow.python.sparse import layout
from tensorflow.python.sparse.sparse_tensor import SparseTensor


def _numbers(like: Tensor) -> Tensor:
    return raw.Range(0, raw.Size(like, dtypes.int64), 1)


def _flat_positions(indices: Tensor, shape: Tensor) -> Tensor:
    return raw.Sum(indices * raw.Cumprod(shape, 0, exclusive=True, reverse=True), 1)


def sparse_sparse_matmul(a: SparseTensor, b: SparseTensor) -> SparseTensor:
    """Multiplies two sparse matrices, or two equally large batches of them."""
    b = layout.reorder(b)
    inner = b.dense_shape[:-1]
    message = "The batch sizes and the inner sizes of the matrices must be equal."
    shape_of_a = raw.ConcatV2([a.dense_shape[:-2], a.dense_shape[-1:]], 0)
    with control_dependencies([assert_equal(shape_of_a, inner, message=message)]):
        rows_of_b = _flat_positions(b.indices[:, :-1], inner)
    # Each entry of `a` meets the run of entries in one row of `b`.
    wanted = _flat_positions(raw.ConcatV2([a.indices[:, :-2], a.indices[:, -1:]], 1), inner)
    starts, ends = (
        searchsorted(rows_of_b, wanted, side, dtypes.int64) for side in ("left", "right")
    )
    left = repeat(_numbers(wanted), ends - starts)
    offsets = starts - raw.Cumsum(ends - starts, 0, exclusive=True)
    right = _numbers(left) + raw.GatherV2(offsets, left, 0)
    places = raw.ConcatV2(
        [raw.GatherV2(a.indices[:, :-1], left, 0), raw.GatherV2(b.indices[:, -1:], right, 0)], 1
    )
    shape = raw.ConcatV2([a.dense_shape[:-1], b.dense_shape[-1:]], 0)
    terms = raw.GatherV2(a.values, left, 0) * raw.GatherV2(b.values, right, 0)
    distinct, homes = raw.Unique(_flat_positions(places, shape), dtypes.int64)
    count = raw.Size(distinct, dtypes.int64)
    indices = raw.UnsortedSegmentMax(places, homes, count)
    return layout.reorder(SparseTensor(indices, raw.UnsortedSegmentSum(terms, homes, count), shape))
