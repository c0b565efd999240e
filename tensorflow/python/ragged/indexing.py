"""`ragged[key]`."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops.precision import to_dtype
from tensorflow.python.ragged import levels
from tensorflow.python.ragged.ragged_tensor import RaggedTensor
from tensorflow.python.ragged.row_partition import RowPartition
from tensorflow.python.ragged.sizes import check, static_int

_ALL = slice(None)


def _index(key: Any, dtype: dtypes.DType) -> Tensor:
    index = convert_to_tensor(key, dtype_hint=dtype)
    if not index.dtype.is_integer:
        raise TypeError(f"Indices and slice offsets must be integers, but one is {key!r}.")
    index.shape.assert_has_rank(0)
    return to_dtype(index, dtype)


def _is_all(key: slice) -> bool:
    return key.start is None and key.stop is None and key.step is None


def _without_ellipsis(keys: tuple[Any, ...], ragged: RaggedTensor) -> tuple[Any, ...]:
    places = [i for i, key in enumerate(keys) if key is Ellipsis]
    if not places:
        return keys
    if len(places) > 1:
        raise ValueError("An index can have only one ellipsis.")
    before, after = keys[: places[0]], keys[places[0] + 1 :]
    if not after:
        return before
    count = levels.rank_of(ragged) - sum(key is not None for key in before + after)
    if count < 0:
        raise IndexError(f"Too many indices for a RaggedTensor of shape {ragged.shape}.")
    return (*before, *[_ALL] * count, *after)


def _bounds(key: slice, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """What `key.indices` gives for each of the lengths."""
    step = _index(1 if key.step is None else key.step, lengths.dtype)
    backward = step < 0
    lowest = -to_dtype(backward, lengths.dtype)
    highest = lengths + lowest

    def resolve(bound: Any, default: Tensor) -> Tensor:
        if bound is None:
            return default
        index = _index(bound, lengths.dtype)
        index = raw.SelectV2(index < 0, index + lengths, index)
        return raw.Minimum(raw.Maximum(index, lowest), highest)

    start = resolve(key.start, raw.SelectV2(backward, highest, lowest))
    return start, resolve(key.stop, raw.SelectV2(backward, lowest, highest)), step


def _slice_each_row(ragged: RaggedTensor, key: slice) -> RaggedTensor:
    if _is_all(key):
        return ragged
    start, stop, step = _bounds(key, ragged.row_lengths())
    offsets = ragged.row_starts()
    splits, kept = raw.RaggedRange(offsets + start, offsets + stop, step, Tsplits=offsets.dtype)
    partition = RowPartition(splits, internal=True)
    if ragged.uniform_row_length is not None:
        start, stop, step = _bounds(key, ragged.uniform_row_length)
        partition = partition._with_uniform_length(raw.Maximum(-((start - stop) // step), 0))
    return levels.pack([partition], levels.take(ragged.values, kept))


def _within_rows(value: Any, keys: tuple[Any, ...]) -> Any:
    """`value[:, *keys]`."""
    if not keys:
        return value
    if not isinstance(value, RaggedTensor):
        return value[_ALL, *keys]
    key, rest = keys[0], keys[1:]
    if key is None:
        return levels.pack([levels.uniform(1, value.nrows())], _within_rows(value, rest))
    if isinstance(key, slice):
        value = _slice_each_row(value, key)
        return value.with_values(_within_rows(value.values, rest))
    length = value.uniform_row_length
    if length is None:
        raise ValueError("Cannot index into an inner ragged dimension.")
    chosen = value.row_starts() + _position(key, length)
    return _within_rows(levels.take(value.values, chosen), rest)


def _position(key: Any, count: Tensor) -> Tensor:
    index = _index(key, count.dtype)
    known, size = static_int(index), static_int(count)
    if known is None or size is None:
        check((index >= -count) & (index < count), "An index of a RaggedTensor is out of range.")
        return raw.SelectV2(index < 0, index + count, index)
    # This error also ends iteration.
    if not -size <= known < size:
        raise IndexError(f"The index {known} is out of range for an axis of size {size}.")
    return index + count if known < 0 else index


def _from_first_axis(value: Any, keys: tuple[Any, ...]) -> Any:
    if not keys:
        return value
    if not isinstance(value, RaggedTensor):
        return value[keys]
    key, rest = keys[0], keys[1:]
    if key is None:
        return levels.as_one_row(_from_first_axis(value, rest))
    if not isinstance(key, slice):
        row, splits = _position(key, value.nrows()), value.row_splits
        return _from_first_axis(levels.slice_rows(value.values, splits[row], splits[row + 1]), rest)
    if not _is_all(key):
        start, stop, step = _bounds(key, value.nrows())
        if static_int(step) == 1:
            value = levels.slice_rows(value, start, raw.Maximum(start, stop))
        else:
            value = levels.take(value, raw.RaggedRange(start, stop, step)[1])
    return _within_rows(value, rest)


def getitem(ragged: RaggedTensor, key: Any) -> Any:
    """See `RaggedTensor.__getitem__`."""
    keys = tuple(key) if isinstance(key, (list, tuple)) else (key,)
    return _from_first_axis(ragged, _without_ellipsis(keys, ragged))
