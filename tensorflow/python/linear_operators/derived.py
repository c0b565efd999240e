"""Operators made of one other: its adjoint, its inverse, or an update of low rank."""

from __future__ import annotations

from typing import Any, ClassVar

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import Dimension
from tensorflow.python.linear_operators.base import LinearOperator, require_hint
from tensorflow.python.linear_operators.diagonal import LinearOperatorDiag, LinearOperatorIdentity
from tensorflow.python.linear_operators.stored import LinearOperatorFullMatrix
from tensorflow.python.linear_operators.structured import (
    StructuredOperator,
    arguments,
    hints_of,
    parameter,
)
from tensorflow.python.ops import complex_ops, matmul_ops, matrix_ops


class _View(StructuredOperator):
    """It has the hints of `operator`, and fails the same assertions."""

    _FIELDS: ClassVar = {"operator": 0}

    def _initialize_view(self, given: dict[str, Any], suffix: str) -> None:
        self._operator = operator = given["operator"]
        hints = dict(given)
        for hint, value in hints_of(operator).items():
            if value is not None:
                require_hint(hints, hint, bool(value), "the operator's own hint differs")
        self._initialize(operator.dtype, given, hints, operator.name + suffix)

    @property
    def operator(self) -> Any:
        """The operator that this one is made from."""
        return self._operator

    def _measure(self, m: Any) -> Any:
        shape = m.of(self._operator)
        return m.matrices([shape[:-2]], shape[-1], shape[-2])

    def _cond(self) -> Tensor:
        return self._operator.cond()

    def _assert_non_singular(self) -> Any:
        return self._operator.assert_non_singular()

    def _assert_positive_definite(self) -> Any:
        return self._operator.assert_positive_definite()

    def _assert_self_adjoint(self) -> Any:
        return self._operator.assert_self_adjoint()


class LinearOperatorAdjoint(_View):
    """The conjugate transpose of `operator`."""

    def __init__(
        self,
        operator: LinearOperator,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str | None = None,
    ) -> None:
        self._initialize_view(arguments(locals()), "_adjoint")

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        return self._operator.matmul(x, adjoint=not adjoint)

    def _apply_inverse(self, rhs: Tensor, adjoint: bool) -> Tensor:
        return self._operator.solve(rhs, adjoint=not adjoint)

    def _determinant(self) -> Tensor:
        return complex_ops.conj(self._operator.determinant())

    def _log_abs_determinant(self) -> Tensor:
        return self._operator.log_abs_determinant()

    def _to_dense(self) -> Tensor:
        return matrix_ops.adjoint(self._operator.to_dense())

    def _diag_part(self) -> Tensor:
        return complex_ops.conj(self._operator.diag_part())

    def _eigvals(self) -> Tensor:
        return complex_ops.conj(self._operator._eigvals())

    def _linop_adjoint(self) -> LinearOperator:
        return self._operator


class LinearOperatorInversion(_View):
    """The inverse of `operator`, which multiplies by solving."""

    def __init__(
        self,
        operator: LinearOperator,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str | None = None,
    ) -> None:
        self._initialize_view(arguments(locals()), "_inv")
        if self.is_square is False or self.is_non_singular is False:
            raise ValueError("Only a square, non-singular operator has an inverse.")

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        return self._operator.solve(x, adjoint=adjoint)

    def _apply_inverse(self, rhs: Tensor, adjoint: bool) -> Tensor:
        return self._operator.matmul(rhs, adjoint=adjoint)

    def _determinant(self) -> Tensor:
        return 1 / self._operator.determinant()

    def _log_abs_determinant(self) -> Tensor:
        return -self._operator.log_abs_determinant()

    def _eigvals(self) -> Tensor:
        return 1 / self._operator._eigvals()

    def _linop_inverse(self) -> LinearOperator:
        return self._operator


