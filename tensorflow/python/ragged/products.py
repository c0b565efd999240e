"""Matrix products of ragged tensors. Each matrix must be rectangular, but a batch's may differ."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops import matmul_ops
from tensorflow.python.ragged import levels
from tensorflow.python.ragged.ragged_tensor import RaggedTensor
from tensorflow.python.ragged.sizes import check


def _padded(batch: Any, transposes: bool, dtype: Any) -> tuple[Tensor, Tensor, Tensor]:
    """A batch of matrices as a dense tensor, and each one's height and width in the product."""
    (matrices, rows), _ = levels.unpack(batch, 2, dtype)
    heights, lengths = matrices.row_lengths(), rows.row_lengths()
    if rows.is_uniform():
        widths = raw.Fill(raw.Shape(heights), rows.uniform_row_length())
    else:
        longest = raw.UnsortedSegmentMax(lengths, matrices.value_rowids(), matrices.nrows())
        widths = raw.Maximum(longest, 0)
        message = "The matrices in a product may not be ragged in their innermost dimension."
        check(raw.Equal(levels.spread(widths, [matrices]), lengths), message)
    dense = batch.to_tensor() if isinstance(batch, RaggedTensor) else batch
    return (dense, widths, heights) if transposes else (dense, heights, widths)


def _batch_product(a: Any, b: Any, options: dict[str, Any]) -> RaggedTensor:
    dtype = levels.splits_dtype(a, b)
    flips_a, flips_b = (options[f"transpose_{x}"] or options[f"adjoint_{x}"] for x in "ab")
    left, heights, inner = _padded(a, flips_a, dtype)
    right, other_inner, widths = _padded(b, flips_b, dtype)
    check(raw.Equal(raw.Size(inner), raw.Size(widths)), "The batch sizes must be the same.")
    # A matrix without rows does not show its width.
    fits = raw.Equal(inner, other_inner) | raw.Equal(heights * widths, 0)
    check(fits, "The inner sizes of the matrices in a product must be the same.")
    rows = RaggedTensor.from_tensor(
        matmul_ops.matmul(left, right, **options), heights, row_splits_dtype=dtype
    )
    if levels.depth_of(b) < 2 and not flips_b:
        return rows
    lengths = levels.spread(widths, [rows._row_partition])
    return rows.with_values(RaggedTensor.from_tensor(rows.values, lengths, row_splits_dtype=dtype))


def _product(a: Any, b: Any, options: dict[str, Any]) -> Any:
    if not isinstance(a, RaggedTensor) and not isinstance(b, RaggedTensor):
        return matmul_ops.matmul(a, b, **options)
    rank, other_rank = levels.rank_of(a), levels.rank_of(b)
    keeps_rows = not options["transpose_a"] and not options["adjoint_a"]
    if other_rank == 2 and isinstance(b, Tensor) and keeps_rows and a.flat_values.ndim > 1:
        return a.with_flat_values(matmul_ops.matmul(a.flat_values, b, **options))
    if rank != other_rank or rank < 2:
        raise ValueError(f"`a` and `b` must have one rank, 2 or more, not {a.shape} and {b.shape}.")
    if rank == 2:
        a, b = (_padded(levels.as_one_row(x), False, dtypes.int64)[0][0] for x in (a, b))
        return matmul_ops.matmul(a, b, **options)
    if rank == 3:
        return _batch_product(a, b, options)
    outer, a, b = levels.unpack_alike(a, b, 1, "The batch shapes of `a` and `b` must be the same.")
    return levels.pack(outer, _product(a, b, options))


def matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """Multiplies matrices or batches of them. The batch axes do not broadcast."""
    names = ("a_is_sparse", "b_is_sparse", "output_type", "grad_a", "grad_b", "name")
    options = dict(zip(names, args), **kwargs, transpose_a=transpose_a, transpose_b=transpose_b)
    options.update(adjoint_a=adjoint_a, adjoint_b=adjoint_b)
    hint = (a if isinstance(a, RaggedTensor) else b).dtype
    return _product(levels.convert(a, None, hint), levels.convert(b, None, hint), options)
