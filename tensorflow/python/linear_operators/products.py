"""Products of operators: as matrices, and Kronecker's."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import Any, ClassVar

from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.linear_operators import shapes
from tensorflow.python.linear_operators.base import LinearOperator, require_hint
from tensorflow.python.linear_operators.derived import LinearOperatorAdjoint
from tensorflow.python.linear_operators.stored import LinearOperatorLowerTriangular
from tensorflow.python.linear_operators.structured import (
    StructuredOperator,
    arguments,
)
from tensorflow.python.ops import matrix_ops
from tensorflow.python.ops.cast_ops import cast


def operator_list(operators: Any) -> list[LinearOperator]:
    """Requires one or more operators of one dtype."""
    if isinstance(operators, LinearOperator):
        raise TypeError("Expected a list of operators, but got a single one.")
    operators = list(operators)
    if not operators:
        raise ValueError("Expected a non-empty list of operators.")
    if not all(isinstance(each, LinearOperator) for each in operators):
        raise TypeError(f"Expected a list of LinearOperators, but got {operators}.")
    if len({each.dtype for each in operators}) > 1:
        raise TypeError(f"Expected operators of one dtype: {[each.dtype for each in operators]}.")
    return operators


def inherit_hints(hints: dict[str, Any], operators: Sequence[LinearOperator], *names: str) -> None:
    """Sets those of the named hints that all the operators have."""
    for name in names:
        if all(getattr(each, name) for each in operators):
            require_hint(hints, name, True, "it holds for all the operators that make this one")


def _are_adjoints(a: LinearOperator, b: LinearOperator) -> bool:
    return bool(a is b and a.is_self_adjoint) or any(
        isinstance(x, LinearOperatorAdjoint) and x.operator is y for x, y in ((a, b), (b, a))
    )


class Combination(StructuredOperator):
    """An operator that is made of a list of others."""

    _FIELDS: ClassVar = {"operators": 0}
    _operators: Any

    @property
    def operators(self) -> Any:
        """The operators that make this one."""
        return self._operators

    def _parts(self) -> Sequence[LinearOperator]:
        """The operators whose determinants make this one's."""
        return self._operators

    def _has_square_parts(self) -> bool:
        return all(each.is_square is not False for each in self._parts())

    def _multiplicity(self, part: LinearOperator) -> Any:
        """How often the determinant of `part` is a factor."""
        return 1

    def _full_batch(self, tensor: Tensor, core_rank: int = 0) -> Tensor:
        return shapes.with_batch(tensor, self.batch_shape_tensor(), core_rank)

    def _determinant(self) -> Tensor:
        if not self._has_square_parts():
            return super()._determinant()
        factors = (each.determinant() ** self._multiplicity(each) for each in self._parts())
        return self._full_batch(functools.reduce(raw.Mul, factors))

    def _log_abs_determinant(self) -> Tensor:
        if not self._has_square_parts():
            return super()._log_abs_determinant()
        terms = (each.log_abs_determinant() * self._multiplicity(each) for each in self._parts())
        return self._full_batch(functools.reduce(raw.AddV2, terms))

    def _assert_non_singular(self) -> Any:
        if not self._has_square_parts():
            return super()._assert_non_singular()
        return [each.assert_non_singular() for each in self._parts()][-1]


