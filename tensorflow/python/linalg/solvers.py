"""Triangular, tridiagonal and least-squares systems."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.linalg.factorizations import cholesky_solve
from tensorflow.python.ops import complex_ops, matrix_ops


def triangular_solve(
    matrix: TensorLike,
    rhs: TensorLike,
    lower: bool = True,
    adjoint: bool = False,
    name: str | None = None,
) -> Tensor:
    """Solves with one triangle of each matrix, or with its adjoint. The batches broadcast."""
    return raw.MatrixTriangularSolve(matrix, rhs, lower, adjoint, name=name)


def banded_triangular_solve(
    bands: TensorLike,
    rhs: TensorLike,
    lower: bool = True,
    adjoint: bool = False,
    name: str | None = None,
) -> Tensor:
    """`triangular_solve` for diagonals packed as by `diag_part` with `align="LEFT_RIGHT"`."""
    return raw.BandedTriangularSolve(bands, rhs, lower, adjoint, name=name)


def lstsq(
    matrix: TensorLike,
    rhs: TensorLike,
    l2_regularizer: TensorLike = 0.0,
    fast: bool = True,
    name: str | None = None,
) -> Tensor:
    """The `x` that minimizes `|matrix @ x - rhs|`, and the shortest if several do.

    `fast` solves the normal equations with `l2_regularizer` added to their diagonal, which needs a
    well-conditioned problem. Otherwise any rank will do, and there is no regularization.
    """
    a = convert_to_tensor(matrix)
    rows, columns = (None, None) if a.ndim is None or a.ndim < 2 else a.shape.as_list()[-2:]
    penalty = convert_to_tensor(l2_regularizer, dtype_hint=dtypes.float64)
    if not fast or rows is None or columns is None:
        return raw.MatrixSolveLs(a, rhs, raw.Cast(penalty, dtypes.float64), fast, name=name)
    is_tall = rows >= columns
    gram = raw.BatchMatMulV2(a, a, adj_x=is_tall, adj_y=not is_tall)
    gram = matrix_ops.set_diag(gram, matrix_ops.diag_part(gram) + raw.Cast(penalty, a.dtype))
    if is_tall:
        return cholesky_solve(raw.Cholesky(gram), raw.BatchMatMulV2(a, rhs, adj_x=True), name)
    return raw.BatchMatMulV2(a, cholesky_solve(raw.Cholesky(gram), rhs), adj_x=True, name=name)


def _full_length(diagonal: Tensor, main: Tensor, is_above: bool) -> Tensor:
    """Gives a diagonal beside the main one the unused element that it may lack."""
    length, size = (None if x.ndim is None else x.shape[-1] for x in (diagonal, main))
    if length is None or size is None or length == size:
        return diagonal
    if length != size - 1:
        raise ValueError(f"beside a diagonal of {size} elements there cannot be one of {length}")
    zero = raw.ZerosLike(main[..., :1])
    return raw.ConcatV2([diagonal, zero] if is_above else [zero, diagonal], -1)


def _compact(diagonals: Any, diagonals_format: str) -> Tensor:
    if diagonals_format == "sequence":
        if not isinstance(diagonals, (tuple, list)) or len(diagonals) != 3:
            raise ValueError("diagonals in the sequence format must be a list or tuple of three")
        above, main, below = map(convert_to_tensor, diagonals)
        rows = [_full_length(above, main, True), main, _full_length(below, main, False)]
        return raw.Pack(rows, axis=-2)
    if diagonals_format not in ("compact", "matrix"):
        raise ValueError(
            f"diagonals_format must be 'compact', 'sequence' or 'matrix', not {diagonals_format!r}"
        )
    x = convert_to_tensor(diagonals)
    if x.ndim is not None:
        height = 3 if diagonals_format == "compact" or x.ndim < 2 else x.shape[-1]
        if not x.shape[-2:].is_compatible_with([height, None]):
            raise ValueError(
                f"diagonals in the {diagonals_format} format cannot have shape {x.shape}"
            )
    if diagonals_format == "compact":
        return x
    if x.ndim is not None and x.shape[-1] == 1:
        return raw.ConcatV2([x, x, x], -2)
    return matrix_ops.diag_part(x, k=(-1, 1), align="LEFT_RIGHT")


def tridiagonal_solve(
    diagonals: Any,
    rhs: TensorLike,
    diagonals_format: str = "compact",
    transpose_rhs: bool = False,
    conjugate_rhs: bool = False,
    name: str | None = None,
    partial_pivoting: bool = True,
    perturb_singular: bool = False,
) -> Tensor:
    """Solves tridiagonal systems for vectors or matrices. A singular one gives NaN.

    The diagonals, from the highest down, are the rows of a "compact" tensor or a "sequence", with
    the last above and the first below unused; or they are taken from a square "matrix". With
    `perturb_singular`, pivots within rounding of zero are moved away from it.
    """
    if perturb_singular and not partial_pivoting:
        raise ValueError("tridiagonal_solve: perturb_singular needs partial_pivoting")
    bands, right = _compact(diagonals, diagonals_format), convert_to_tensor(rhs)
    is_vector = bands.ndim is not None and right.ndim == bands.ndim - 1
    if conjugate_rhs:
        right = complex_ops.conj(right)
    if is_vector:
        right = raw.ExpandDims(right, -1)
    elif transpose_rhs:
        right = matrix_ops.matrix_transpose(right)
    if not bands.shape[:-2].concatenate(bands.shape[-1:]).is_compatible_with(right.shape[:-1]):
        raise ValueError(
            f"tridiagonal_solve: diagonals of shape {bands.shape} do not fit rhs of {right.shape}"
        )
    x = raw.TridiagonalSolve(bands, right, partial_pivoting, perturb_singular, name=name)
    return raw.Squeeze(x, [-1]) if is_vector else x


def tridiagonal_matmul(
    diagonals: Any, rhs: TensorLike, diagonals_format: str = "compact", name: str | None = None
) -> Tensor:
    """The product of tridiagonal matrices, in a format of `tridiagonal_solve`, with `rhs`."""
    above, main, below = raw.Split(-2, _compact(diagonals, diagonals_format), 3)
    return raw.TridiagonalMatMul(above, main, below, rhs, name=name)
