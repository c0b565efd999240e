"""Products of matrices, and solving for one of their factors."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike


def _prepare(x: Tensor, name: str, transpose: bool, adjoint: bool, batched: bool) -> Tensor:
    """Checks an operand, and conjugates it where the op would apply the other kind of flip."""
    if transpose and adjoint:
        raise ValueError(f"matmul: only one of transpose_{name} and adjoint_{name} can be true")
    if x.ndim is not None and x.ndim < 2:
        raise ValueError(f"matmul: {name} must be at least rank 2, but has shape {x.shape}")
    if (transpose if batched else adjoint) and x.dtype.is_complex:
        return raw.Conj(x)
    return x


def matmul(
    a: TensorLike,
    b: TensorLike,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    output_type: Any = None,
    grad_a: bool = False,
    grad_b: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiplies the matrices in the last two axes of `a` and `b`, broadcasting the other axes.

    Either may first be transposed, or replaced by its adjoint. With `output_type`, the operands may
    differ in dtype. `a_is_sparse` and `b_is_sparse` let float32 meet bfloat16, and are otherwise
    hints that the dense kernel does not need, as are `grad_a` and `grad_b`.
    """
    x = convert_to_tensor(a)
    y = convert_to_tensor(b, dtype_hint=x.dtype)
    if (a_is_sparse or b_is_sparse) and {x.dtype, y.dtype} == {dtypes.float32, dtypes.bfloat16}:
        output_type = output_type or dtypes.float32
    converts = output_type is not None and (x.dtype != output_type or y.dtype != output_type)
    batched = converts or x.ndim != 2 or y.ndim != 2
    flip_a, flip_b = bool(transpose_a or adjoint_a), bool(transpose_b or adjoint_b)
    if batched or flip_a or flip_b:
        x = _prepare(x, "a", transpose_a, adjoint_a, batched)
        y = _prepare(y, "b", transpose_b, adjoint_b, batched)
    # Attributes at their defaults are left out, which small products notice.
    flags = (flip_a or None, flip_b or None, grad_a or None, grad_b or None)
    if converts:
        return raw.BatchMatMulV3(x, y, output_type, *flags, name=name)
    return (raw.BatchMatMulV2 if batched else raw.MatMul)(x, y, *flags, name=name)


def matvec(
    a: TensorLike,
    b: TensorLike,
    transpose_a: bool = False,
    adjoint_a: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiplies the matrices in the last two axes of `a` by the vectors in the last one of `b`."""
    matrices = convert_to_tensor(a)
    columns = raw.ExpandDims(convert_to_tensor(b, dtype_hint=matrices.dtype), -1)
    product = matmul(
        matrices,
        columns,
        transpose_a=transpose_a,
        adjoint_a=adjoint_a,
        a_is_sparse=a_is_sparse,
        b_is_sparse=b_is_sparse,
    )
    return raw.Squeeze(product, [-1], name=name)


def solve(
    matrix: TensorLike, rhs: TensorLike, adjoint: bool = False, name: str | None = None
) -> Tensor:
    """The `x` for which `matrix @ x == rhs`, or the same with the adjoint of `matrix`.

    Raises `InvalidArgumentError` if a matrix is singular.
    """
    return raw.MatrixSolve(matrix, rhs, adjoint, name=name)


def cross(a: TensorLike, b: TensorLike, name: str | None = None) -> Tensor:
    """The cross products of vectors of three elements, in the last axis of equal shapes."""
    return raw.Cross(a, b, name=name)
