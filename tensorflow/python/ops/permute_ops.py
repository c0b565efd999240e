"""Putting the elements of a tensor in another order."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, errors, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor, TensorLike


def transpose(
    a: TensorLike,
    perm: TensorLike | None = None,
    conjugate: bool = False,
    name: str | None = "transpose",
) -> Tensor:
    """Makes axis `perm[i]` of `a` axis i of the result. By default it reverses the axes."""
    a = convert_to_tensor(a)
    if perm is None:
        perm = raw.Range(raw.Rank(a) - 1, -1, -1) if a.ndim is None else [*range(a.ndim)][::-1]
    op = raw.ConjugateTranspose if conjugate and a.dtype.is_complex else raw.Transpose
    return op(a, perm, name=name)


def invert_permutation(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the permutation y for which y[x[i]] is i."""
    return raw.InvertPermutation(x, name=name)


def reverse(tensor: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    """Reverses `tensor` along each of the axes in the vector `axis`."""
    return raw.ReverseV2(tensor, axis, name=name)


def reverse_sequence(
    input: TensorLike,
    seq_lengths: TensorLike,
    seq_axis: int | None = None,
    batch_axis: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Reverses the first `seq_lengths[i]` items along `seq_axis` of each example i of a batch."""
    return raw.ReverseSequence(input, seq_lengths, seq_axis, batch_axis, name=name)


def roll(input: TensorLike, shift: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    """Moves the elements `shift` places up `axis`, wrapping around. Both may be vectors."""
    return raw.Roll(input, shift, axis, name=name)


def axis_to_end(x: Tensor, axis: Any) -> Any:
    """The permutation that moves `axis` to the end, or None if it is there already."""
    known = axis if type(axis) is int else get_static_value(convert_to_tensor(axis))
    rank = x.ndim
    if known is None or rank is None:
        if known == -1:
            return None
        count = raw.Rank(x)
        # Unlike a remainder, Gather refuses an axis that is out of range.
        axes = raw.Range(0, count, 1)
        axis = raw.Cast(axis, dtypes.int32)
        axis = raw.GatherV2(axes, raw.SelectV2(axis < 0, axis + count, axis), 0)
        return raw.ConcatV2([axes[:axis], axes[axis + 1 :], raw.ExpandDims(axis, 0)], 0)
    if not -rank <= known < rank:
        raise errors.InvalidArgumentError(
            None, None, f"axis must be in [{-rank}, {rank}) for shape {x.shape}, but is {known}"
        )
    order = list(range(rank))
    order.append(order.pop(known))
    return None if order[-1] == rank - 1 else order
