"""Operators whose inverse is their adjoint: reflections and permutations."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np

from tensorflow.python.debugging import assertions
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.linalg.factorizations import take_rows
from tensorflow.python.linear_operators.base import LinearOperator, require_hint
from tensorflow.python.linear_operators.structured import (
    StructuredOperator,
    arguments,
    parameter,
)
from tensorflow.python.ops import complex_ops, matmul_ops, sort_ops
from tensorflow.python.ops.cast_ops import cast


class _Unitary(StructuredOperator):
    """Square, and given by one vector."""

    def _initialize_with(self, dtype: Any, given: dict[str, Any], **known: bool) -> None:
        hints = dict(given)
        for hint, value in {"is_square": True, **known}.items():
            require_hint(hints, hint, value, f"that holds for no {type(self).__name__}")
        if given["is_non_singular"] is False:
            raise ValueError(f"A {type(self).__name__} is always non-singular.")
        self._initialize(dtype, given, hints)

    def _measure(self, m: Any) -> Any:
        (name,) = self._FIELDS
        shape = m.of(getattr(self, name))
        return m.matrices([shape[:-1]], shape[-1], shape[-1])

    def _apply_inverse(self, rhs: Tensor, adjoint: bool) -> Tensor:
        return self._apply(rhs, not adjoint)

    def _log_abs_determinant(self) -> Tensor:
        return self._filled(0)

    def _singular_values(self) -> Tensor:
        return abs(self._filled(1, 1))


class LinearOperatorHouseholder(_Unitary):
    """The reflections that negate the vectors `reflection_axis`."""

    _FIELDS: ClassVar = {"reflection_axis": 1}

    def __init__(
        self,
        reflection_axis: Any,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str = "LinearOperatorHouseholder",
    ) -> None:
        given = arguments(locals())
        self._reflection_axis = parameter(reflection_axis, "reflection_axis", 1)
        dtype = self._reflection_axis.dtype
        self._initialize_with(dtype, given, is_self_adjoint=True, is_positive_definite=False)

    @property
    def reflection_axis(self) -> Any:
        """The vectors, which need not have length 1."""
        return self._reflection_axis

    def _axis_and_dual(self) -> tuple[Tensor, Tensor]:
        """`v` and `w`, for which the matrix is the identity less their outer product."""
        axis = convert_to_tensor(self._reflection_axis)
        dual = complex_ops.conj(axis)
        return axis, 2 * dual / raw.Sum(axis * dual, -1, True)

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        axis, dual = self._axis_and_dual()
        return x - axis[..., None] * matmul_ops.matmul(dual[..., None, :], x)

    def _diag_part(self) -> Tensor:
        axis, dual = self._axis_and_dual()
        return 1 - axis * dual

    def _trace(self) -> Tensor:
        return self._filled(-2) + cast(self.range_dimension_tensor(), self.dtype)

    def _determinant(self) -> Tensor:
        return self._filled(-1)

    def _eigvals(self) -> Tensor:
        ones = self._filled(1, self.range_dimension_tensor() - 1)
        return raw.ConcatV2([self._filled(-1, 1), ones], -1)

    def _linop_inverse(self) -> LinearOperator:
        return self

    def _assert_positive_definite(self) -> Any:
        return assertions.Assert(False, ["A reflection is never positive definite."])

    def _assert_self_adjoint(self) -> Any:
        return raw.NoOp()


class LinearOperatorPermutation(_Unitary):
    """Matrices that move row `perm[i]` of their argument to row i."""

    _FIELDS: ClassVar = {"perm": 1}
    _OPTIONS = ("dtype",)

    def __init__(
        self,
        perm: Any,
        dtype: Any = dtypes.float32,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str = "LinearOperatorPermutation",
    ) -> None:
        given = arguments(locals())
        self._perm = parameter(perm, "perm", 1)
        if self._perm.dtype not in (dtypes.int32, dtypes.int64):
            raise TypeError(f"`perm` must be int32 or int64, but has dtype {self._perm.dtype}.")
        known = get_static_value(self._perm)
        if known is not None and np.any(np.sort(known) != np.arange(known.shape[-1])):
            raise ValueError(f"`perm` must hold each number from 0 to N - 1 once, but is {known}.")
        self._initialize_with(dtype, given)

    @property
    def perm(self) -> Any:
        """The permutations."""
        return self._perm

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        order = sort_ops.argsort(self._perm) if adjoint else convert_to_tensor(self._perm)
        if order.ndim == 1:
            return raw.GatherV2(x, order, -2)
        return take_rows(x, order)

    def _places(self) -> Tensor:
        return cast(raw.Range(0, self.range_dimension_tensor(), 1), self._perm.dtype)

    def _diag_part(self) -> Tensor:
        return cast(raw.Equal(self._perm, self._places()), self.dtype)

    def _determinant(self) -> Tensor:
        order, places = convert_to_tensor(self._perm), self._places()
        is_swapped = (order[..., None] > order[..., None, :]) & (places[:, None] < places)
        return cast(1 - raw.Sum(cast(is_swapped, dtypes.int64), [-2, -1]) % 2 * 2, self.dtype)
