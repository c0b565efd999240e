"""Eigenvalues, singular values and what follows from them, for matrices in the last two axes."""

from __future__ import annotations

from typing import Any

from tensorflow.python.debugging import assertions
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.graph.dependencies import control_dependencies
from tensorflow.python.ops import complex_ops, matrix_ops
from tensorflow.python.ops.precision import complex_dtype, epsilon_of


def _eig(tensor: TensorLike, compute_v: bool, name: str | None) -> Any:
    x = convert_to_tensor(tensor)
    return raw.Eig(x, Tout=complex_dtype(x.dtype), compute_v=compute_v, name=name)


def eig(tensor: TensorLike, name: str | None = None) -> tuple[Tensor, Tensor]:
    """Complex eigenvalues by increasing size, and a column of length one for each."""
    values, vectors = _eig(tensor, True, name)
    return values, vectors


def eigvals(tensor: TensorLike, name: str | None = None) -> Tensor:
    """Complex eigenvalues by increasing size."""
    return _eig(tensor, False, name)[0]


def eigh(tensor: TensorLike, name: str | None = None) -> tuple[Tensor, Tensor]:
    """Increasing eigenvalues and orthonormal columns of Hermitian matrices, by lower triangle."""
    values, vectors = raw.SelfAdjointEigV2(tensor, name=name)
    return values, vectors


def eigvalsh(tensor: TensorLike, name: str | None = None) -> Tensor:
    """Increasing eigenvalues of Hermitian matrices, given by their lower triangles."""
    return raw.SelfAdjointEigV2(tensor, compute_v=False, name=name)[0]


def _selected(values: Tensor, select: str, bounds: Any) -> Tensor:
    """The positions that `eigh_tridiagonal` returns."""
    if select not in ("a", "i", "v"):
        raise ValueError(f"eigh_tridiagonal: select must be 'a', 'i' or 'v', but is {select!r}")
    if select == "a":
        return raw.Range(0, raw.Size(values), 1)
    low, high = bounds[0], bounds[1]
    compare = assertions.assert_less_equal if select == "i" else assertions.assert_less
    with control_dependencies([compare(low, high, "select_range is empty")]):
        if select == "i":
            return raw.Range(low, high + 1, 1)
        inside = raw.LogicalAnd(raw.Greater(values, low), raw.LessEqual(values, high))
    return raw.Where(inside)[:, 0]


def eigh_tridiagonal(
    alpha: TensorLike,
    beta: TensorLike,
    eigvals_only: bool = True,
    select: str = "a",
    select_range: Any = None,
    tol: Any = None,
    name: str | None = None,
) -> Any:
    """Eigenvalues, and perhaps vectors, of the matrix with `beta` beside diagonal `alpha`.

    `select` is "a" for all of them, "i" for the positions in the closed `select_range`, or "v" for
    the values in `(low, high]`. They have full precision, which meets any `tol`.
    """
    diagonal, beside = convert_to_tensor(alpha), convert_to_tensor(beta)
    if diagonal.dtype != beside.dtype:
        raise ValueError(f"eigh_tridiagonal: alpha is {diagonal.dtype} but beta is {beside.dtype}")
    below = raw.ConcatV2([beside, raw.ZerosLike(diagonal[:1])], 0)
    matrix = matrix_ops.diag(raw.Pack([diagonal, below]), k=(-1, 0))
    values, vectors = raw.SelfAdjointEigV2(matrix, compute_v=not eigvals_only)
    values = complex_ops.real(values)
    chosen = _selected(values, select, select_range)
    values = raw.GatherV2(values, chosen, 0, name=name)
    return values if eigvals_only else (values, raw.GatherV2(vectors, chosen, 1))


def svd(
    tensor: TensorLike,
    full_matrices: bool = False,
    compute_uv: bool = True,
    name: str | None = None,
) -> Any:
    """`s`, `u` and `v`, where `tensor` is `u @ diag(s) @ adjoint(v)`; or only the decreasing `s`.

    With `full_matrices`, `u` and `v` are both square.
    """
    s, u, v = raw.Svd(tensor, compute_uv, full_matrices, name=name)
    return (complex_ops.real(s), u, v) if compute_uv else complex_ops.real(s)


def _floating_matrices(a: TensorLike, validate_args: bool) -> Tensor:
    x = convert_to_tensor(a, dtype_hint=None if hasattr(a, "dtype") else dtypes.float32)
    if not (x.dtype.is_floating or x.dtype.is_complex):
        raise TypeError(f"a must hold floating or complex numbers, but is {x.dtype.name}")
    if x.ndim is not None and x.ndim < 2:
        raise ValueError(f"a must have at least 2 axes, but has shape {x.shape}")
    if not validate_args:
        return x
    with control_dependencies([assertions.assert_less(1, raw.Rank(x), "a must have 2 axes")]):
        return raw.Identity(x)


def _rounding_error(x: Tensor) -> Tensor:
    """That of a singular value, relative to the largest."""
    return raw.Cast(raw.Max(raw.Shape(x)[-2:], 0), x.dtype.real_dtype) * epsilon_of(x.dtype)


def matrix_rank(
    a: TensorLike,
    tol: TensorLike | None = None,
    validate_args: bool = False,
    name: str | None = None,
) -> Tensor:
    """How many singular values exceed `tol`, which by default is their rounding error."""
    x = _floating_matrices(a, validate_args)
    s = svd(x, compute_uv=False)
    if tol is None:
        tol = _rounding_error(x) * s[..., :1]
    return raw.Sum(raw.Cast(raw.Greater(s, tol), dtypes.int32), -1, name=name)


def pinv(
    a: TensorLike,
    rcond: TensorLike | None = None,
    validate_args: bool = False,
    name: str | None = None,
) -> Tensor:
    """The Moore-Penrose inverse. Singular values up to `rcond` times the largest count as zero."""
    x = _floating_matrices(a, validate_args)
    s, u, v = svd(x)
    ratio = 10 * _rounding_error(x) if rcond is None else convert_to_tensor(rcond, s.dtype)
    is_kept = raw.Greater(s, raw.ExpandDims(ratio, -1) * s[..., :1])
    weights = raw.Cast(is_kept, s.dtype) / raw.SelectV2(is_kept, s, 1)
    scaled = v * raw.ExpandDims(raw.Cast(weights, x.dtype), -2)
    return raw.BatchMatMulV2(scaled, u, adj_y=True, name=name)
