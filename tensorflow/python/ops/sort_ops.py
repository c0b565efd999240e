"""Sorting, and finding the largest elements. NaN counts as larger than any number."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import context, dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.errors import InvalidArgumentError
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.shape_ops import size_along


def top_k(
    input: TensorLike,
    k: TensorLike = 1,
    sorted: bool = True,
    index_type: DType = dtypes.int32,
    name: str | None = None,
) -> Any:
    """The `values` and `indices` of the `k` largest elements along the last axis, largest first."""
    return raw.TopKV2(input, k, sorted, index_type, name=name)


def in_top_k(
    targets: TensorLike, predictions: TensorLike, k: TensorLike, name: str | None = None
) -> Tensor:
    """For each row of `predictions`, whether fewer than `k` classes score above its target."""
    return raw.InTopKV2(predictions, targets, k, name=name)


def _swap_with_last(values: Tensor, axis: TensorLike) -> TensorLike | None:
    """The permutation that swaps `axis` with the last one, or None if it is the last."""
    axis = convert_to_tensor(axis)
    static = get_static_value(axis)
    if static is None or static.ndim != 0:
        raise ValueError(f"`axis` must be a constant scalar, but is {axis}.")
    number, rank = int(static), values.ndim
    if rank is None:
        if number == -1:
            return None
        last = raw.Rank(values) - 1
        chosen = last + (number + 1) if number < 0 else convert_to_tensor(number)
        axes = raw.Range(0, last + 1, 1)
        return raw.SelectV2(
            raw.Equal(axes, chosen), last, raw.SelectV2(raw.Equal(axes, last), chosen, axes)
        )
    if not -rank <= number < rank:
        message = f"Cannot sort along axis {number} of a tensor of shape {values.shape}."
        raise (
            ValueError(message)
            if not context.executing_eagerly()
            else InvalidArgumentError(None, None, message)
        )
    if number % rank == rank - 1:
        return None
    order = list(range(rank))
    order[number], order[-1] = order[-1], order[number]
    return order


def _sort(
    values: TensorLike, axis: TensorLike, direction: str, give_indices: bool, name: str | None
) -> Tensor:
    if direction not in ("ASCENDING", "DESCENDING"):
        raise ValueError(f"`direction` must be 'ASCENDING' or 'DESCENDING', but is {direction!r}.")
    values = convert_to_tensor(values)
    swap = _swap_with_last(values, axis)
    rows = values if swap is None else raw.Transpose(values, swap)
    length = size_along(rows, -1)
    if direction == "DESCENDING":
        result = raw.TopKV2(rows, length)[give_indices]
    else:
        # Reversing twice keeps equal elements in order. Negating would not work for every dtype.
        result = raw.ReverseV2(raw.TopKV2(raw.ReverseV2(rows, [-1]), length)[give_indices], [-1])
        if give_indices:
            result = (length - 1) - result
    if swap is not None:
        return raw.Transpose(result, swap, name=name)
    return result if name is None else raw.Identity(result, name=name)


def sort(
    values: TensorLike, axis: TensorLike = -1, direction: str = "ASCENDING", name: str | None = None
) -> Tensor:
    """Sorts along `axis`, in the direction 'ASCENDING' or 'DESCENDING'."""
    return _sort(values, axis, direction, False, name)


def argsort(
    values: TensorLike,
    axis: TensorLike = -1,
    direction: str = "ASCENDING",
    stable: bool = False,
    name: str | None = None,
) -> Tensor:
    """The int32 positions that `sort` takes its results from. It is always stable."""
    return _sort(values, axis, direction, True, name)
