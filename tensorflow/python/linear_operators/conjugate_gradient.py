"""Solving by conjugate gradients, which needs only products with the operator."""

from __future__ import annotations

from typing import Any, NamedTuple

from tensorflow.python.control_flow.loops import while_loop
from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.name_scope import name_scope
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.linear_operators import shapes
from tensorflow.python.linear_operators.base import LinearOperator
from tensorflow.python.ops import complex_ops


class CGState(NamedTuple):
    """The number of steps, the solution, its residual, the direction, and the residual's weight."""

    i: Any
    x: Tensor
    r: Tensor
    p: Tensor
    gamma: Tensor


def _dot(x: Tensor, y: Tensor) -> Tensor:
    return raw.Sum(complex_ops.conj(x) * y, -1)


def _length(x: Tensor) -> Tensor:
    return raw.Sqrt(abs(_dot(x, x)))


def conjugate_gradient(
    operator: LinearOperator,
    rhs: Any,
    preconditioner: LinearOperator | None = None,
    x: Any = None,
    tol: Any = 1e-05,
    max_iter: Any = 20,
    name: str = "conjugate_gradient",
) -> CGState:
    """Solves `operator @ x == rhs` for a self-adjoint, positive definite operator, from `x`.

    It stops when each residual has shrunk to `tol` of its first length, or after `max_iter` steps.
    `preconditioner` approximates the operator's inverse.
    """
    if not operator._can_use_cholesky():
        raise ValueError("Expected a self-adjoint, positive definite operator.")

    def precondition(residual: Tensor) -> Tensor:
        return residual if preconditioner is None else preconditioner.matvec(residual)

    def step(state: CGState) -> tuple[CGState]:
        # A member of the batch that is solved already stays as it is.
        image = operator.matvec(state.p)
        distance = raw.DivNoNan(state.gamma, _dot(state.p, image))[..., None]
        residual = state.r - distance * image
        guide = precondition(residual)
        gamma = _dot(residual, guide)
        direction = guide + raw.DivNoNan(gamma, state.gamma)[..., None] * state.p
        return (CGState(state.i + 1, state.x + distance * state.p, residual, direction, gamma),)

    with name_scope(name):
        rhs = convert_to_tensor(rhs, operator.dtype)
        for each in filter(None, (operator, preconditioner)):
            rhs = shapes.with_batch(rhs, each.batch_shape_tensor(), 1)
        residual = rhs if x is None else rhs - operator.matvec(x)
        start = raw.ZerosLike(residual)
        start = start if x is None else start + convert_to_tensor(x, rhs.dtype)
        guide, limit = precondition(residual), _length(residual) * tol
        return while_loop(
            lambda state: (
                (state.i < max_iter) & raw.Any(raw.Reshape(_length(state.r) > limit, [-1]), 0)
            ),
            step,
            (CGState(convert_to_tensor(0), start, residual, guide, _dot(residual, guide)),),
        )[0]
