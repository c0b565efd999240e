"""Putting the elements of a tensor in another order."""

from __future__ import annotations

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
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
