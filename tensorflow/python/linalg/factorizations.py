"""Cholesky, LU and QR factors, determinants and inverses of the matrices in the last two axes."""

from __future__ import annotations

from typing import Any

from tensorflow.python.debugging import assertions
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.graph.dependencies import control_dependencies
from tensorflow.python.ops import matrix_ops


def cholesky(input: TensorLike, name: str | None = None) -> Tensor:
    """The lower triangular `L` for which `input` is `L @ adjoint(L)`.

    Only the lower triangle is read. A matrix that is not positive definite gives NaN.
    """
    return raw.Cholesky(input, name=name)


def cholesky_solve(chol: TensorLike, rhs: TensorLike, name: str | None = None) -> Tensor:
    """Solves `A @ x = rhs`, given the Cholesky factor of `A`."""
    half = raw.MatrixTriangularSolve(chol, rhs)
    return raw.MatrixTriangularSolve(chol, half, adjoint=True, name=name)


def det(input: TensorLike, name: str | None = None) -> Tensor:
    """The determinant of each matrix."""
    return raw.MatrixDeterminant(input, name=name)


def slogdet(input: TensorLike, name: str | None = None) -> Any:
    """The sign of each determinant, and the logarithm of its absolute value."""
    return raw.LogMatrixDeterminant(input, name=name)


def logdet(matrix: TensorLike, name: str | None = None) -> Tensor:
    """The logarithm of the absolute value of each determinant."""
    return slogdet(matrix, name)[1]


def inv(input: TensorLike, adjoint: bool = False, name: str | None = None) -> Tensor:
    """The inverse of each matrix, or of its adjoint. An exactly singular one is an error."""
    return raw.MatrixInverse(input, adjoint, name=name)


def qr(input: TensorLike, full_matrices: bool = False, name: str | None = None) -> Any:
    """`q` with orthonormal columns and upper triangular `r`, whose product is `input`.

    With `full_matrices`, `q` is square even if the input is tall.
    """
    return raw.Qr(input, full_matrices, name=name)


def lu(input: TensorLike, output_idx_type: Any = dtypes.int32, name: str | None = None) -> Any:
    """The factors `L` and `U` in one matrix, and `p`: row `i` of `L @ U` is row `p[i]` of `input`.

    The diagonal is that of `U`. That of `L` is all ones.
    """
    return raw.Lu(input, output_idx_type, name=name)


def _checked_factors(
    lower_upper: TensorLike, perm: TensorLike, validate_args: bool
) -> tuple[Tensor, Tensor]:
    factors = convert_to_tensor(lower_upper, dtype_hint=dtypes.float32)
    order = convert_to_tensor(perm, dtype_hint=dtypes.int32)
    if factors.ndim is not None:
        if factors.ndim < 2 or not factors.shape[-2:-1].is_compatible_with(factors.shape[-1:]):
            raise ValueError(
                f"lower_upper must hold square matrices, but has shape {factors.shape}"
            )
        if order.ndim not in (None, factors.ndim - 1):
            raise ValueError(
                f"perm must have one axis less than lower_upper, but their shapes are "
                f"{order.shape} and {factors.shape}"
            )
    if validate_args:
        shape = raw.Shape(factors)
        checks = [
            assertions.assert_equal(
                raw.Rank(factors), raw.Rank(order) + 1, "perm has a wrong rank"
            ),
            assertions.assert_equal(shape[-2], shape[-1], "lower_upper must be square"),
        ]
        with control_dependencies(checks):
            factors = raw.Identity(factors)
    return factors, order


def _unit_lower(factors: Tensor) -> Tensor:
    ones = raw.OnesLike(matrix_ops.diag_part(factors))
    return matrix_ops.set_diag(matrix_ops.band_part(factors, -1, 0), ones)


def take_rows(matrices: Tensor, order: Tensor) -> Tensor:
    """Row `order[i]` of each matrix as its row `i`. The batches broadcast."""
    shape = raw.Shape(matrices)
    rows = raw.BroadcastArgs(shape[:-1], raw.Shape(order))
    whole = raw.ConcatV2([rows, shape[-1:]], 0)
    flat = raw.Pack([raw.Prod(rows[:-1], 0), shape[-2], shape[-1]])
    taken = raw.GatherV2(
        raw.Reshape(raw.BroadcastTo(matrices, whole), flat),
        raw.Reshape(raw.BroadcastTo(order, rows), flat[:2]),
        1,
        batch_dims=1,
    )
    return raw.Reshape(taken, whole)


def lu_reconstruct(
    lower_upper: TensorLike, perm: TensorLike, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """The matrices whose `lu` gave these results."""
    factors, order = _checked_factors(lower_upper, perm, validate_args)
    product = raw.BatchMatMulV2(_unit_lower(factors), matrix_ops.band_part(factors, 0, -1))
    inverse_order = raw.TopKV2(raw.Neg(order), raw.Shape(order)[-1])[1]
    return raw.Identity(take_rows(product, inverse_order), name=name)


def lu_solve(
    lower_upper: TensorLike,
    perm: TensorLike,
    rhs: TensorLike,
    validate_args: bool = False,
    name: str | None = None,
) -> Tensor:
    """Solves `A @ x = rhs`, given the results of `lu(A)`."""
    factors, order = _checked_factors(lower_upper, perm, validate_args)
    right = convert_to_tensor(rhs, dtype_hint=factors.dtype)
    if right.ndim is not None and (
        right.ndim < 2 or not factors.shape[-1:].is_compatible_with(right.shape[-2:-1])
    ):
        raise ValueError(
            f"lu_solve: rhs must hold matrices with as many rows as lower_upper, but their shapes "
            f"are {right.shape} and {factors.shape}"
        )
    half = raw.MatrixTriangularSolve(_unit_lower(factors), take_rows(right, order))
    return raw.MatrixTriangularSolve(factors, half, lower=False, name=name)


def lu_matrix_inverse(
    lower_upper: TensorLike, perm: TensorLike, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """The inverse of `A`, given the results of `lu(A)`."""
    factors, order = _checked_factors(lower_upper, perm, validate_args)
    identity = matrix_ops.eye(raw.Shape(factors)[-1], dtype=factors.dtype)
    return lu_solve(factors, order, identity, name=name)
