"""Reductions, segment reductions and scans of ragged tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.control_flow.loops import while_loop
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops import bin_ops, statistics_ops
from tensorflow.python.ops.precision import to_dtype, widen_half
from tensorflow.python.ragged import levels
from tensorflow.python.ragged.ragged_tensor import RaggedTensor
from tensorflow.python.ragged.reshaping import expand_dims
from tensorflow.python.ragged.sizes import count_to

Function = Callable[..., Any]


def aggregate_segments(data: Any, segment_ids: Any, num_segments: Any, reduce: Function) -> Any:
    """Applies a dense segment reduction. A row of the result is as long as its longest source."""
    data, ids = levels.convert(data), levels.convert(segment_ids)
    depth = levels.depth_of(ids) if isinstance(data, Tensor) else levels.rank_of(ids) - 1
    if depth > 0:
        message = "segment_ids.shape must be a prefix of data.shape."
        _, data, ids = levels.unpack_alike(data, ids, depth, message)
    if not isinstance(data, RaggedTensor):
        return reduce(data, ids, num_segments)
    longest = raw.UnsortedSegmentMax(data.row_lengths(), ids, num_segments)
    rows = levels.of_lengths(raw.Maximum(longest, 0))
    # A negative id drops its row, so the ids of that row's values must be negative too.
    starts = raw.GatherV2(rows.row_splits(), raw.Maximum(ids, 0), 0)
    _, inner_ids = levels.spans(
        raw.SelectV2(ids < 0, -data.row_lengths(), starts), data.row_lengths()
    )
    return levels.pack([rows], aggregate_segments(data.values, inner_ids, rows.nvals(), reduce))


def _along_axis(x: Any, axis: int, dense_reduce: Function, segment_reduce: Function) -> Any:
    if not isinstance(x, RaggedTensor):
        return dense_reduce(x, axis, False)
    if axis > 1:
        return x.with_values(_along_axis(x.values, axis - 1, dense_reduce, segment_reduce))
    if axis == 1:
        return aggregate_segments(x.values, x.value_rowids(), x.nrows(), segment_reduce)
    columns, longest = x._row_partition.offsets_in_rows(), x.bounding_shape(axis=1)
    return aggregate_segments(x.values, columns, longest, segment_reduce)


def aggregate(
    x: RaggedTensor, axis: Any, keepdims: bool, dense_reduce: Function, segment_reduce: Function
) -> Any:
    """Reduces one axis after another, the innermost first.

    It calls `dense_reduce(x, axis, keepdims)` and `segment_reduce(values, ids, count)`.
    """
    if axis is None:
        result = dense_reduce(x.flat_values, None, False)
        return raw.Reshape(result, [1] * levels.rank_of(x)) if keepdims else result
    for each in reversed(levels.sorted_axes(axis, x.shape.rank)):
        x = _along_axis(x, each, dense_reduce, segment_reduce)
        x = expand_dims(x, each) if keepdims else x
    return x


def _map(function: Function, x: Any, *others: Any) -> Any:
    """An elementwise function of tensors that are known to be partitioned alike."""
    if not isinstance(x, RaggedTensor):
        return function(x, *others)
    return x.with_flat_values(function(x.flat_values, *(each.flat_values for each in others)))


def reduction(dense_reduce: Function, segment_reduce: Function) -> Function:
    """The handler of `tf.reduce_sum` or the like."""

    def handler(
        input_tensor: Any, axis: Any = None, keepdims: bool = False, name: Any = None
    ) -> Any:
        return aggregate(input_tensor, axis, keepdims, dense_reduce, segment_reduce)

    return handler


def segment_reduction(reduce: Function) -> Function:
    """The handler of `tf.math.unsorted_segment_sum` or the like."""

    def handler(data: Any, segment_ids: Any, num_segments: Any, name: Any = None) -> Any:
        return aggregate_segments(data, segment_ids, num_segments, reduce)

    return handler


def segment_any(values: Tensor, ids: Tensor, count: Tensor) -> Tensor:
    """Whether any value of each segment is true."""
    return raw.UnsortedSegmentMax(to_dtype(values, dtypes.int32), ids, count) > 0


def segment_all(values: Tensor, ids: Tensor, count: Tensor) -> Tensor:
    """Whether every value of each segment is true."""
    return ~segment_any(~values, ids, count)


def _inexact(dtype: dtypes.DType) -> dtypes.DType:
    """The dtype of a quotient."""
    if not dtype.is_integer:
        return dtype
    return dtypes.float64 if dtype.size > 2 else dtypes.float32


def _quotient(x: Any, total_of: Function, scale: Function = lambda count: count) -> Any:
    """The sums of `x` over a function of the number of terms. Integers give floats."""
    dtype = _inexact(x.dtype)
    if x.dtype.is_integer:
        # The sum may not fit the integers.
        x = _map(lambda flat: to_dtype(flat, dtypes.float64), x)
    wide = _map(widen_half, x)
    counts = total_of(_map(lambda flat: raw.OnesLike(to_dtype(flat, dtypes.int64)), x))

    def divide(total: Any, count: Tensor) -> Tensor:
        return to_dtype(total / scale(to_dtype(count, total.dtype)), dtype)

    return _map(divide, total_of(wide), counts)


def _sum(x: Tensor, axis: Any, keepdims: bool) -> Tensor:
    return raw.Sum(x, count_to(raw.Rank(x)) if axis is None else axis, keepdims)


def reduce_mean(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: Any = None
) -> Any:
    """The mean of an empty row is NaN."""
    return _quotient(
        input_tensor, lambda x: aggregate(x, axis, keepdims, _sum, raw.UnsortedSegmentSum)
    )


def segment_mean(data: Any, segment_ids: Any, num_segments: Any, name: Any = None) -> Any:
    """The mean of an empty segment is NaN."""
    return _quotient(
        levels.convert(data),
        lambda x: aggregate_segments(x, segment_ids, num_segments, raw.UnsortedSegmentSum),
    )


def segment_sqrt_n(data: Any, segment_ids: Any, num_segments: Any, name: Any = None) -> Any:
    """Each segment's sum over the square root of its size."""
    return _quotient(
        levels.convert(data),
        lambda x: aggregate_segments(x, segment_ids, num_segments, raw.UnsortedSegmentSum),
        raw.Sqrt,
    )


