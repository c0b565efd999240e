"""Operators that multiply through the Fourier transform: circulant and Toeplitz matrices."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

from tensorflow.python.debugging import assertions
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import Dimension, TensorShape
from tensorflow.python.linear_operators import shapes
from tensorflow.python.linear_operators.base import LinearOperator, require_hint
from tensorflow.python.linear_operators.structured import (
    NormalOperator,
    StructuredOperator,
    arguments,
    parameter,
)
from tensorflow.python.ops import complex_ops, matrix_ops
from tensorflow.python.ops.cast_ops import cast
from tensorflow.python.ops.precision import complex_dtype, epsilon_of


def _transform(x: Tensor, depth: int, inverse: bool = False) -> Tensor:
    return getattr(raw, "I" * inverse + ("FFT", "FFT2D", "FFT3D")[depth - 1])(x)


class Circulant(NormalOperator):
    """Convolution over the last `block_depth` axes of a spectrum."""

    _OPTIONS = ("input_output_dtype",)

    def _initialize_spectrum(self, given: dict[str, Any]) -> None:
        self._spectrum = parameter(given["spectrum"], "spectrum", self.block_depth)
        self._input_output_dtype = dtypes.as_dtype(given["input_output_dtype"])
        hints = dict(given)
        require_hint(hints, "is_square", True, "a circulant operator is square")
        if not self._spectrum.dtype.is_complex:
            require_hint(hints, "is_self_adjoint", True, "the spectrum is real")
        self._initialize(self._input_output_dtype, given, hints)

    @property
    def spectrum(self) -> Any:
        """The eigenvalues, arranged by frequency."""
        return self._spectrum

    @property
    def block_depth(self) -> int:
        """The number of axes over which it convolves."""
        return self._FIELDS["spectrum"]

    @property
    def block_shape(self) -> TensorShape:
        """The static sizes of those axes."""
        return TensorShape(self._spectrum.shape)[-self.block_depth :]

    def block_shape_tensor(self) -> Tensor:
        """The sizes of those axes, as a tensor."""
        return raw.Shape(self._spectrum)[-self.block_depth :]

    def _complex_spectrum(self) -> Tensor:
        return cast(self._spectrum, complex_dtype(self.dtype))

    def convolution_kernel(self, name: str = "convolution_kernel") -> Tensor:
        """The inverse Fourier transform of the spectrum."""
        return cast(_transform(self._complex_spectrum(), self.block_depth, True), self.dtype, name)

    def assert_hermitian_spectrum(self, name: str = "assert_hermitian_spectrum") -> Any:
        """Raises `InvalidArgumentError`, when it runs, unless the kernel is nearly real."""
        imaginary = abs(
            complex_ops.imag(_transform(self._complex_spectrum(), self.block_depth, True))
        )
        size = cast(self.domain_dimension_tensor(), imaginary.dtype)
        limit = size * epsilon_of(imaginary.dtype)
        return assertions.assert_less(imaginary, limit, "Spectrum was not Hermitian", name=name)

    def _measure(self, m: Any) -> Any:
        shape = m.of(self._spectrum)
        size = m.product(shape[-self.block_depth :])
        return m.matrices([shape[: -self.block_depth]], size, size)

    def _eigvals(self) -> Tensor:
        size = self.domain_dimension_tensor()
        return shapes.reshape_core(convert_to_tensor(self._spectrum), self.block_depth, [size])

    def _filter(self, x: Tensor, adjoint: bool, combine: Callable[..., Tensor]) -> Tensor:
        depth, spectrum = self.block_depth, self._complex_spectrum()
        spectrum = raw.ExpandDims(complex_ops.conj(spectrum) if adjoint else spectrum, -depth - 1)
        columns = cast(matrix_ops.matrix_transpose(x), spectrum.dtype)
        blocks = shapes.reshape_core(columns, 1, self.block_shape_tensor())
        blocks = _transform(combine(_transform(blocks, depth), spectrum), depth, inverse=True)
        columns = shapes.reshape_core(blocks, depth, [self.domain_dimension_tensor()])
        return matrix_ops.matrix_transpose(cast(columns, self.dtype))

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        return self._filter(x, adjoint, raw.Mul)

    def _apply_inverse(self, rhs: Tensor, adjoint: bool) -> Tensor:
        return self._filter(rhs, adjoint, raw.RealDiv)

    def _diag_part(self) -> Tensor:
        size = self.domain_dimension_tensor()
        return self._filled(1, size) * (self._trace() / cast(size, self.dtype))[..., None]

    def _linop_adjoint(self) -> LinearOperator:
        return self._rebuilt(spectrum=complex_ops.conj(self._spectrum))

    def _linop_inverse(self) -> LinearOperator:
        return self._rebuilt(spectrum=raw.Reciprocal(self._spectrum))


class LinearOperatorCirculant(Circulant):
    """Circular convolution of vectors with the kernel whose Fourier transform is `spectrum`."""

    _FIELDS: ClassVar = {"spectrum": 1}

    def __init__(
        self,
        spectrum: Any,
        input_output_dtype: Any = dtypes.complex64,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = True,
        name: str = "LinearOperatorCirculant",
    ) -> None:
        self._initialize_spectrum(arguments(locals()))


class LinearOperatorCirculant2D(Circulant):
    """Circular convolution of images, which are given as flattened vectors."""

    _FIELDS: ClassVar = {"spectrum": 2}

    def __init__(
        self,
        spectrum: Any,
        input_output_dtype: Any = dtypes.complex64,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = True,
        name: str = "LinearOperatorCirculant2D",
    ) -> None:
        self._initialize_spectrum(arguments(locals()))


class LinearOperatorCirculant3D(Circulant):
    """Circular convolution of volumes, which are given as flattened vectors."""

    _FIELDS: ClassVar = {"spectrum": 3}

    def __init__(
        self,
        spectrum: Any,
        input_output_dtype: Any = dtypes.complex64,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = True,
        name: str = "LinearOperatorCirculant3D",
    ) -> None:
        self._initialize_spectrum(arguments(locals()))


class LinearOperatorToeplitz(StructuredOperator):
    """Matrices that are constant along each diagonal, with first column `col` and first row `row`.

    The first element of `row` is not read.
    """

    _FIELDS: ClassVar = {"col": 1, "row": 1}

    def __init__(
        self,
        col: Any,
        row: Any,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str = "LinearOperatorToeplitz",
    ) -> None:
        given = arguments(locals())
        hints = dict(given)
        require_hint(hints, "is_square", True, "only square Toeplitz operators are supported")
        self._col, self._row = parameter(col, "col", 1), parameter(row, "row", 1)
        Dimension(self._col.shape[-1]).assert_is_compatible_with(self._row.shape[-1])
        self._initialize(self._row.dtype, given, hints)

    @property
    def col(self) -> Any:
        """The first columns."""
        return self._col

    @property
    def row(self) -> Any:
        """The first rows."""
        return self._row

    def _measure(self, m: Any) -> Any:
        column, row = m.of(self._col), m.of(self._row)
        return m.matrices([column[:-1], row[:-1]], column[-1], column[-1])

    def _kernel(self) -> Tensor:
        """The first column of a circulant matrix of twice the size, with this one at its corner."""
        column, row = shapes.with_common_batch([self._col, self._row], 1)
        return raw.ConcatV2([column, raw.ZerosLike(row[..., :1]), row[..., :0:-1]], -1)

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        spectrum = raw.FFT(cast(self._kernel(), complex_dtype(self.dtype)))
        padded = raw.ConcatV2([x, raw.ZerosLike(x)], -2)
        product = LinearOperatorCirculant(spectrum, self.dtype).matmul(padded, adjoint)
        return product[..., : self.range_dimension_tensor(), :]

    def _to_dense(self) -> Tensor:
        size = self.range_dimension_tensor()
        places = raw.Range(0, size, 1)
        return raw.GatherV2(self._kernel(), (places[:, None] - places) % (2 * size), -1)

    def _diag_part(self) -> Tensor:
        return (
            self._filled(1, self.range_dimension_tensor()) * convert_to_tensor(self._col)[..., :1]
        )
