"""Products of operators that keep their structure, and operators in `tf.linalg`'s functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import dispatch
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.linalg import factorizations
from tensorflow.python.linear_operators.base import HINTS, LinearOperator
from tensorflow.python.linear_operators.blocks import LinearOperatorBlockDiag
from tensorflow.python.linear_operators.derived import (
    LinearOperatorAdjoint,
    LinearOperatorInversion,
)
from tensorflow.python.linear_operators.diagonal import (
    LinearOperatorDiag,
    LinearOperatorIdentity,
    LinearOperatorScaledIdentity,
    LinearOperatorZeros,
)
from tensorflow.python.linear_operators.fourier import Circulant
from tensorflow.python.linear_operators.products import LinearOperatorComposition, operator_list
from tensorflow.python.linear_operators.stored import LinearOperatorLowerTriangular
from tensorflow.python.ops import matmul_ops, matrix_ops

__all__ = ["LinearOperatorAdjoint", "LinearOperatorInversion"]


def cholesky_factor(matrix: Tensor) -> LinearOperator:
    """The operator of a dense Cholesky factor."""
    return LinearOperatorLowerTriangular(matrix, is_non_singular=True, is_self_adjoint=False)


def _product_hints(a: LinearOperator, b: LinearOperator, commute: bool = False) -> dict[str, Any]:
    hints: dict[str, Any] = dict.fromkeys(HINTS)
    if a.is_square and b.is_square:
        either = (a.is_non_singular, b.is_non_singular)
        hints.update(
            is_square=True, is_non_singular=False if False in either else all(either) or None
        )
    if commute:
        hints["is_self_adjoint"] = (a.is_self_adjoint and b.is_self_adjoint) or None
        hints["is_positive_definite"] = (a._can_use_cholesky() and b._can_use_cholesky()) or None
    return hints


def _adds_no_batch(a: LinearOperator, b: LinearOperator) -> bool:
    """Whether `a`'s batch shape is sure to broadcast to `b`'s."""
    own = a.batch_shape
    return own.rank == 0 or (own.is_fully_defined() and own == b.batch_shape)


def _have_matching_blocks(a: LinearOperator, b: LinearOperator) -> bool:
    if not isinstance(a, LinearOperatorBlockDiag) or not isinstance(b, LinearOperatorBlockDiag):
        return False
    inner = [each.shape[-1] for each in a.operators]
    return None not in inner and inner == [each.shape[-2] for each in b.operators]


def product(a: Any, b: Any) -> LinearOperator:
    """The operator `a @ b`, of as simple a class as can hold it."""
    a.domain_dimension.assert_is_compatible_with(b.range_dimension)
    operator_list([a, b])
    for this, other in ((a, b), (b, a)):
        if isinstance(this, LinearOperatorIdentity) and _adds_no_batch(this, other):
            return other
        if (
            isinstance(this, LinearOperatorZeros)
            and other.is_square
            and _adds_no_batch(other, this)
        ):
            return this
    scaled, diagonal = (
        LinearOperatorScaledIdentity,
        (LinearOperatorDiag, LinearOperatorScaledIdentity),
    )
    triangular = LinearOperatorLowerTriangular
    hints, commuting = _product_hints(a, b), _product_hints(a, b, commute=True)
    if isinstance(a, scaled) and isinstance(b, scaled):
        return a._rebuilt(multiplier=a.multiplier * b.multiplier, **commuting)
    if isinstance(a, diagonal) and isinstance(b, diagonal):
        return LinearOperatorDiag(a.diag_part() * b.diag_part(), **commuting)
    if isinstance(a, LinearOperatorDiag) and isinstance(b, triangular):
        return triangular(a.diag_part()[..., None] * b.to_dense(), **hints)
    if isinstance(a, triangular) and isinstance(b, LinearOperatorDiag):
        return triangular(a.to_dense() * b.diag_part()[..., None, :], **hints)
    if isinstance(a, Circulant) and type(a) is type(b) and a.block_shape == b.block_shape:
        is_alike = a.spectrum.dtype == b.spectrum.dtype
        first, second = (x.spectrum if is_alike else x._complex_spectrum() for x in (a, b))
        return a._rebuilt(spectrum=first * second, **commuting)
    if _have_matching_blocks(a, b):
        return LinearOperatorBlockDiag(list(map(product, a.operators, b.operators)), **hints)
    return LinearOperatorComposition([a, b], **hints)


def _matmul(
    a: Any,
    b: Any,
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
) -> Any:
    if transpose_a or transpose_b or a_is_sparse or b_is_sparse or output_type is not None:
        raise ValueError("With a LinearOperator, matmul takes only adjoint_a and adjoint_b.")
    if isinstance(a, LinearOperator):
        return a.matmul(b, adjoint_a, adjoint_b, name or "matmul")
    return matrix_ops.adjoint(b.matmul(a, not adjoint_b, not adjoint_a, name or "matmul"))


def _solve(matrix: Any, rhs: Any, adjoint: bool = False, name: str | None = None) -> Any:
    if not isinstance(matrix, LinearOperator):
        raise ValueError("If `rhs` is a LinearOperator, `matrix` must be one too.")
    return matrix.solve(rhs, adjoint, name=name or "solve")


def _inverse(input: LinearOperator, adjoint: bool = False, name: str | None = None) -> Any:
    return (input.H if adjoint else input).inverse(name or "inverse")


def _logdet(matrix: LinearOperator, name: str | None = None) -> Tensor:
    if not matrix._can_use_cholesky():
        raise ValueError("logdet needs an operator that is self-adjoint and positive definite.")
    return matrix.log_abs_determinant(name or "logdet")


def _as_method(api: Callable[..., Any], method: str) -> Callable[..., Any]:
    def handler(*args: Any, **kwargs: Any) -> Any:
        _, operator, rest, kwargs = dispatch.split_arguments(api, 0, args, kwargs)
        name = kwargs.pop("name", rest[0] if rest else None)
        if kwargs or len(rest) > 1:
            raise ValueError(f"With a LinearOperator, {api.__name__} takes no other arguments.")
        return getattr(operator, method)(name or method)

    return handler


def register_handlers() -> None:
    """Runs once, when the first operator is made."""
    methods: dict[Callable[..., Any], str] = {
        matrix_ops.adjoint: "adjoint",
        matrix_ops.diag_part: "diag_part",
        matrix_ops.trace: "trace",
        factorizations.cholesky: "cholesky",
        factorizations.det: "determinant",
    }
    handlers: dict[Callable[..., Any], Callable[..., Any]] = {
        matmul_ops.matmul: _matmul,
        matmul_ops.solve: _solve,
        factorizations.inv: _inverse,
        factorizations.logdet: _logdet,
        **{api: _as_method(api, method) for api, method in methods.items()},
    }
    for api, handler in handlers.items():
        dispatch.register(api, LinearOperator, handler)