def _pool_moments(moments: Tensor, total_of: Function, spread: Function) -> Tensor:
    """Merges groups, each given along the last axis by its size, mean and squared deviations.

    Unlike the mean of squares less the squared mean, this does not cancel.
    """
    sizes, means, squares = raw.Unpack(moments, 3, -1)
    size = total_of(sizes)
    mean = raw.DivNoNan(total_of(sizes * means), size)
    return raw.Pack([size, mean, total_of(squares + sizes * raw.Square(means - spread(mean)))], -1)


def _pool_axis(moments: Tensor, axis: int, _: bool) -> Tensor:
    return _pool_moments(moments, lambda x: raw.Sum(x, axis), lambda x: raw.ExpandDims(x, axis))


def _pool_segments(moments: Tensor, ids: Tensor, count: Tensor) -> Tensor:
    return _pool_moments(
        moments, lambda x: raw.UnsortedSegmentSum(x, ids, count), lambda x: raw.GatherV2(x, ids, 0)
    )


def reduce_variance(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: Any = None
) -> Any:
    """The variance of an empty row is NaN. Integers give floats."""
    x, dtype = input_tensor, _inexact(input_tensor.dtype)
    if dtype.is_complex:
        raise ValueError(f"The variance of a ragged tensor needs real values, not {dtype.name}.")
    flat = to_dtype(x.flat_values, dtypes.float64)
    if axis is None:
        reduce = statistics_ops.reduce_variance
        return to_dtype(aggregate(x.with_flat_values(flat), None, keepdims, reduce, reduce), dtype)
    moments = x.with_flat_values(raw.Pack([raw.OnesLike(flat), flat, raw.ZerosLike(flat)], -1))
    pooled = aggregate(
        moments, levels.sorted_axes(axis, x.shape.rank), keepdims, _pool_axis, _pool_segments
    )
    return _map(lambda each: to_dtype(each[..., 2] / each[..., 0], dtype), pooled)


