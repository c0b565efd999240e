"""`tf.linalg.LinearOperator`: the public methods, and their dense fallbacks."""

from __future__ import annotations

import abc
import functools
from typing import Any

from tensorflow.python.debugging import assertions
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.name_scope import name_scope
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import Dimension, TensorShape
from tensorflow.python.linalg import factorizations, spectra
from tensorflow.python.linear_operators import shapes
from tensorflow.python.module.module import Module
from tensorflow.python.ops import matmul_ops, matrix_ops
from tensorflow.python.ops.cast_ops import cast
from tensorflow.python.ops.precision import epsilon_of

HINTS = ("is_non_singular", "is_self_adjoint", "is_positive_definite", "is_square")


def require_hint(hints: dict[str, Any], name: str, value: bool, reason: str) -> None:
    """Sets a hint that follows from `reason`, unless the caller has contradicted it."""
    if hints[name] is not None and bool(hints[name]) != value:
        raise ValueError(f"{name} cannot be {hints[name]}: {reason}.")
    hints[name] = value


def _algebra() -> Any:
    from tensorflow.python.linear_operators import algebra

    return algebra


@functools.cache
def _enable_dispatch() -> None:
    _algebra().register_handlers()


class LinearOperator(Module, metaclass=abc.ABCMeta):
    """A batch of matrices, of shape `[..., M, N]`, that is known by what it does to vectors.

    A subclass defines `_shape` and `_matmul`, `_shape_tensor` if its shape can be partly unknown,
    and whichever of `_solve`, `_determinant` and so on it can do better than a dense matrix.
    The `is_...` hints are promises, never checked, that let cheaper methods be chosen.
    """

    _TF_MODULE_IGNORED_PROPERTIES = Module._TF_MODULE_IGNORED_PROPERTIES | {"_parameters"}
    _hints: dict[str, bool | None]
    _parameters: Any
    _graph_parents: list[Any]

    def __init__(
        self,
        dtype: Any,
        graph_parents: Any = None,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str | None = None,
        parameters: Any = None,
    ) -> None:
        super().__init__()
        hints = dict(
            zip(HINTS, (is_non_singular, is_self_adjoint, is_positive_definite, is_square))
        )
        if is_positive_definite:
            require_hint(hints, "is_non_singular", True, "the operator is positive definite")
        if hints["is_non_singular"] or is_self_adjoint:
            require_hint(hints, "is_square", True, "the operator is non-singular or self-adjoint")
        self._name = name or type(self).__name__
        self._dtype = dtypes.as_dtype(dtype) if dtype else dtype
        # Not tracked: they are no part of a checkpoint.
        vars(self).update(
            _hints=hints, _parameters=parameters, _graph_parents=list(graph_parents or ())
        )
        _enable_dispatch()

    @property
    def dtype(self) -> Any:
        """The dtype of the matrices, and of what they act on."""
        return self._dtype

    @property
    def parameters(self) -> dict[str, Any]:
        """The constructor's arguments, by name."""
        return dict(self._parameters or {})

    @property
    def graph_parents(self) -> list[Any]:
        """What was passed to the constructor under this name."""
        return self._graph_parents

    @property
    def is_non_singular(self) -> bool | None:
        """The hint that the matrices can be inverted, or None."""
        return self._hints["is_non_singular"]

    @property
    def is_self_adjoint(self) -> bool | None:
        """The hint that the matrices equal their conjugate transposes, or None."""
        return self._hints["is_self_adjoint"]

    @property
    def is_positive_definite(self) -> bool | None:
        """The hint that `x^H A x` has a positive real part for all nonzero x, or None."""
        return self._hints["is_positive_definite"]

    @property
    def is_square(self) -> bool | None:
        """Whether the matrices are square, by the hint or the static shape, or else None."""
        rows, columns = self.shape[-2], self.shape[-1]
        by_shape = None if rows is None or columns is None else rows == columns
        if by_shape and self._hints["is_square"] is False:
            raise ValueError("`is_square` is False, but the operator's shape is square.")
        return by_shape if self._hints["is_square"] is None else self._hints["is_square"]

    @abc.abstractmethod
    def _shape(self) -> TensorShape: ...

    def _shape_tensor(self) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} does not define _shape_tensor.")

    @property
    def shape(self) -> TensorShape:
        """The static shape."""
        return self._shape()

    @property
    def batch_shape(self) -> TensorShape:
        """The static shape without its last two axes."""
        return self.shape[:-2]

    @property
    def tensor_rank(self) -> int | None:
        """The number of axes, if it is known."""
        return self.shape.rank

    @property
    def domain_dimension(self) -> Dimension:
        """The static number of columns."""
        return Dimension(self.shape[-1])

    @property
    def range_dimension(self) -> Dimension:
        """The static number of rows."""
        return Dimension(self.shape[-2])

    def shape_tensor(self, name: str = "shape_tensor") -> Tensor:
        """The shape, as an int32 vector."""
        shape = self.shape
        sizes = shape if shape.is_fully_defined() else self._shape_tensor()
        return convert_to_tensor(sizes, name=name)

    def batch_shape_tensor(self, name: str = "batch_shape_tensor") -> Tensor:
        """The shape without its last two axes, as an int32 vector."""
        shape = self.batch_shape
        sizes = shape if shape.is_fully_defined() else self.shape_tensor()[:-2]
        return convert_to_tensor(sizes, name=name)

    def tensor_rank_tensor(self, name: str = "tensor_rank_tensor") -> Tensor:
        """The number of axes, as a tensor."""
        return raw.Size(self.shape_tensor(), name=name)

    def _size_tensor(self, axis: int, name: str) -> Tensor:
        size = self.shape[axis]
        return convert_to_tensor(self.shape_tensor()[axis] if size is None else size, name=name)

    def domain_dimension_tensor(self, name: str = "domain_dimension_tensor") -> Tensor:
        """The number of columns, as a tensor."""
        return self._size_tensor(-1, name)

    def range_dimension_tensor(self, name: str = "range_dimension_tensor") -> Tensor:
        """The number of rows, as a tensor."""
        return self._size_tensor(-2, name)

    def _operand(self, x: Any, own_axis: int, axis: int) -> Tensor:
        """Converts `x`, whose `axis` must be as long as this operator's `own_axis`."""
        x = convert_to_tensor(x, dtype_hint=self.dtype)
        if self.dtype is not None and x.dtype != self.dtype:
            raise TypeError(f"Expected argument to have dtype {self.dtype}. Found: {x.dtype}.")
        size = x.shape.with_rank_at_least(-axis)[axis]
        Dimension(self.shape[own_axis]).assert_is_compatible_with(size)
        return x

    def _require_square(self, what: str) -> None:
        if self.is_square is False:
            raise NotImplementedError(f"{what} is not defined for an operator that is not square.")

    def _require_solvable(self) -> None:
        if self.is_non_singular is False:
            raise NotImplementedError("Exact solve is not defined for a singular operator.")
        self._require_square("Exact solve")

    @abc.abstractmethod
    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor: ...

    def matmul(
        self, x: Any, adjoint: bool = False, adjoint_arg: bool = False, name: str = "matmul"
    ) -> Any:
        """`A @ x`, with the adjoint of either if asked. An operator `x` gives an operator."""
        with name_scope(name):
            if isinstance(x, LinearOperator):
                return _algebra().product(self.H if adjoint else self, x.H if adjoint_arg else x)
            x = self._operand(x, -2 if adjoint else -1, -1 if adjoint_arg else -2)
            return self._matmul(x, adjoint=adjoint, adjoint_arg=adjoint_arg)

    def __matmul__(self, other: Any) -> Any:
        return self.matmul(other)

    def __rmatmul__(self, other: Any) -> Any:
        return matrix_ops.adjoint(self.matmul(other, adjoint=True, adjoint_arg=True))

    def _matvec(self, x: Tensor, adjoint: bool = False) -> Tensor:
        return raw.Squeeze(self.matmul(x[..., None], adjoint=adjoint), [-1])

    def matvec(self, x: Any, adjoint: bool = False, name: str = "matvec") -> Any:
        """`A @ x` for vectors `x`."""
        with name_scope(name):
            return self._matvec(self._operand(x, -2 if adjoint else -1, -1), adjoint=adjoint)

    def _can_use_cholesky(self) -> bool:
        return bool(self.is_self_adjoint and self.is_positive_definite)

    def _dense_solve(self, rhs: Tensor, adjoint: bool) -> Tensor:
        if self._can_use_cholesky():
            return factorizations.cholesky_solve(raw.Cholesky(self.to_dense()), rhs)
        matrix, rhs = shapes.with_common_batch([self.to_dense(), rhs], 2)
        return matmul_ops.solve(matrix, rhs, adjoint)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self._dense_solve(matrix_ops.adjoint(rhs) if adjoint_arg else rhs, adjoint)

    def solve(
        self, rhs: Any, adjoint: bool = False, adjoint_arg: bool = False, name: str = "solve"
    ) -> Any:
        """The `x` for which `A @ x == rhs`, with the adjoint of `A` or `rhs` if asked."""
        self._require_solvable()
        with name_scope(name):
            if isinstance(rhs, LinearOperator):
                inverse = (self.H if adjoint else self).inverse()
                return inverse.matmul(rhs, adjoint_arg=adjoint_arg)
            rhs = self._operand(rhs, -1 if adjoint else -2, -1 if adjoint_arg else -2)
            return self._solve(rhs, adjoint=adjoint, adjoint_arg=adjoint_arg)

    def _solvevec(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        return raw.Squeeze(self.solve(rhs[..., None], adjoint=adjoint), [-1])

    def solvevec(self, rhs: Any, adjoint: bool = False, name: str = "solve") -> Any:
        """`solve` for vectors `rhs`."""
        with name_scope(name):
            return self._solvevec(self._operand(rhs, -1 if adjoint else -2, -1), adjoint=adjoint)

    def _determinant(self) -> Tensor:
        if self._can_use_cholesky():
            return raw.Exp(self.log_abs_determinant())
        return factorizations.det(self.to_dense())

    def determinant(self, name: str = "det") -> Tensor:
        """The determinant of each matrix."""
        self._require_square("The determinant")
        with name_scope(name):
            return self._determinant()

    def _log_abs_determinant(self) -> Tensor:
        if self._can_use_cholesky():
            return 2 * raw.Sum(raw.Log(matrix_ops.diag_part(raw.Cholesky(self.to_dense()))), -1)
        return factorizations.slogdet(self.to_dense())[1]

    def log_abs_determinant(self, name: str = "log_abs_det") -> Tensor:
        """The logarithm of the absolute value of each determinant."""
        self._require_square("The determinant")
        with name_scope(name):
            return self._log_abs_determinant()

    def _linop_adjoint(self) -> LinearOperator:
        return _algebra().LinearOperatorAdjoint(self)

    def adjoint(self, name: str = "adjoint") -> LinearOperator:
        """The conjugate transpose, as an operator."""
        with name_scope(name):
            return self if self.is_self_adjoint else self._linop_adjoint()

    H = property(adjoint)

    def _linop_inverse(self) -> LinearOperator:
        return _algebra().LinearOperatorInversion(self)

    def inverse(self, name: str = "inverse") -> LinearOperator:
        """The inverse, as an operator."""
        if self.is_square is False or self.is_non_singular is False:
            raise ValueError("Cannot take the Inverse of a singular or non-square operator.")
        with name_scope(name):
            return self._linop_inverse()

    def _linop_cholesky(self) -> LinearOperator:
        return _algebra().cholesky_factor(raw.Cholesky(self.to_dense()))

    def cholesky(self, name: str = "cholesky") -> LinearOperator:
        """The lower triangular operator `L` for which this one is `L @ L.H`."""
        if not self._can_use_cholesky():
            raise ValueError(
                "Cannot take the Cholesky decomposition: Not a positive definite self adjoint "
                "matrix, by its hints."
            )
        with name_scope(name):
            return self._linop_cholesky()

    def _to_dense(self) -> Tensor:
        size, batch = self.domain_dimension_tensor(), self.batch_shape_tensor()
        return self.matmul(matrix_ops.eye(size, batch_shape=batch, dtype=self.dtype))

    def to_dense(self, name: str = "to_dense") -> Tensor:
        """The matrices, as a tensor."""
        with name_scope(name):
            dense = self._to_dense()
        dense.set_shape(self.shape)
        return dense

    def _diag_part(self) -> Tensor:
        return matrix_ops.diag_part(self.to_dense())

    def diag_part(self, name: str = "diag_part") -> Tensor:
        """The main diagonal of each matrix."""
        with name_scope(name):
            return self._diag_part()

    def _trace(self) -> Tensor:
        return raw.Sum(self.diag_part(), -1)

    def trace(self, name: str = "trace") -> Tensor:
        """The sum of each matrix's diagonal."""
        with name_scope(name):
            return self._trace()

    def _add_to_tensor(self, x: Tensor) -> Tensor:
        return self.to_dense() + x

    def add_to_tensor(self, x: Any, name: str = "add_to_tensor") -> Tensor:
        """`A + x`, as a tensor."""
        with name_scope(name):
            return self._add_to_tensor(convert_to_tensor(x, self.dtype))

    def _eigvals(self) -> Tensor:
        return spectra.eigvalsh(self.to_dense())

    def eigvals(self, name: str = "eigvals") -> Tensor:
        """The eigenvalues of a self-adjoint operator, in no particular order."""
        if not self.is_self_adjoint:
            raise NotImplementedError("Only self-adjoint matrices are supported.")
        with name_scope(name):
            return self._eigvals()

    def _singular_values(self) -> Tensor:
        if self.is_self_adjoint:
            return abs(self._eigvals())
        return spectra.svd(self.to_dense(), compute_uv=False)

    def _cond(self) -> Tensor:
        values = self._singular_values()
        return raw.Max(values, -1) / raw.Min(values, -1)

    def cond(self, name: str = "cond") -> Tensor:
        """The ratio of the largest to the smallest singular value of each matrix."""
        with name_scope(name):
            return self._cond()

    def _assert_non_singular(self) -> Any:
        if self._can_use_cholesky():
            return self.assert_positive_definite()
        condition = self.cond()
        size = cast(raw.Maximum(raw.Max(self.shape_tensor()[-2:], 0), 100), condition.dtype)
        limit = 1 / (size * epsilon_of(condition.dtype))
        return assertions.assert_less(condition, limit, "Singular matrix up to precision epsilon.")

    def assert_non_singular(self, name: str = "assert_non_singular") -> Any:
        """Raises `InvalidArgumentError`, when it runs, if a matrix is singular within rounding."""
        with name_scope(name):
            return self._assert_non_singular()

    def _assert_positive_definite(self) -> Any:
        dense = self.to_dense()
        # The quadratic form's real part depends on the self-adjoint part alone.
        factor = raw.Cholesky(dense if self.is_self_adjoint else dense + matrix_ops.adjoint(dense))
        diagonal = abs(matrix_ops.diag_part(factor))
        return assertions.assert_positive(diagonal, "Matrix was not positive definite.")

    def assert_positive_definite(self, name: str = "assert_positive_definite") -> Any:
        """Raises `InvalidArgumentError`, when it runs, unless all are positive definite."""
        with name_scope(name):
            return self._assert_positive_definite()

    def _assert_self_adjoint(self) -> Any:
        dense, message = self.to_dense(), "The operator differs from its adjoint."
        return assertions.assert_equal(dense, matrix_ops.adjoint(dense), message)

    def assert_self_adjoint(self, name: str = "assert_self_adjoint") -> Any:
        """Raises `InvalidArgumentError`, when it runs, unless the matrices are self-adjoint."""
        with name_scope(name):
            return self._assert_self_adjoint()

    def _sliced(self, batch: Tensor, keys: tuple[Any, ...]) -> LinearOperator:
        """Broadcasts the batch axes to the shape `batch`, and indexes them."""
        raise NotImplementedError(f"{type(self).__name__} does not support slicing.")

    def __getitem__(self, slices: Any) -> LinearOperator:
        """Indexes the batch axes."""
        keys = slices if isinstance(slices, tuple) else (slices,)
        if not any(key is Ellipsis for key in keys):
            keys = (*keys, Ellipsis)
        return self._sliced(self.batch_shape_tensor(), keys)

    __iter__ = None
