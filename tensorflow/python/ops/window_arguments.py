"""Turns the arguments of convolutions and poolings into their ops' attributes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

Sizes = int | Sequence[int] | None
Padding = str | Sequence[Sequence[int]]


def is_channels_first(data_format: str | None) -> bool:
    """Whether the channels come right after the batch. By default they come last."""
    return data_format is not None and data_format.startswith("NC")


def per_axis(value: Any, spatial_rank: int, channels_first: bool, name: str) -> list[int]:
    """One number for each axis of an image, from strides, dilations or a window's size.

    `value` is None (for 1), one number for all spatial axes, one for each, or one for every axis.
    """
    if type(value) is int:
        spatial = [value] * spatial_rank
    else:
        try:
            spatial = [1] if value is None else list(value)
        except TypeError:
            spatial = [value]
        if len(spatial) == spatial_rank + 2:
            return spatial
        if len(spatial) == 1:
            spatial *= spatial_rank
        elif len(spatial) != spatial_rank:
            lengths = ", ".join(map(str, sorted({1, spatial_rank})))
            raise ValueError(
                f"{name} must have length {lengths} or {spatial_rank + 2}, but is {value}"
            )
    return [1, 1, *spatial] if channels_first else [1, *spatial, 1]


def padding_attributes(padding: Any, spatial_rank: int) -> tuple[str, list[int]]:
    """`padding` and `explicit_paddings`, from a name or a [before, after] pair for every axis."""
    if not isinstance(padding, (list, tuple)):
        if padding == "EXPLICIT":
            raise ValueError("to pad explicitly, pass the amounts as padding, not 'EXPLICIT'")
        return padding, []
    if len(padding) != spatial_rank + 2 or not all(
        isinstance(pair, (list, tuple)) and len(pair) == 2 for pair in padding
    ):
        raise ValueError(
            f"padding must be 'SAME', 'VALID' or {spatial_rank + 2} pairs of [before, after], "
            f"but is {padding}"
        )
    return "EXPLICIT", [amount for pair in padding for amount in pair]


def height_axis(data_format: str | None) -> int:
    """Where a sequence gets the axis that makes it an image of height 1."""
    return 2 if is_channels_first(data_format) else 1


def add_height(data_format: str | None, amounts: list[int], *per_axis_lists: list[int]) -> str:
    """Extends a sequence's attributes in place to those of an image, whose format it returns."""
    if data_format not in (None, "NWC", "NCW", "NHWC", "NCHW"):
        raise ValueError(f"data_format must be 'NWC' or 'NCW', but is {data_format!r}")
    height = height_axis(data_format)
    for numbers in per_axis_lists:
        numbers.insert(height, 1)
    if amounts:
        amounts[2 * height : 2 * height] = 0, 0
    return "NCHW" if height == 2 else "NHWC"