class LinearOperatorLowRankUpdate(StructuredOperator):
    """`base_operator + u @ diag(diag_update) @ v^H`, where `v` is by default `u`.

    Solving and determinants cost little more than those of `base_operator`, unless it is singular.
    """

    _FIELDS: ClassVar = {"base_operator": 0, "u": 2, "diag_update": 1, "v": 2}
    _OPTIONS = ("is_diag_update_positive",)

    def __init__(
        self,
        base_operator: LinearOperator,
        u: Any,
        diag_update: Any = None,
        v: Any = None,
        is_diag_update_positive: bool | None = None,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str = "LinearOperatorLowRankUpdate",
    ) -> None:
        given = arguments(locals())
        hints, dtype = dict(given), base_operator.dtype
        if diag_update is None:
            require_hint(hints, "is_diag_update_positive", True, "the default update is all ones")
        self._is_diag_update_positive = is_positive = hints["is_diag_update_positive"]
        if base_operator.is_self_adjoint and v is None and (is_positive or not dtype.is_complex):
            require_hint(hints, "is_self_adjoint", True, "so are the base and the update")
            if is_positive and base_operator.is_positive_definite:
                require_hint(hints, "is_positive_definite", True, "the base is, and it grows")
        self._base_operator = base_operator
        self._u = parameter(u, "u", 2, dtype)
        self._v = None if v is None else parameter(v, "v", 2, dtype)
        self._diag_update = (
            None if diag_update is None else parameter(diag_update, "diag_update", 1, dtype)
        )
        base_operator.range_dimension.assert_is_compatible_with(self._u.shape[-2])
        base_operator.domain_dimension.assert_is_compatible_with(self.v.shape[-2])
        for other in (self.v, self.diag_operator):
            Dimension(self._u.shape[-1]).assert_is_compatible_with(other.shape[-1])
        self._initialize(dtype, given, hints)

    @property
    def base_operator(self) -> Any:
        """The operator that is updated."""
        return self._base_operator

    @property
    def u(self) -> Any:
        """The update's left factor."""
        return self._u

    @property
    def v(self) -> Any:
        """The update's right factor."""
        return self._u if self._v is None else self._v

    @property
    def diag_update(self) -> Any:
        """The update's diagonal, or None."""
        return self._diag_update

    @property
    def is_diag_update_positive(self) -> Any:
        """The hint that the diagonal is positive."""
        return self._is_diag_update_positive

    @property
    def diag_operator(self) -> LinearOperator:
        """The update's diagonal, as an operator."""
        if self._diag_update is None:
            return LinearOperatorIdentity(raw.Shape(self._u)[-1], dtype=self._u.dtype)
        is_positive = self._is_diag_update_positive
        return LinearOperatorDiag(self._diag_update, is_positive_definite=is_positive)

    def _measure(self, m: Any) -> Any:
        base = m.of(self._base_operator)
        batches = [base[:-2], m.of(self._u)[:-2], m.of(self.v)[:-2]]
        if self._diag_update is not None:
            batches.append(m.of(self._diag_update)[:-1])
        return m.matrices(batches, base[-2], base[-1])

    def _factors(self, adjoint: bool = False) -> tuple[Tensor, Tensor]:
        """`left` and `right`, for which the update or its adjoint is `left @ right^H`."""
        left, right = convert_to_tensor(self._u), convert_to_tensor(self.v)
        if self._diag_update is not None:
            left = left * raw.ExpandDims(self._diag_update, -2)
        return (right, left) if adjoint else (left, right)

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        left, right = self._factors(adjoint)
        update = matmul_ops.matmul(left, matmul_ops.matmul(right, x, adjoint_a=True))
        return self._base_operator.matmul(x, adjoint=adjoint) + update

    def _capacitance(self, adjoint: bool = False) -> tuple[Tensor, LinearOperator]:
        """The base's solution for `left`, and the small matrix of Woodbury's identity."""
        left, right = self._factors(adjoint)
        solved = self._base_operator.solve(left, adjoint=adjoint)
        small = matmul_ops.matmul(right, solved, adjoint_a=True)
        return solved, LinearOperatorFullMatrix(
            matrix_ops.set_diag(small, matrix_ops.diag_part(small) + 1)
        )

    def _can_use_base(self) -> bool:
        return self._base_operator.is_non_singular is not False

    def _apply_inverse(self, rhs: Tensor, adjoint: bool) -> Tensor:
        if not self._can_use_base():
            return self._dense_solve(rhs, adjoint)
        solved, small = self._capacitance(adjoint)
        first = self._base_operator.solve(rhs, adjoint=adjoint)
        weights = small.solve(matmul_ops.matmul(self._factors(adjoint)[1], first, adjoint_a=True))
        return first - matmul_ops.matmul(solved, weights)

    def _determinant(self) -> Tensor:
        if not self._can_use_base():
            return super()._determinant()
        return self._base_operator.determinant() * self._capacitance()[1].determinant()

    def _log_abs_determinant(self) -> Tensor:
        if not self._can_use_base():
            return super()._log_abs_determinant()
        small = self._capacitance()[1]
        return self._base_operator.log_abs_determinant() + small.log_abs_determinant()

    def _diag_part(self) -> Tensor:
        diagonal = self._base_operator.diag_part()
        left, right = (each[..., : raw.Shape(diagonal)[-1], :] for each in self._factors())
        return diagonal + raw.Sum(left * complex_ops.conj(right), -1)
