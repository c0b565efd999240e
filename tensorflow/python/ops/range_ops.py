"""Evenly spaced numbers, and grids of them."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.precision import to_dtype

_PRECEDENCE = {
    dtype: position
    for position, dtype in enumerate(
        [dtypes.int32, dtypes.int64, dtypes.half, dtypes.bfloat16, dtypes.float32, dtypes.float64]
    )
}


def _as_dtype(value: TensorLike, dtype: dtypes.DType) -> Tensor:
    """Casts a tensor or an array, and converts a Python number without rounding it twice."""
    if not hasattr(value, "dtype"):
        return convert_to_tensor(value, dtype)
    return to_dtype(convert_to_tensor(value), dtype)


def range(
    start: TensorLike,
    limit: TensorLike | None = None,
    delta: TensorLike = 1,
    dtype: Any = None,
    name: str | None = "range",
) -> Tensor:
    """Returns start, start + delta, ... up to but without `limit`; `range(n)` starts at 0.

    Unless `dtype` is given, it is the widest of the arguments', with floats above integers.
    """
    arguments = (0, start, delta) if limit is None else (start, limit, delta)
    if dtype is None:
        found = (convert_to_tensor(argument).dtype for argument in arguments)
        dtype = max(found, key=lambda each: _PRECEDENCE.get(each, -1))
    dtype = dtypes.as_dtype(dtype)
    return raw.Range(*(_as_dtype(argument, dtype) for argument in arguments), name=name)


def linspace(
    start: TensorLike, stop: TensorLike, num: TensorLike, name: str | None = None, axis: Any = 0
) -> Tensor:
    """Returns `num` evenly spaced values from exactly `start` to exactly `stop`.

    The two may be tensors, which broadcast. The values then run along a new axis, `axis`.
    """
    start = convert_to_tensor(start)
    stop = convert_to_tensor(stop, start.dtype)
    count = convert_to_tensor(num)
    if not count.dtype.is_integer:
        raise TypeError(f"tf.linspace: num must be an integer, but has dtype {count.dtype.name}.")
    if start.dtype.is_integer:
        start, stop = start / 1, stop / 1
    dtype = start.dtype
    # Half precision cannot even count the steps.
    wide = dtypes.float32 if dtype.size < 4 else dtype
    shape = raw.BroadcastArgs(raw.Shape(start), raw.Shape(stop))
    first, last = (
        raw.ExpandDims(raw.BroadcastTo(_as_dtype(end, wide), shape), axis) for end in (start, stop)
    )

    rank = raw.Rank(first)
    is_new_axis = raw.Equal(raw.Range(0, rank, 1), _as_dtype(axis, dtypes.int32) % rank)
    count = _as_dtype(count, dtypes.int64)
    steps = raw.Reshape(raw.Range(0, count, 1), raw.SelectV2(is_new_axis, count, 1))
    final_step = raw.Maximum(count - 1, 1)
    values = first + (last - first) / _as_dtype(final_step, wide) * _as_dtype(steps, wide)
    values = raw.SelectV2(raw.Equal(steps, final_step), last, values)
    return _as_dtype(raw.SelectV2(raw.Equal(steps, 0), first, values, name=name), dtype)


def meshgrid(*args: TensorLike, **kwargs: Any) -> list[Tensor]:
    """Spreads each of N vectors along its own axis of an N-dimensional grid.

    With `indexing="xy"`, the default, the first two vectors swap axes; with `"ij"` they do not.
    """
    indexing, name = kwargs.pop("indexing", "xy"), kwargs.pop("name", "meshgrid")
    if kwargs:
        raise TypeError(f"tf.meshgrid got an unexpected keyword argument {next(iter(kwargs))!r}.")
    if indexing not in ("xy", "ij"):
        raise ValueError(f"tf.meshgrid: indexing must be 'xy' or 'ij', but is {indexing!r}.")

    def swap(items: list[Tensor]) -> list[Tensor]:
        return items[1::-1] + items[2:] if indexing == "xy" else items

    vectors = swap([convert_to_tensor(vector) for vector in args])
    shape = [raw.Size(vector, dtypes.int64) for vector in vectors]
    lines = (
        raw.Reshape(vector, [-1] + [1] * (len(vectors) - axis - 1))
        for axis, vector in enumerate(vectors)
    )
    return swap([raw.BroadcastTo(line, shape, name=name) for line in lines])
