"""Between floats and quantized integers, with one range or one for each channel along `axis`."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike


def _channel_axis(input: TensorLike, axis: int | None) -> int:
    """The ops take -1 for no axis, so one that counts from the end is resolved here."""
    if axis is None:
        return -1
    if axis >= 0:
        return axis
    rank = convert_to_tensor(input).ndim
    if rank is None or axis < -rank:
        raise ValueError(
            f"axis {axis} needs an input of a known rank of {-axis} or more, not {rank}"
        )
    return axis + rank


def quantize(
    input: TensorLike,
    min_range: TensorLike,
    max_range: TensorLike,
    T: Any,
    mode: str = "MIN_COMBINED",
    round_mode: str = "HALF_AWAY_FROM_ZERO",
    name: str | None = None,
    narrow_range: bool = False,
    axis: int | None = None,
    ensure_minimum_range: float = 0.01,
) -> Any:
    """Maps the range to the integers of `T`. Returns them, and the range as it was adjusted.

    "MIN_COMBINED" maps end to end, "MIN_FIRST" also puts zero on an integer, and "SCALED" maps zero
    to zero. Only that one heeds `narrow_range`, which leaves out the lowest integer.
    """
    settings = mode, round_mode, narrow_range, _channel_axis(input, axis), ensure_minimum_range
    return raw.QuantizeV2(input, min_range, max_range, T, *settings, name=name)


def dequantize(
    input: TensorLike,
    min_range: TensorLike,
    max_range: TensorLike,
    mode: str = "MIN_COMBINED",
    name: str | None = None,
    axis: int | None = None,
    narrow_range: bool = False,
    dtype: Any = dtypes.float32,
) -> Tensor:
    """The floats that the results of `quantize` stand for."""
    channels = _channel_axis(input, axis)
    return raw.Dequantize(
        input, min_range, max_range, mode, narrow_range, channels, dtype, name=name
    )


def quantize_and_dequantize(
    input: TensorLike,
    input_min: TensorLike,
    input_max: TensorLike,
    signed_input: bool = True,
    num_bits: int = 8,
    range_given: bool = False,
    round_mode: str = "HALF_TO_EVEN",
    name: str | None = None,
    narrow_range: bool = False,
    axis: int | None = None,
) -> Tensor:
    """Rounds to what integers of `num_bits` could hold, with zero at zero.

    The range is the input's own unless `range_given`. The gradient passes unchanged.
    """
    levels = signed_input, num_bits, range_given, round_mode, narrow_range
    return raw.QuantizeAndDequantizeV2(
        input, input_min, input_max, *levels, _channel_axis(input, axis), name=name
    )


def quantize_and_dequantize_v2(
    input: TensorLike,
    input_min: TensorLike,
    input_max: TensorLike,
    signed_input: bool = True,
    num_bits: int = 8,
    range_given: bool = False,
    round_mode: str = "HALF_TO_EVEN",
    name: str | None = None,
    narrow_range: bool = False,
    axis: int | None = None,
) -> Tensor:
    """`quantize_and_dequantize`, whose gradient is zero outside `[input_min, input_max]`."""
    levels = signed_input, num_bits, range_given, round_mode, narrow_range
    return raw.QuantizeAndDequantizeV4(
        input, input_min, input_max, *levels, _channel_axis(input, axis), name=name
    )
