"""The exponential, logarithm and square root of square matrices."""

from __future__ import annotations

import math

from tensorflow.python.control_flow.loops import while_loop
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops import elementary_ops, matrix_ops
from tensorflow.python.ops.precision import widen_half

# The degree of the Pade approximant, and the 1-norm up to which it is exact to rounding (Higham,
# "The scaling and squaring method for the matrix exponential revisited", 2005).
_SINGLE, _DOUBLE = (7, 3.925724783138660), (13, 5.371920351148152)


def _pade(x: Tensor, degree: int) -> Tensor:
    weights = [math.comb(degree, k) / math.perm(2 * degree, k) for k in range(degree + 1)]
    power = square = raw.BatchMatMulV2(x, x)
    even = matrix_ops.eye(raw.Shape(x)[-1], dtype=x.dtype)
    odd = even * weights[1]
    for k in range(2, degree, 2):
        power = power if k == 2 else raw.BatchMatMulV2(power, square)
        even, odd = even + power * weights[k], odd + power * weights[k + 1]
    odd = raw.BatchMatMulV2(x, odd)
    return raw.MatrixSolve(even - odd, even + odd)


def expm(input: TensorLike, name: str | None = None) -> Tensor:
    """The exponential of each matrix, by scaling and squaring. One that is not finite gives NaN."""
    given = convert_to_tensor(input)
    if not (given.dtype.is_floating or given.dtype.is_complex):
        raise ValueError(f"expm: the dtype must be floating or complex, but is {given.dtype.name}")
    x = widen_half(given)
    degree, reach = _DOUBLE if x.dtype.real_dtype == dtypes.float64 else _SINGLE
    sums = raw.Sum(elementary_ops.abs(raw.StopGradient(x)), -2, keep_dims=True)
    norm = raw.Maximum(raw.Max(sums, -1, keep_dims=True), reach)
    is_finite = raw.IsFinite(norm)
    squarings = raw.SelectV2(is_finite, raw.Ceil(raw.Log(norm / reach) / math.log(2)), 0)
    scaled = raw.SelectV2(is_finite, x, 0) * raw.Cast(raw.Pow(0.5, squarings), x.dtype)

    def square(step: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        squared = raw.SelectV2(step < squarings, raw.BatchMatMulV2(y, y), y)
        squared.set_shape(y.shape)
        return raw.AddV2(step, 1), squared

    most = raw.Max(raw.Reshape(squarings, [-1]), 0)
    start = raw.ZerosLike(most), _pade(scaled, degree)
    result = while_loop(lambda step, _: step < most, square, start)[1]
    return raw.Cast(raw.SelectV2(is_finite, result, math.nan), given.dtype, name=name)


def logm(input: TensorLike, name: str | None = None) -> Tensor:
    """The principal logarithm of each complex matrix."""
    return raw.MatrixLogarithm(input, name=name)


def sqrtm(input: TensorLike, name: str | None = None) -> Tensor:
    """The principal square root of each matrix. A real one without a real root gives NaN."""
    return raw.MatrixSquareRoot(input, name=name)
