"""Products of vectors, matrices and tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.interoperability.internals import smart_cond
from tensorflow.python.numpy_api.arithmetic import conj, multiply
from tensorflow.python.numpy_api.axes import (
    rank_of,
    reshaped,
    size_along,
    sizes_of,
    with_rank_at_least,
)
from tensorflow.python.numpy_api.promotion import asarray, promote
from tensorflow.python.numpy_api.shapes import moveaxis, ravel
from tensorflow.python.ops import einsum_ops, matmul_ops, tensordot_ops
from tensorflow.python.ops.precision import to_dtype


def _contract(function: Callable[..., Tensor], *operands: TensorLike) -> Tensor:
    """Calls `function` on the promoted operands. Bools and narrow integers go through int64."""
    tensors = promote(*operands)
    dtype = tensors[0].dtype
    if dtype.is_bool or (dtype.is_integer and dtype not in (dtypes.int32, dtypes.int64)):
        tensors = [to_dtype(tensor, dtypes.int64) for tensor in tensors]
    return to_dtype(function(*tensors), dtype)


def tensordot(a: TensorLike, b: TensorLike, axes: Any = 2) -> Tensor:
    """Sums products over the given pairs of axes, or over the last and first `axes`."""
    return _contract(lambda a, b: tensordot_ops.tensordot(a, b, axes), a, b)


def dot(a: TensorLike, b: TensorLike) -> Tensor:
    """Sums products over the last axis of `a` and the second last, or only, axis of `b`."""
    a, b = promote(a, b)
    if 0 in (rank_of(a), rank_of(b)):
        return multiply(a, b)
    return tensordot(a, b, [[-1], [-1 if b.ndim == 1 else -2]])


def inner(a: TensorLike, b: TensorLike) -> Tensor:
    """Sums products over the last axes."""
    a, b = promote(a, b)
    return multiply(a, b) if 0 in (rank_of(a), rank_of(b)) else tensordot(a, b, [[-1], [-1]])


def vdot(a: TensorLike, b: TensorLike) -> Tensor:
    """The dot product of the flattened arrays, the first of them conjugated."""
    a, b = promote(a, b)
    return dot(ravel(conj(a) if a.dtype.is_complex else a), ravel(b))


def outer(a: TensorLike, b: TensorLike) -> Tensor:
    """The products of all pairs of elements, as a matrix."""
    a, b = promote(a, b)
    return multiply(reshaped(a, [-1, 1]), ravel(b))


def matmul(x1: TensorLike, x2: TensorLike) -> Tensor:
    """The matrix product. A vector counts as a row on the left and as a column on the right."""
    x1, x2 = promote(x1, x2)
    if 0 in (x1.ndim, x2.ndim):
        raise ValueError(f"matmul takes no scalars, but got the shapes {x1.shape} and {x2.shape}.")
    return dot(x1, x2) if 1 in (x1.ndim, x2.ndim) else _contract(matmul_ops.matmul, x1, x2)


def einsum(subscripts: str, *operands: TensorLike, **kwargs: Any) -> Tensor:
    """Sums products by Einstein's convention. Takes `dtype`, `casting` and `optimize`."""
    casting, dtype = kwargs.pop("casting", "safe"), kwargs.pop("dtype", None)
    optimize = kwargs.pop("optimize", False)
    if (
        kwargs
        or casting not in ("safe", "no")
        or optimize not in (False, True, "greedy", "optimal")
    ):
        raise ValueError(f"einsum does not support {casting=}, {optimize=} and {kwargs} together.")
    tensors = [asarray(operand, dtype) for operand in operands]
    if casting == "no" and len({tensor.dtype for tensor in tensors}) > 1:
        raise TypeError("einsum: with casting='no', all operands must have one dtype.")
    order = "optimal" if optimize == "optimal" else "greedy"
    return _contract(lambda *xs: einsum_ops.einsum(subscripts, *xs, optimize=order), *tensors)


def kron(a: TensorLike, b: TensorLike) -> Tensor:
    """The Kronecker product: a copy of `b` for each element of `a`, scaled by it."""
    a, b = promote(a, b)
    rank = max(rank_of(a), rank_of(b))
    outer_sizes, inner_sizes = (sizes_of(with_rank_at_least(x, rank)) for x in (a, b))
    blocks = reshaped(a, [each for size in outer_sizes for each in (size, 1)])
    cells = reshaped(b, [each for size in inner_sizes for each in (1, size)])
    return reshaped(multiply(blocks, cells), [m * n for m, n in zip(outer_sizes, inner_sizes)])


def _components(vectors: Tensor) -> list[Tensor]:
    """The three components of vectors. Those in the plane have zero as their third."""
    if vectors.shape[-1] is None:
        missing = [[0, 0]] * (rank_of(vectors) - 1) + [
            [0, asarray(size_along(vectors, -1) < 3, np.int32)]
        ]
        vectors = raw.EnsureShape(raw.Pad(vectors, missing), [*vectors.shape[:-1], 3])
    if vectors.shape[-1] not in (2, 3):
        raise ValueError(f"cross takes vectors of 2 or 3 elements, but got {vectors.shape[-1]}.")
    x, y = vectors[..., 0], vectors[..., 1]
    return [x, y, vectors[..., 2] if vectors.shape[-1] == 3 else raw.ZerosLike(x)]


def cross(
    a: TensorLike,
    b: TensorLike,
    axisa: int = -1,
    axisb: int = -1,
    axisc: int = -1,
    axis: int | None = None,
) -> Tensor:
    """The cross product. Of two vectors in the plane, it is only the third component."""
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = promote(a, b)
    a, b = moveaxis(a, axisa, -1), moveaxis(b, axisb, -1)
    u, v = _components(a), _components(b)
    parts = [u[i] * v[j] - u[j] * v[i] for i, j in ((1, 2), (2, 0), (0, 1))]
    is_planar = size_along(a, -1) + size_along(b, -1) == 4
    return smart_cond(is_planar, lambda: parts[2], lambda: raw.Pack(parts, axis=axisc))