def reduce_std(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: Any = None
) -> Any:
    """The square root of `reduce_variance`."""
    return _map(raw.Sqrt, reduce_variance(input_tensor, axis, keepdims))


def _shifted(logits: Any, axis: Any) -> tuple[Any, Any]:
    """The logits less their maximum along `axis`, and the sum of their exponentials."""
    axis = -1 if axis is None else axis
    logits = _map(widen_half, logits)
    highest = aggregate(logits, axis, True, raw.Max, raw.UnsortedSegmentMax)
    shifted = logits - _map(raw.StopGradient, highest)
    return shifted, aggregate(_map(raw.Exp, shifted), axis, True, _sum, raw.UnsortedSegmentSum)


def softmax(logits: Any, axis: Any = None, name: Any = None) -> Any:
    """Normalizes the exponentials within each row."""
    shifted, total = _shifted(logits, axis)
    return _map(lambda x: to_dtype(x, logits.dtype), _map(raw.Exp, shifted) / total)


def log_softmax(logits: Any, axis: Any = None, name: Any = None) -> Any:
    """The logarithm of `softmax`."""
    shifted, total = _shifted(logits, axis)
    return _map(lambda x: to_dtype(x, logits.dtype), shifted - _map(raw.Log, total))


def _scan_rows(rows: RaggedTensor, exclusive: bool, reverse: bool) -> Tensor:
    """Doubles the reach of the sums at each step, so no row's rounding or NaN leaks to another."""
    partition, values = rows._row_partition, rows.values
    before, places = partition.offsets_in_rows(), count_to(partition.nvals())
    if reverse:
        before = levels.spread(partition.row_lengths(), [partition]) - 1 - before

    def earlier(sums: Tensor, step: Any) -> Tensor:
        padded = raw.ConcatV2([sums, raw.ZerosLike(sums[:1])], 0)
        sources = places + step if reverse else places - step
        return raw.GatherV2(padded, raw.SelectV2(before >= step, sources, partition.nvals()), 0)

    longest = raw.Max(partition.row_lengths(), 0)
    _, sums = while_loop(
        lambda step, _: step < longest,
        lambda step, sums: (step * 2, raw.EnsureShape(sums + earlier(sums, step), values.shape)),
        (raw.OnesLike(longest), earlier(values, 1) if exclusive else values),
        shape_invariants=(longest.shape, [None] + values.shape[1:]),
    )
    return sums


def cumsum(
    x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: Any = None
) -> Any:
    """Running sums along any axis, in which missing elements count as zeros."""
    axis, depth = levels.positive_axis(axis, x.shape.rank), x.ragged_rank
    if axis > depth:
        return x.with_flat_values(raw.Cumsum(x.flat_values, axis - depth, exclusive, reverse))
    if axis == depth:
        return x.with_flat_values(_scan_rows(levels.unpack(x, depth - 1)[1], exclusive, reverse))
    sums = raw.Cumsum(x.to_tensor(), axis, exclusive, reverse)
    return x.with_flat_values(RaggedTensor.from_tensor(sums, x.nested_row_lengths()).flat_values)


def bincount(
    arr: Any,
    weights: Any = None,
    minlength: Any = None,
    maxlength: Any = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
    axis: int | None = None,
    binary_output: bool = False,
) -> Tensor:
    """Counts all the values, or with `axis=-1` those of each row of a matrix."""
    if weights is not None:
        if not isinstance(weights, RaggedTensor) or not isinstance(arr, RaggedTensor):
            raise ValueError("If one of `arr` and `weights` is a RaggedTensor, both must be.")
        message = "`weights` and `arr` must have the same row splits."
        weights = levels.unpack_alike(arr, weights, arr.ragged_rank, message)[2]
    flat = arr.flat_values
    counts = bin_ops.bincount(flat, weights, minlength, maxlength, dtype, name, axis, binary_output)
    if axis != -1:
        return counts
    arr.shape.assert_has_rank(2)
    return raw.RaggedBincount(
        to_dtype(arr.row_splits, dtypes.int64),
        to_dtype(flat, dtypes.int64),
        raw.Size(counts, dtypes.int64),
        counts[:0] if weights is None else weights,
        binary_output,
    )
