"""Operators that are arranged in blocks, and that also act on lists of matching blocks."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.name_scope import name_scope
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.linear_operators import shapes
from tensorflow.python.linear_operators.base import HINTS, LinearOperator, require_hint
from tensorflow.python.linear_operators.products import (
    Combination,
    Termwise,
    inherit_hints,
    operator_list,
)
from tensorflow.python.linear_operators.stored import LinearOperatorFullMatrix
from tensorflow.python.linear_operators.structured import (
    arguments,
)
from tensorflow.python.ops import matrix_ops
from tensorflow.python.ops.cast_ops import cast


def _stacked(blocks: Sequence[Tensor], core_rank: int) -> Tensor:
    """Concatenates along the first of the last `core_rank` axes."""
    blocks = shapes.with_common_batch(blocks, core_rank)
    return raw.ConcatV2(blocks, -core_rank) if len(blocks) > 1 else blocks[0]


class _Blocked(Combination):
    """`_parts` are the blocks on the diagonal."""

    def _all_blocks(self) -> Sequence[LinearOperator]:
        return self._parts()

    def _multiply_blocks(self, x: list[Tensor], adjoint: bool) -> list[Tensor]:
        raise NotImplementedError

    def _solve_blocks(self, rhs: list[Tensor], adjoint: bool) -> list[Tensor]:
        raise NotImplementedError

    def _measure(self, m: Any) -> Any:
        diagonal = [m.of(each) for each in self._parts()]
        rows, columns = (m.sum([shape[axis] for shape in diagonal]) for axis in (-2, -1))
        return m.matrices([m.of(each)[:-2] for each in self._all_blocks()], rows, columns)

    def _split(self, x: Tensor, own_axis: int) -> list[Tensor]:
        sizes = [each.shape_tensor()[own_axis] for each in self._parts()]
        return raw.SplitV(x, sizes, -2, len(sizes))

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        return _stacked(self._multiply_blocks(self._split(x, -2 if adjoint else -1), adjoint), 2)

    def _apply_inverse(self, rhs: Tensor, adjoint: bool) -> Tensor:
        if not self._has_square_parts():
            return self._dense_solve(rhs, adjoint)
        return _stacked(self._solve_blocks(self._split(rhs, -1), adjoint), 2)

    def _as_blocks(self, x: Any, rank: int) -> list[Tensor] | None:
        """The items of `x`, if it lists a tensor of `rank` or more axes for each block."""
        if not isinstance(x, (list, tuple)) or len(x) != len(self._parts()):
            return None
        blocks = [convert_to_tensor(each, dtype_hint=self.dtype) for each in x]
        if any(each.ndim is not None and each.ndim < rank for each in blocks):
            return None
        # Plain nested lists may just as well spell one tensor.
        if all(isinstance(each, (list, tuple)) for each in x) and len(x) > 1:
            sizes = {each.shape[-rank] for each in blocks}
            if len(sizes) == 1 and sizes <= {self.shape[-2], self.shape[-1]}:
                return None
        return blocks

    def _on_matrices(self, act: Any, x: Any, adjoint: bool, adjoint_arg: bool, name: str) -> Any:
        if (blocks := self._as_blocks(x, 2)) is None:
            return None
        with name_scope(name):
            blocks = [matrix_ops.adjoint(each) if adjoint_arg else each for each in blocks]
            return act(blocks, adjoint)

    def _on_vectors(self, method: Any, x: Any, adjoint: bool, name: str) -> Any:
        if (blocks := self._as_blocks(x, 1)) is None:
            return None
        results = method([each[..., None] for each in blocks], adjoint, name=name)
        return [each[..., 0] for each in results]

    def matmul(
        self, x: Any, adjoint: bool = False, adjoint_arg: bool = False, name: str = "matmul"
    ) -> Any:
        """`A @ x`. If `x` is a list of blocks, so is the result."""
        blocks = self._on_matrices(self._multiply_blocks, x, adjoint, adjoint_arg, name)
        return blocks or super().matmul(x, adjoint, adjoint_arg, name)

    def matvec(self, x: Any, adjoint: bool = False, name: str = "matvec") -> Any:
        """`A @ x` for vectors. If `x` is a list of blocks, so is the result."""
        return self._on_vectors(self.matmul, x, adjoint, name) or super().matvec(x, adjoint, name)

    def solve(
        self, rhs: Any, adjoint: bool = False, adjoint_arg: bool = False, name: str = "solve"
    ) -> Any:
        """Solves `A @ x == rhs`. If `rhs` is a list of blocks, so is the result."""
        self._require_solvable()
        blocks = self._on_matrices(self._solve_blocks, rhs, adjoint, adjoint_arg, name)
        return blocks or super().solve(rhs, adjoint, adjoint_arg, name)

    def solvevec(self, rhs: Any, adjoint: bool = False, name: str = "solve") -> Any:
        """`solve` for vectors. If `rhs` is a list of blocks, so is the result."""
        blocks = self._on_vectors(self.solve, rhs, adjoint, name)
        return blocks or super().solvevec(rhs, adjoint, name)

    def _diag_part(self) -> Tensor:
        if not self._has_square_parts():
            return super()._diag_part()
        return self._full_batch(_stacked([each.diag_part() for each in self._parts()], 1), 1)

    def _eigvals(self) -> Tensor:
        values = [cast(each._eigvals(), self.dtype) for each in self._parts()]
        return self._full_batch(_stacked(values, 1), 1)


class LinearOperatorBlockDiag(_Blocked, Termwise):
    """The matrices that have `operators` along their diagonal, and zeros elsewhere."""

    def __init__(
        self,
        operators: Any,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = True,
        name: str | None = None,
    ) -> None:
        given = arguments(locals())
        hints = dict(given)
        self._operators = operators = operator_list(operators)
        inherit_hints(hints, operators, *HINTS)
        self._initialize(operators[0].dtype, given, hints, "_ds_".join(x.name for x in operators))
        if is_square:
            self.range_dimension.assert_is_compatible_with(self.domain_dimension)

    def _multiply_blocks(self, x: list[Tensor], adjoint: bool) -> list[Tensor]:
        return [each.matmul(block, adjoint=adjoint) for each, block in zip(self._operators, x)]

    def _solve_blocks(self, rhs: list[Tensor], adjoint: bool) -> list[Tensor]:
        return [each.solve(block, adjoint=adjoint) for each, block in zip(self._operators, rhs)]

    def _assert_positive_definite(self) -> Any:
        return [each.assert_positive_definite() for each in self._operators][-1]

    def _assert_self_adjoint(self) -> Any:
        return [each.assert_self_adjoint() for each in self._operators][-1]


class LinearOperatorBlockLowerTriangular(_Blocked):
    """`operators[i][j]` is the block in row i and column j <= i. The diagonal ones are square."""

    def __init__(
        self,
        operators: Any,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str = "LinearOperatorBlockLowerTriangular",
    ) -> None:
        given = arguments(locals())
        hints = dict(given)
        self._operators = rows = [operator_list(row) for row in operators]
        dtype = operator_list(self._all_blocks())[0].dtype
        for i, row in enumerate(rows):
            if len(row) != i + 1 or row[-1].is_square is False:
                raise ValueError(f"Row {i} must have {i + 1} blocks, of which the last is square.")
            for j, block in enumerate(row):
                block.range_dimension.assert_is_compatible_with(row[-1].range_dimension)
                block.domain_dimension.assert_is_compatible_with(rows[j][j].domain_dimension)
        require_hint(hints, "is_square", True, "the blocks on the diagonal are square")
        inherit_hints(hints, self._parts(), "is_non_singular")
        if any(each.is_non_singular is False for each in self._parts()):
            require_hint(hints, "is_non_singular", False, "a block on the diagonal is singular")
        self._initialize(dtype, given, hints)

    def _parts(self) -> Sequence[LinearOperator]:
        return [row[-1] for row in self._operators]

    def _all_blocks(self) -> Sequence[LinearOperator]:
        return [block for row in self._operators for block in row]

    def _beside_diagonal(self, i: int, x: Any, adjoint: bool) -> list[Tensor]:
        """The terms of the result's block i that come from the other blocks of `x`."""
        rows = self._operators
        if adjoint:
            return [rows[j][i].matmul(x[j], adjoint=True) for j in range(i + 1, len(rows))]
        return [rows[i][j].matmul(x[j]) for j in range(i)]

    def _multiply_blocks(self, x: list[Tensor], adjoint: bool) -> list[Tensor]:
        return [
            sum(self._beside_diagonal(i, x, adjoint), each.matmul(x[i], adjoint=adjoint))
            for i, each in enumerate(self._parts())
        ]

    def _solve_blocks(self, rhs: list[Tensor], adjoint: bool) -> list[Tensor]:
        solved = list(rhs)
        for i in reversed(range(len(rhs))) if adjoint else range(len(rhs)):
            rest = functools.reduce(raw.Sub, self._beside_diagonal(i, solved, adjoint), rhs[i])
            solved[i] = self._operators[i][i].solve(rest, adjoint=adjoint)
        return solved

    def _linop_inverse(self) -> LinearOperator:
        rows: list[list[LinearOperator]] = []
        for i, row in enumerate(self._operators):
            sums = (
                functools.reduce(
                    raw.AddV2, (row[k].matmul(rows[k][j].to_dense()) for k in range(j, i))
                )
                for j in range(i)
            )
            below = [LinearOperatorFullMatrix(-row[i].solve(each)) for each in sums]
            rows.append([*below, row[i].inverse()])
        return self._rebuilt(operators=rows)
