"""Finding the bins that values fall in, and counting them."""

from __future__ import annotations

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_matching, convert_to_tensor
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.cast_ops import cast


def _as_rows(x: Tensor) -> Tensor:
    shape = raw.Shape(x, out_type=dtypes.int64)
    return raw.Reshape(x, [raw.Prod(shape[:-1], 0), shape[-1]])


def searchsorted(
    sorted_sequence: TensorLike,
    values: TensorLike,
    side: str = "left",
    out_type: DType = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """Where each value would go in its row of `sorted_sequence`: on this `side` of its equals.

    NaN counts as larger than any number.
    """
    if side not in ("left", "right"):
        raise ValueError(f"`side` must be 'left' or 'right', but is {side!r}.")
    rows, values = convert_matching(sorted_sequence, values)
    search = raw.LowerBound if side == "left" else raw.UpperBound
    positions = search(_as_rows(rows), _as_rows(values), out_type)
    return raw.Reshape(positions, raw.Shape(values, out_type=dtypes.int64), name=name)


def count_bins(flat: Tensor, minlength: TensorLike | None, maxlength: TensorLike | None) -> Tensor:
    """The number of bins that a vector of integers needs, within the given limits."""
    size = raw.Maximum(
        raw.Max(flat, 0) + 1, cast(0 if minlength is None else minlength, flat.dtype)
    )
    if maxlength is not None:
        size = raw.Minimum(size, cast(maxlength, flat.dtype))
    return size


def check_counting(weights: object, axis: int | None, binary_output: bool) -> None:
    """Refuses the options that no kind of `bincount` takes."""
    if weights is not None and binary_output:
        raise ValueError("`weights` and `binary_output` cannot be used together.")
    if axis not in (None, 0, -1):
        raise ValueError(f"`axis` must be None, 0 or -1, but is {axis}.")


def bincount(
    arr: TensorLike,
    weights: TensorLike | None = None,
    minlength: TensorLike | None = None,
    maxlength: TensorLike | None = None,
    dtype: DType = dtypes.int32,
    name: str | None = None,
    axis: int | None = None,
    binary_output: bool = False,
) -> Tensor:
    """How often each integer from 0 up occurs, or the sum of its weights, or whether it occurs.

    With `axis=-1` each row of a matrix is counted by itself.
    """
    check_counting(weights, axis, binary_output)
    values = convert_to_tensor(arr)
    if values.dtype is not dtypes.int64:
        values = cast(values, dtypes.int32)
    flat = raw.Reshape(values, [-1])
    size = count_bins(flat, minlength, maxlength)
    if weights is None:
        weights = convert_to_tensor([], dtype)
    elif axis != -1:
        weights = raw.Reshape(weights, [-1])
    return raw.DenseBincount(
        values if axis == -1 else flat, size, weights, binary_output, name=name
    )
