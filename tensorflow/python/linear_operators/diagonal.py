"""Diagonal operators: any diagonal, a multiple of the identity, the identity, and zeros."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from tensorflow.python.debugging import assertions
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.linear_operators import shapes
from tensorflow.python.linear_operators.base import HINTS, LinearOperator, require_hint
from tensorflow.python.linear_operators.structured import (
    NormalOperator,
    arguments,
    parameter,
)
from tensorflow.python.ops import complex_ops, matrix_ops


def _size(value: Any, name: str, rank: int, checks_when_run: bool) -> Any:
    """Converts a size, or with rank 1 a shape."""
    if value is None:
        return None
    if hasattr(value, "assign"):
        raise TypeError(f"`{name}` must not be a variable.")
    sizes = convert_to_tensor(value, dtype_hint=dtypes.int32 if rank else None)
    if not sizes.dtype.is_integer:
        raise TypeError(f"`{name}` must be of an integer type, but is {value!r}.")
    known = get_static_value(sizes)
    if sizes.ndim not in (None, rank) or (known is not None and np.any(known < 0)):
        raise ValueError(f"`{name}` must be {rank}-D and non-negative, but is {value!r}.")
    if checks_when_run:
        assertions.assert_equal(raw.Rank(sizes), rank, f"`{name}` must be {rank}-D.")
        assertions.assert_non_negative(sizes, f"`{name}` must be non-negative.")
    return raw.EnsureShape(sizes, [None] * rank)


def _diagonal_hints(given: dict[str, Any], dtype: Any) -> dict[str, Any]:
    hints = dict(given)
    require_hint(hints, "is_square", True, "a diagonal operator is square")
    if not dtype.is_complex:
        require_hint(hints, "is_self_adjoint", True, "a real diagonal operator is self-adjoint")
    return hints


class Diagonal(NormalOperator):
    """An operator that is given by `_diag_part`."""

    def _factors(self, adjoint: bool) -> Tensor:
        diagonal = self._diag_part()[..., None]
        return complex_ops.conj(diagonal) if adjoint else diagonal

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        return self._factors(adjoint) * x

    def _apply_inverse(self, rhs: Tensor, adjoint: bool) -> Tensor:
        return rhs / self._factors(adjoint)

    def _to_dense(self) -> Tensor:
        return matrix_ops.diag(self._diag_part())

    def _eigvals(self) -> Tensor:
        return self._diag_part()

    def _add_to_tensor(self, x: Tensor) -> Tensor:
        x = raw.BroadcastTo(x, raw.BroadcastArgs(raw.Shape(x), self.shape_tensor()))
        return matrix_ops.set_diag(x, matrix_ops.diag_part(x) + self._diag_part())

    def _mapped(self, function: Callable[[Any], Tensor]) -> Any:
        return self._rebuilt(**{name: function(getattr(self, name)) for name in self._FIELDS})

    def _linop_adjoint(self) -> LinearOperator:
        return self._mapped(complex_ops.conj)

    def _linop_inverse(self) -> LinearOperator:
        return self._mapped(raw.Reciprocal)

    def _linop_cholesky(self) -> LinearOperator:
        return self._mapped(raw.Sqrt)


class LinearOperatorDiag(Diagonal):
    """Matrices with the vectors `diag` on their diagonals."""

    _FIELDS: ClassVar = {"diag": 1}

    def __init__(
        self,
        diag: Any,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str = "LinearOperatorDiag",
    ) -> None:
        given = arguments(locals())
        self._diag = parameter(diag, "diag", 1)
        self._initialize(self._diag.dtype, given, _diagonal_hints(given, self._diag.dtype))

    @property
    def diag(self) -> Any:
        """The diagonals."""
        return self._diag

    def _measure(self, m: Any) -> Any:
        shape = m.of(self._diag)
        return m.matrices([shape[:-1]], shape[-1], shape[-1])

    def _diag_part(self) -> Tensor:
        return convert_to_tensor(self._diag)


class _ConstantDiagonal(Diagonal):
    """These name the argument of `add_to_tensor` differently."""

    def add_to_tensor(self, mat: Any, name: str = "add_to_tensor") -> Tensor:
        """`A + mat`, as a tensor."""
        return super().add_to_tensor(mat, name)


class LinearOperatorScaledIdentity(_ConstantDiagonal):
    """The identity of size `num_rows`, times each of the scalars in `multiplier`."""

    _FIELDS: ClassVar = {"multiplier": 0}
    _SIZES = ("num_rows",)

    def __init__(
        self,
        num_rows: Any,
        multiplier: Any,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = True,
        assert_proper_shapes: bool = False,
        name: str = "LinearOperatorScaledIdentity",
    ) -> None:
        given = arguments(locals())
        self._num_rows = _size(num_rows, "num_rows", 0, assert_proper_shapes)
        self._multiplier = parameter(multiplier, "multiplier")
        dtype = self._multiplier.dtype
        self._initialize(dtype, given, _diagonal_hints(given, dtype))

    @property
    def multiplier(self) -> Any:
        """The scalars."""
        return self._multiplier

    def _measure(self, m: Any) -> Any:
        size = m.value(self._num_rows)
        return m.matrices([m.of(self._multiplier)], size, size)

    def _diag_part(self) -> Tensor:
        return raw.BroadcastTo(raw.ExpandDims(self._multiplier, -1), self.shape_tensor()[:-1])


class LinearOperatorIdentity(_ConstantDiagonal):
    """Identity matrices of size `num_rows`."""

    _SIZES = ("num_rows", "batch_shape")
    _OPTIONS = ("dtype",)

    def __init__(
        self,
        num_rows: Any,
        batch_shape: Any = None,
        dtype: Any = None,
        is_non_singular: bool | None = True,
        is_self_adjoint: bool | None = True,
        is_positive_definite: bool | None = True,
        is_square: bool | None = True,
        assert_proper_shapes: bool = False,
        name: str = "LinearOperatorIdentity",
    ) -> None:
        given = arguments(locals())
        hints = dict(given)
        for hint in HINTS:
            require_hint(hints, hint, True, "the operator is the identity")
        self._num_rows = _size(num_rows, "num_rows", 0, assert_proper_shapes)
        self._batch_shape = _size(batch_shape, "batch_shape", 1, assert_proper_shapes)
        self._initialize(dtype or dtypes.float32, given, hints)

    def _measure(self, m: Any) -> Any:
        size = m.value(self._num_rows)
        batches = [] if self._batch_shape is None else [m.value(self._batch_shape)]
        return m.matrices(batches, size, size)

    def _diag_part(self) -> Tensor:
        return self._filled(1, self.range_dimension_tensor())

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        return (
            x if self._batch_shape is None else shapes.with_batch(x, self.batch_shape_tensor(), 2)
        )

    def _apply_inverse(self, rhs: Tensor, adjoint: bool) -> Tensor:
        return self._apply(rhs, adjoint)


class LinearOperatorZeros(_ConstantDiagonal):
    """Matrices of zeros, with `num_rows` rows and by default as many columns."""

    _SIZES = ("num_rows", "num_columns", "batch_shape")
    _OPTIONS = ("dtype",)

    def __init__(
        self,
        num_rows: Any,
        num_columns: Any = None,
        batch_shape: Any = None,
        dtype: Any = None,
        is_non_singular: bool | None = False,
        is_self_adjoint: bool | None = True,
        is_positive_definite: bool | None = False,
        is_square: bool | None = True,
        assert_proper_shapes: bool = False,
        name: str = "LinearOperatorZeros",
    ) -> None:
        given = arguments(locals())
        hints = dict(given)
        require_hint(hints, "is_non_singular", False, "the operator is zero")
        require_hint(hints, "is_positive_definite", False, "the operator is zero")
        if is_square:
            require_hint(hints, "is_self_adjoint", True, "a square zero operator is self-adjoint")
        num_columns = num_rows if num_columns is None else num_columns
        self._num_rows = _size(num_rows, "num_rows", 0, assert_proper_shapes)
        self._num_columns = _size(num_columns, "num_columns", 0, assert_proper_shapes)
        self._batch_shape = _size(batch_shape, "batch_shape", 1, assert_proper_shapes)
        self._initialize(dtype or dtypes.float32, given, hints)
        if self._hints["is_square"]:
            self.range_dimension.assert_is_compatible_with(self.domain_dimension)

    def _measure(self, m: Any) -> Any:
        batches = [] if self._batch_shape is None else [m.value(self._batch_shape)]
        return m.matrices(batches, m.value(self._num_rows), m.value(self._num_columns))

    def _diag_part(self) -> Tensor:
        return self._filled(0, raw.Min(self.shape_tensor()[-2:], 0))

    def _to_dense(self) -> Tensor:
        return self._filled(0, self.range_dimension_tensor(), self.domain_dimension_tensor())

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        shape = raw.Shape(x)
        zeros = self._filled(0, self.shape_tensor()[-1 if adjoint else -2], shape[-1])
        return shapes.with_batch(zeros, shape[:-2], 2)

    def _linop_adjoint(self) -> LinearOperator:
        return self._rebuilt(num_rows=self._num_columns, num_columns=self._num_rows)
