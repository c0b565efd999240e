"""Elementwise comparisons, tests and logic."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.numpy_api.arithmetic import absolute, imag, real
from tensorflow.python.numpy_api.promotion import as_inexact, asarray, promote, promote_inexact
from tensorflow.python.ops import reduction_ops
from tensorflow.python.ops.precision import to_dtype


def _ordered(x1: TensorLike, x2: TensorLike) -> list[Tensor]:
    return [to_dtype(x, dtypes.int32) if x.dtype.is_bool else x for x in promote(x1, x2)]


def equal(x1: TensorLike, x2: TensorLike) -> Tensor:
    """`x1 == x2`."""
    return raw.Equal(*promote(x1, x2))


def not_equal(x1: TensorLike, x2: TensorLike) -> Tensor:
    """`x1 != x2`."""
    return raw.NotEqual(*promote(x1, x2))


def less(x1: TensorLike, x2: TensorLike) -> Tensor:
    """`x1 < x2`."""
    return raw.Less(*_ordered(x1, x2))


def less_equal(x1: TensorLike, x2: TensorLike) -> Tensor:
    """`x1 <= x2`."""
    return raw.LessEqual(*_ordered(x1, x2))


def greater(x1: TensorLike, x2: TensorLike) -> Tensor:
    """`x1 > x2`."""
    return raw.Greater(*_ordered(x1, x2))


def greater_equal(x1: TensorLike, x2: TensorLike) -> Tensor:
    """`x1 >= x2`."""
    return raw.GreaterEqual(*_ordered(x1, x2))


def logical_and(x1: TensorLike, x2: TensorLike) -> Tensor:
    """Whether neither of each pair is zero."""
    return raw.LogicalAnd(asarray(x1, bool), asarray(x2, bool))


def logical_or(x1: TensorLike, x2: TensorLike) -> Tensor:
    """Whether at most one of each pair is zero."""
    return raw.LogicalOr(asarray(x1, bool), asarray(x2, bool))


def logical_xor(x1: TensorLike, x2: TensorLike) -> Tensor:
    """Whether exactly one of each pair is zero."""
    return raw.NotEqual(asarray(x1, bool), asarray(x2, bool))


def logical_not(x: TensorLike) -> Tensor:
    """Whether each element is zero."""
    return raw.LogicalNot(asarray(x, bool))


def _in_either_part(test: Callable[[Tensor], Tensor], x: TensorLike) -> Tensor:
    x = as_inexact(x)
    return test(real(x)) | test(imag(x)) if x.dtype.is_complex else test(x)


def isnan(x: TensorLike) -> Tensor:
    """Whether each element is NaN."""
    return _in_either_part(raw.IsNan, x)


def isinf(x: TensorLike) -> Tensor:
    """Whether each element is infinite."""
    return _in_either_part(raw.IsInf, x)


def isfinite(x: TensorLike) -> Tensor:
    """Whether each element is neither infinite nor NaN."""
    return ~_in_either_part(lambda part: ~raw.IsFinite(part), x)


def isposinf(x: TensorLike) -> Tensor:
    """Whether each element is positive infinity."""
    return raw.Equal(as_inexact(x), math.inf)


def isneginf(x: TensorLike) -> Tensor:
    """Whether each element is negative infinity."""
    return raw.Equal(as_inexact(x), -math.inf)


def signbit(x: TensorLike) -> Tensor:
    """Whether the sign bit is set, as it is for -0.0."""
    x = as_inexact(x)
    return raw.Bitcast(x, dtypes.as_dtype(f"int{8 * x.dtype.size}")) < 0


def iscomplex(x: TensorLike) -> Tensor:
    """Whether each element has an imaginary part."""
    return asarray(imag(x), bool)


def isreal(x: TensorLike) -> Tensor:
    """Whether each element has no imaginary part."""
    return ~iscomplex(x)


def iscomplexobj(x: TensorLike) -> bool:
    """Whether the dtype is complex."""
    return asarray(x).dtype.is_complex


def isrealobj(x: TensorLike) -> bool:
    """Whether the dtype is not complex."""
    return not iscomplexobj(x)


def isclose(
    a: TensorLike, b: TensorLike, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False
) -> Tensor:
    """Whether `|a - b| <= atol + rtol * |b|`. An infinity is close only to itself."""
    a, b = promote_inexact(a, b)
    rtol, atol = asarray(rtol, a.dtype.real_dtype), asarray(atol, a.dtype.real_dtype)
    is_close = (absolute(a - b) <= atol + rtol * absolute(b)) & isfinite(b) | raw.Equal(a, b)
    return is_close | isnan(a) & isnan(b) if equal_nan else is_close


def allclose(
    a: TensorLike, b: TensorLike, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False
) -> Tensor:
    """Whether `isclose` holds for all elements."""
    return reduction_ops.reduce_all(isclose(a, b, rtol, atol, equal_nan))


def array_equal(a1: TensorLike, a2: TensorLike) -> Tensor:
    """Whether the shapes and all elements are equal."""

    def agree(first: Tensor, second: Tensor) -> Tensor:
        return reduction_ops.reduce_all(raw.Equal(first, second, incompatible_shape_error=False))

    a1, a2 = promote(a1, a2)
    # With the rank in front, shapes of different ranks cannot agree by broadcasting.
    shapes = (raw.ConcatV2([[raw.Rank(x)], raw.Shape(x)], 0) for x in (a1, a2))
    return agree(*shapes) & agree(a1, a2)
