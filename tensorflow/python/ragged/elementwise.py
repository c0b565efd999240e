"""Operations that act on the flat values of ragged tensors, and keep the partitions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import dispatch, raw
from tensorflow.python.ops import arithmetic_ops, fill_ops
from tensorflow.python.ragged import levels
from tensorflow.python.ragged.broadcasting import broadcast
from tensorflow.python.ragged.ragged_tensor import RaggedTensor
from tensorflow.python.structure import nest

Function = Callable[..., Any]


def map_flat_values(op: Function, *args: Any, **kwargs: Any) -> Any:
    """Calls `op` with each ragged argument's flat values, and gives the result their partitions.

    All the ragged arguments, which may be nested in lists and dicts, must be partitioned alike.
    """
    leaves = nest.flatten((args, kwargs))
    ragged = [leaf for leaf in leaves if isinstance(leaf, RaggedTensor)]
    if not ragged:
        return op(*args, **kwargs)
    levels.splits_dtype(*ragged)
    counts = {each.flat_values.shape[0] for each in ragged} - {None}
    if len(counts) > 1 or len({each.ragged_rank for each in ragged}) > 1:
        raise ValueError("The ragged inputs must have the same ragged rank and number of values.")
    partitions = ragged[0]._nested_row_partitions
    for other in ragged[1:]:
        message = "Inputs must have identical ragged splits."
        levels.require_same_partitions(partitions, other._nested_row_partitions, message)
    flat = [leaf.flat_values if isinstance(leaf, RaggedTensor) else leaf for leaf in leaves]
    args, kwargs = nest.pack_sequence_as((args, kwargs), flat)
    return ragged[0].with_flat_values(op(*args, **kwargs))


def on_flat_values(api: Function, position: int = 0) -> Function:
    """The handler of a function that treats each item of one of its arguments by itself."""

    def handler(*args: Any, **kwargs: Any) -> Any:
        before, value, rest, kwargs = dispatch.split_arguments(api, position, args, kwargs)
        if not isinstance(value, RaggedTensor):
            return NotImplemented
        flat = api(*before, value.flat_values, *rest, **kwargs)
        return levels.pack(value._nested_row_partitions, flat)

    return handler


def on_broadcast_values(api: Function, keeps_rows: bool = True) -> Function:
    """The handler of a function that pairs the elements of its first two arguments."""

    def handler(*args: Any, **kwargs: Any) -> Any:
        (x,), y, rest, kwargs = dispatch.split_arguments(api, 1, args, kwargs)
        if not isinstance(x, RaggedTensor) and not isinstance(y, RaggedTensor):
            return NotImplemented
        partitions, flat = broadcast(x, y)
        result = api(*flat, *rest, **kwargs)
        return levels.pack(partitions, result) if keeps_rows else result

    return handler


def without_noise_shape(api: Function) -> Function:
    """The handler of a kind of dropout."""
    import inspect

    signature, on_values = inspect.signature(api), on_flat_values(api)

    def handler(*args: Any, **kwargs: Any) -> Any:
        if signature.bind(*args, **kwargs).arguments.get("noise_shape") is not None:
            raise ValueError("noise_shape is not supported for a RaggedTensor.")
        return on_values(*args, **kwargs)

    return handler


def add_n(inputs: Any, name: str | None = None) -> Any:
    """Adds ragged tensors that are partitioned alike."""
    return map_flat_values(arithmetic_ops.add_n, inputs)


def one_hot(
    indices: Any,
    depth: Any,
    on_value: Any = None,
    off_value: Any = None,
    axis: int | None = None,
    dtype: Any = None,
    name: str | None = None,
) -> Any:
    """The new axis must come after the ragged ones."""
    if axis is not None and axis >= 0:
        if axis <= indices.ragged_rank:
            raise ValueError(
                f"axis ({axis}) must be greater than indices.ragged_rank ({indices.ragged_rank})."
            )
        axis -= indices.ragged_rank
    flat = fill_ops.one_hot(indices.flat_values, depth, on_value, off_value, axis, dtype, name)
    return indices.with_flat_values(flat)


def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Any:
    """Chooses between `x` and `y`, or without them lists the coordinates of the true elements."""
    if (x is None) != (y is None):
        raise ValueError("tf.where takes both `x` and `y`, or neither.")
    if x is not None:
        partitions, flat = broadcast(condition, x, y)
        return levels.pack(partitions, raw.SelectV2(*flat, name=name))
    splits = list(condition.nested_row_splits)
    coordinates, values, _ = raw.RaggedTensorToSparse(splits, condition.flat_values)
    return raw.GatherNd(coordinates, raw.Where(values), name=name)