class LinearOperatorComposition(Combination):
    """The matrix product of `operators`, of which the last acts first."""

    def __init__(
        self,
        operators: Any,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str | None = None,
    ) -> None:
        given = arguments(locals())
        hints = dict(given)
        self._operators = operators = operator_list(operators)
        for left, right in itertools.pairwise(operators):
            left.domain_dimension.assert_is_compatible_with(right.range_dimension)
        inherit_hints(hints, operators, "is_non_singular")
        if all(map(_are_adjoints, operators, reversed(operators))):
            require_hint(hints, "is_self_adjoint", True, "the product has the form A @ A.H")
            middle = operators[len(operators) // 2]
            is_definite = len(operators) % 2 == 0 or middle.is_positive_definite
            if hints["is_non_singular"] and is_definite:
                require_hint(hints, "is_positive_definite", True, "it is A @ A.H, and invertible")
        self._initialize(operators[0].dtype, given, hints, "_o_".join(x.name for x in operators))

    def _measure(self, m: Any) -> Any:
        each = [m.of(operator) for operator in self._operators]
        return m.matrices([shape[:-2] for shape in each], each[0][-2], each[-1][-1])

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        for operator in self._operators if adjoint else reversed(self._operators):
            x = operator.matmul(x, adjoint=adjoint)
        return x

    def _apply_inverse(self, rhs: Tensor, adjoint: bool) -> Tensor:
        if not self._has_square_parts():
            return self._dense_solve(rhs, adjoint)
        for operator in reversed(self._operators) if adjoint else self._operators:
            rhs = operator.solve(rhs, adjoint=adjoint)
        return rhs

    def _linop_cholesky(self) -> LinearOperator:
        first, last = self._operators[0], self._operators[-1]
        is_triangular = isinstance(first, LinearOperatorLowerTriangular)
        if len(self._operators) != 2 or not is_triangular or not _are_adjoints(first, last):
            return super()._linop_cholesky()
        # The first is the factor already, but for the signs of its columns.
        factor = first.to_dense() / raw.Sign(first.diag_part())[..., None, :]
        return LinearOperatorLowerTriangular(factor, is_non_singular=True)


def _outer_product(vectors: Sequence[Tensor]) -> Tensor:
    def pair(a: Tensor, b: Tensor) -> Tensor:
        size = raw.Shape(a)[-1] * raw.Shape(b)[-1]
        return shapes.reshape_core(a[..., None] * b[..., None, :], 2, [size])

    return functools.reduce(pair, vectors)


class Termwise(Combination):
    """A combination whose adjoint, inverse and Cholesky factor combine those of its operators."""

    def _linop_adjoint(self) -> LinearOperator:
        return self._rebuilt(operators=[each.adjoint() for each in self._operators])

    def _linop_inverse(self) -> LinearOperator:
        if not self._has_square_parts():
            return super()._linop_inverse()
        return self._rebuilt(operators=[each.inverse() for each in self._operators])

    def _linop_cholesky(self) -> LinearOperator:
        if not all(each._can_use_cholesky() for each in self._operators):
            return super()._linop_cholesky()
        factors = [each.cholesky() for each in self._operators]
        return self._rebuilt(operators=factors, is_self_adjoint=None, is_positive_definite=None)


class LinearOperatorKronecker(Termwise):
    """The Kronecker product of `operators`."""

    def __init__(
        self,
        operators: Any,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str | None = None,
    ) -> None:
        given = arguments(locals())
        hints = dict(given)
        self._operators = operators = operator_list(operators)
        inherit_hints(hints, operators, "is_non_singular", "is_self_adjoint")
        if all(each.is_self_adjoint for each in operators):
            inherit_hints(hints, operators, "is_positive_definite")
        self._initialize(operators[0].dtype, given, hints, "_x_".join(x.name for x in operators))

    def _measure(self, m: Any) -> Any:
        each = [m.of(operator) for operator in self._operators]
        rows, columns = (m.product([shape[axis] for shape in each]) for axis in (-2, -1))
        return m.matrices([shape[:-2] for shape in each], rows, columns)

    def _through_each(self, x: Tensor, method: str, adjoint: bool) -> Tensor:
        """Each operator acts on the leading factor of the rows, which then moves to the end."""
        columns = raw.Shape(x)[-1]
        for operator in self._operators:
            size = operator.shape_tensor()[-2 if adjoint else -1]
            rest = raw.Prod(raw.Shape(x)[-2:], 0) // raw.Maximum(size, 1)
            x = getattr(operator, method)(shapes.reshape_core(x, 2, [size, rest]), adjoint=adjoint)
            x = matrix_ops.matrix_transpose(x)
        rows = self.shape_tensor()[-1 if adjoint else -2]
        return matrix_ops.matrix_transpose(shapes.reshape_core(x, 2, [columns, rows]))

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        return self._through_each(x, "matmul", adjoint)

    def _apply_inverse(self, rhs: Tensor, adjoint: bool) -> Tensor:
        if not self._has_square_parts():
            return self._dense_solve(rhs, adjoint)
        return self._through_each(rhs, "solve", adjoint)

    def _multiplicity(self, part: LinearOperator) -> Any:
        return cast(self.range_dimension_tensor() // part.range_dimension_tensor(), self.dtype)

    def _diag_part(self) -> Tensor:
        if not all(each.is_square for each in self._operators):
            return super()._diag_part()
        return _outer_product([each.diag_part() for each in self._operators])

    def _eigvals(self) -> Tensor:
        if not all(each.is_self_adjoint for each in self._operators):
            return super()._eigvals()
        return _outer_product([cast(each.eigvals(), self.dtype) for each in self._operators])

    def _cond(self) -> Tensor:
        if not self._has_square_parts():
            return super()._cond()
        return functools.reduce(raw.Mul, (each.cond() for each in self._operators))
