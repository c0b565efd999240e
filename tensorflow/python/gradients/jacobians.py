"""Jacobians, as a gradient for each element of the target."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.context import executing_eagerly
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.gradients.vectorization import map_examples
from tensorflow.python.ops.fill_ops import one_hot

# Gives a gradient or None for each source, from a seed of the target's shape or a row's number.
Gradients = Callable[[Tensor], list[Any]]
# Stacks the gradients of the rows below a count.
Stacker = Callable[[Gradients, Tensor], list[Any]]


def _each(function: Callable[[Any], Any], items: list[Any]) -> list[Any]:
    return [None if item is None else function(item) for item in items]


def _sizes(x: Any) -> Tensor:
    return raw.Shape(x, out_type=dtypes.int64)


def _split_rows(x: Tensor, sizes: Any, replaced: int = 1) -> Tensor:
    """Puts axes of these sizes in place of the first ones."""
    return raw.Reshape(x, raw.ConcatV2([sizes, _sizes(x)[replaced:]], 0))


def _traced(row: Gradients, count: Tensor, vectorizes: bool = True) -> list[Any]:
    return map_examples(row, [raw.Range(count * 0, count, 1)], count, vectorizes)[0]


def _in_turn(row: Gradients, count: Tensor) -> list[Any]:
    if not executing_eagerly() or count == 0:
        return _traced(row, count, vectorizes=False)
    columns = zip(*(row(convert_to_tensor(i)) for i in range(count)))
    return [None if c[0] is None else raw.Pack([convert_to_tensor(g) for g in c]) for c in columns]


def _in_blocks(size: int) -> Stacker:
    def stack(row: Gradients, count: Tensor) -> list[Any]:
        width = raw.Minimum(count, size)
        blocks = raw.FloorDiv(count + (size - 1), size)

        def block(number: Tensor) -> list[Any]:
            # The last block is filled up with the last row.
            return _traced(lambda i: row(raw.Minimum(number * width + i, count - 1)), width)

        stacked = _traced(block, blocks, vectorizes=False)
        return _each(lambda x: _split_rows(x, [blocks * width], replaced=2)[:count], stacked)

    return stack


def choose_stacker(parallel_iterations: int | None, vectorizes: bool) -> Stacker:
    """Returns the way to compute rows: all at once, so many at a time, or one by one."""
    if not vectorizes:
        return _in_turn
    if parallel_iterations is None:
        return _traced
    if parallel_iterations < 2:
        raise ValueError(
            f"parallel_iterations must be None or at least 2, but is {parallel_iterations}. To "
            "compute one row at a time, pass experimental_use_pfor=False."
        )
    return _in_blocks(parallel_iterations)


def _rows(gradients: Gradients, target: Any, batch_axes: int, stack: Stacker) -> list[Any]:
    """Stacks a gradient for each place in the target's axes after the first `batch_axes`."""
    whole = _sizes(target)
    sizes = whole[batch_axes:]
    count = raw.Prod(sizes, 0)
    depth = raw.Cast(count, DstT=dtypes.int32)

    def row(index: Tensor) -> list[Any]:
        seed = raw.Reshape(one_hot(index, depth, dtype=target.dtype), sizes)
        if batch_axes:
            seed = raw.BroadcastTo(seed, whole)
        seed.set_shape(target.shape)
        return gradients(seed)

    return stack(row, count)


def jacobians(gradients: Gradients, target: Any, sources: list[Any], stack: Stacker) -> list[Any]:
    """Returns, for each source, None or a tensor with the target's axes and then its own."""
    sizes = _sizes(target)
    stacked = _rows(gradients, target, 0, stack)
    results = _each(lambda rows: _split_rows(rows, sizes), stacked)
    for result, source in zip(results, sources):
        if result is not None:
            result.set_shape(target.shape.concatenate(source.shape))
    return results


def batch_jacobian(gradients: Gradients, target: Any, source: Any, stack: Stacker) -> Tensor:
    """Returns the Jacobian of each row of the target with respect to that row of the source."""
    shapes = target.shape.with_rank_at_least(2), source.shape.with_rank_at_least(2)
    if not shapes[0][:1].is_compatible_with(shapes[1][:1]):
        raise ValueError(
            f"The target and the source must have the same first axis, but have the shapes "
            f"{shapes[0]} and {shapes[1]}."
        )
    sizes, source_sizes = _sizes(target), _sizes(source)
    (rows,) = _rows(gradients, target, 1, stack)
    rows = raw.Reshape(rows, [_sizes(rows)[0], sizes[0], raw.Prod(source_sizes[1:], 0)])
    shape = raw.ConcatV2([sizes, source_sizes[1:]], 0)
    result = raw.Reshape(raw.Transpose(rows, [1, 0, 2]), shape)
    result.set_shape(shapes[0].concatenate(shapes[1][1:]))
    return result
