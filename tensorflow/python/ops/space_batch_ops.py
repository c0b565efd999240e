"""Dealing the pixels of each block out to separate images of a larger batch, and back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.shape_ops import size_along
from tensorflow.python.ops.window_arguments import is_channels_first


def space_to_batch(
    input: TensorLike, block_shape: TensorLike, paddings: TensorLike, name: str | None = None
) -> Tensor:
    """Pads the axes after the batch with zeros, and makes a batch of each position in a block."""
    return raw.SpaceToBatchND(input, block_shape, paddings, name=name)


def batch_to_space(
    input: TensorLike, block_shape: TensorLike, crops: TensorLike, name: str | None = None
) -> Tensor:
    """Undoes `space_to_batch`. One number for `block_shape` stands for a square."""
    blocks = [block_shape] * 2 if isinstance(block_shape, int) else block_shape
    return raw.BatchToSpaceND(input, blocks, crops, name=name)


def required_space_to_batch_paddings(
    input_shape: TensorLike,
    block_shape: TensorLike,
    base_paddings: TensorLike | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Extends `base_paddings` so that blocks fill the sizes, and gives crops for what it added."""
    sizes, blocks = (convert_to_tensor(x, dtypes.int32) for x in (input_shape, block_shape))
    blocks.shape.with_rank(1).assert_is_fully_defined()
    sizes.shape.assert_is_compatible_with(blocks.shape)
    none = raw.ZerosLike(blocks)
    before = after = none
    if base_paddings is not None:
        base = convert_to_tensor(base_paddings, dtypes.int32)
        base.shape.assert_is_compatible_with([*blocks.shape, 2])
        before, after = base[:, 0], base[:, 1]
    extra = raw.FloorMod(-(sizes + before + after), blocks)
    return raw.Pack([before, after + extra], axis=1, name=name), raw.Pack([none, extra], axis=1)


def _base_paddings(padding: Any, rates: Tensor, filter_shape: Any, axes: Sequence[int]) -> Any:
    if isinstance(padding, (list, tuple)):
        return [padding[axis] for axis in axes]
    if padding == "VALID":
        return None
    if padding != "SAME" or filter_shape is None:
        raise ValueError(
            f"padding must be 'VALID', amounts, or 'SAME' with a filter_shape, but is {padding!r}"
        )
    total = (convert_to_tensor(filter_shape, dtypes.int32)[: len(axes)] - 1) * rates
    return raw.Pack([total // 2, total - total // 2], axis=1)


def with_space_to_batch(
    input: TensorLike,
    dilation_rate: TensorLike,
    padding: Any,
    op: Callable[[Tensor, int, Any], Tensor],
    filter_shape: TensorLike | None = None,
    spatial_dims: Sequence[int] | None = None,
    data_format: str | None = None,
) -> Tensor:
    """Dilates a windowed operation, `op(input, num_spatial_dims, padding)`, by moving blocks."""
    x, rates = convert_to_tensor(input), convert_to_tensor(dilation_rate, dtypes.int32)
    rates.shape.with_rank(1).assert_is_fully_defined()
    count, first = rates.shape[0], 2 if is_channels_first(data_format) else 1
    axes = list(range(first, first + count) if spatial_dims is None else spatial_dims)
    if axes != sorted(set(axes)) or len(axes) != count or min(axes, default=0) < 1:
        raise ValueError(f"spatial_dims must be {count} rising positive axes, but is {axes}")
    x.shape.with_rank_at_least(axes[-1] + 1)
    known = get_static_value(rates)
    if known is not None and known.min() < 1:
        raise ValueError(f"dilation_rate must be positive, but is {known}")
    if known is not None and known.max() == 1:
        return op(x, count, padding)
    sizes = [size_along(x, axis) for axis in axes]
    margins = required_space_to_batch_paddings(
        sizes, rates, _base_paddings(padding, rates, filter_shape, axes)
    )
    # The axes in between have blocks of 1, and no margins.
    rows = [axes.index(axis) if axis in axes else count for axis in range(1, axes[-1] + 1)]
    blocks = raw.GatherV2(raw.ConcatV2([rates, [1]], 0), rows, 0)
    paddings, crops = (raw.GatherV2(raw.Pad(m, [[0, 1], [0, 0]]), rows, 0) for m in margins)
    return batch_to_space(op(space_to_batch(x, blocks, paddings), count, "VALID"), blocks, crops)
