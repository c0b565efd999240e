"""Operators that store their entries: all, a triangle, or three diagonals."""

from __future__ import annotations

from typing import Any, ClassVar

from tensorflow.python.debugging import assertions
from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.linalg import solvers
from tensorflow.python.linear_operators import shapes
from tensorflow.python.linear_operators.base import require_hint
from tensorflow.python.linear_operators.structured import (
    KnownEigenvalues,
    StructuredOperator,
    arguments,
    parameter,
)
from tensorflow.python.ops import complex_ops, matmul_ops, matrix_ops


def _inexact(value: Any, name: str, rank: int) -> Any:
    value = parameter(value, name, rank)
    if not value.dtype.is_floating and not value.dtype.is_complex:
        raise TypeError(f"`{name}` must be real or complex, but has dtype {value.dtype}.")
    return value


class LinearOperatorFullMatrix(StructuredOperator):
    """The matrices `matrix`, as an operator."""

    _FIELDS: ClassVar = {"matrix": 2}

    def __init__(
        self,
        matrix: Any,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str = "LinearOperatorFullMatrix",
    ) -> None:
        given = arguments(locals())
        self._matrix = _inexact(matrix, "matrix", 2)
        self._initialize(self._matrix.dtype, given)

    @property
    def matrix(self) -> Any:
        """The matrices."""
        return self._matrix

    def _measure(self, m: Any) -> Any:
        return m.of(self._matrix)

    def _to_dense(self) -> Tensor:
        return convert_to_tensor(self._matrix)

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        return matmul_ops.matmul(self._to_dense(), x, adjoint_a=adjoint)


class LinearOperatorLowerTriangular(KnownEigenvalues):
    """The lower triangles of the square matrices `tril`. The rest is not read."""

    _FIELDS: ClassVar = {"tril": 2}

    def __init__(
        self,
        tril: Any,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str = "LinearOperatorLowerTriangular",
    ) -> None:
        given = arguments(locals())
        hints = dict(given)
        require_hint(hints, "is_square", True, "only square triangular operators are supported")
        self._tril = parameter(tril, "tril", 2)
        self._initialize(self._tril.dtype, given, hints)

    @property
    def tril(self) -> Any:
        """The matrices that were given."""
        return self._tril

    def _measure(self, m: Any) -> Any:
        return m.of(self._tril)

    def _to_dense(self) -> Tensor:
        return matrix_ops.band_part(self._tril, -1, 0)

    def _diag_part(self) -> Tensor:
        return matrix_ops.diag_part(self._tril)

    def _eigvals(self) -> Tensor:
        return self._diag_part()

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        return matmul_ops.matmul(self._to_dense(), x, adjoint_a=adjoint)

    def _apply_inverse(self, rhs: Tensor, adjoint: bool) -> Tensor:
        return solvers.triangular_solve(self._to_dense(), rhs, True, adjoint)


def _from_next(x: Tensor) -> Tensor:
    """Moves each row up by one."""
    return raw.ConcatV2([x[..., 1:, :], raw.ZerosLike(x[..., :1, :])], -2)


def _from_previous(x: Tensor) -> Tensor:
    return raw.ConcatV2([raw.ZerosLike(x[..., :1, :]), x[..., :-1, :]], -2)


class LinearOperatorTridiag(StructuredOperator):
    """Tridiagonal matrices, in one of the formats of `tf.linalg.tridiagonal_solve`."""

    _FIELDS: ClassVar = {"diagonals": 2}
    _OPTIONS = ("diagonals_format",)

    def __init__(
        self,
        diagonals: Any,
        diagonals_format: str = "compact",
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str = "LinearOperatorTridiag",
    ) -> None:
        given = arguments(locals())
        if diagonals_format not in ("compact", "matrix", "sequence"):
            raise ValueError(
                "diagonals_format must be 'compact', 'matrix' or 'sequence', but is "
                f"{diagonals_format!r}."
            )
        self._diagonals_format = diagonals_format
        self._diagonals: Any
        if diagonals_format == "sequence":
            above, main, below = (parameter(each, "diagonals", 1) for each in diagonals)
            self._diagonals = [above, main, below]
        else:
            self._diagonals = main = parameter(diagonals, "diagonals", 2)
        self._initialize(main.dtype, given)

    @property
    def diagonals(self) -> Any:
        """The diagonals, as they were given."""
        return self._diagonals

    @property
    def diagonals_format(self) -> Any:
        """ "compact", "matrix" or "sequence"."""
        return self._diagonals_format

    def _core_ranks(self) -> dict[str, int]:
        return {"diagonals": 1 if self._diagonals_format == "sequence" else 2}

    def _measure(self, m: Any) -> Any:
        if self._diagonals_format == "sequence":
            each = [m.of(diagonal) for diagonal in self._diagonals]
            return m.matrices([shape[:-1] for shape in each], each[1][-1], each[1][-1])
        shape = m.of(self._diagonals)
        return m.matrices([shape[:-2]], shape[-1], shape[-1])

    def _bands(self, adjoint: bool) -> list[Tensor]:
        """For each row, its entries after, on and before the diagonal, as columns."""
        if self._diagonals_format == "sequence":
            compact = raw.Pack(shapes.with_common_batch(list(self._diagonals), 1), -2)
        elif self._diagonals_format == "matrix":
            compact = matrix_ops.diag_part(self._diagonals, k=(-1, 1), align="LEFT_RIGHT")
        else:
            compact = convert_to_tensor(self._diagonals)
        above, main, below = (compact[..., i, :, None] for i in range(3))
        # The entries that lie outside the matrix may hold anything.
        above, below = _from_previous(above), _from_next(below)
        if adjoint:
            return [complex_ops.conj(each) for each in (below, main, above)]
        return [_from_next(above), main, _from_previous(below)]

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        above, main, below = self._bands(adjoint)
        return above * _from_next(x) + main * x + below * _from_previous(x)

    def _apply_inverse(self, rhs: Tensor, adjoint: bool) -> Tensor:
        compact = raw.Pack([band[..., 0] for band in self._bands(adjoint)], -2)
        compact, rhs = shapes.with_common_batch([compact, rhs], 2)
        return solvers.tridiagonal_solve(compact, rhs)

    def _diag_part(self) -> Tensor:
        return self._bands(False)[1][..., 0]

    def _assert_self_adjoint(self) -> Any:
        own, adjoint = (raw.Pack(self._bands(each)) for each in (False, True))
        return assertions.assert_equal(own, adjoint, "The operator is not self-adjoint.")
