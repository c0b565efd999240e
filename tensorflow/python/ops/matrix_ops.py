"""Diagonals, bands and transposes of the matrices in a tensor's last two axes.

Diagonal `k` is the main one for 0, and above it if positive. A pair `(lowest, highest)` names a
band of diagonals, packed as rows from the highest down. `align` says to which side the short ones
are packed: first those above the main diagonal, then those below.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.precision import to_dtype


def _padding(value: Any, like: Tensor) -> Any:
    """The default padding of 0 also serves dtypes that are not numbers."""
    if type(value) is int and value == 0:
        if like.dtype == dtypes.bool:
            return False
        if like.dtype == dtypes.string:
            return ""
    return value


def diag(
    diagonal: TensorLike,
    name: str | None = "diag",
    k: TensorLike = 0,
    num_rows: TensorLike = -1,
    num_cols: TensorLike = -1,
    padding_value: TensorLike = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """Matrices with the given diagonals, and `padding_value` elsewhere.

    A size of -1 is the smallest that fits. If both are -1, the matrices are square.
    """
    values = convert_to_tensor(diagonal)
    padding = _padding(padding_value, values)
    return raw.MatrixDiagV3(values, k, num_rows, num_cols, padding, align, name=name)


def diag_part(
    input: TensorLike,
    name: str | None = "diag_part",
    k: TensorLike = 0,
    padding_value: TensorLike = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """Diagonal `k` of each matrix, or a band in which `padding_value` fills out the short ones."""
    matrices = convert_to_tensor(input)
    return raw.MatrixDiagPartV3(matrices, k, _padding(padding_value, matrices), align, name=name)


def set_diag(
    input: TensorLike,
    diagonal: TensorLike,
    name: str | None = "set_diag",
    k: TensorLike = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """A copy of the matrices in which diagonal `k`, or a band of diagonals, is replaced."""
    return raw.MatrixSetDiagV3(input, diagonal, k, align, name=name)


def band_part(
    input: TensorLike, num_lower: TensorLike, num_upper: TensorLike, name: str | None = None
) -> Tensor:
    """Zeroes all but the main diagonal and so many below and above it. Negative means all."""
    return raw.MatrixBandPart(input, num_lower, num_upper, name=name)


def trace(x: TensorLike, name: str | None = None) -> Tensor:
    """The sum of each matrix's main diagonal."""
    return raw.Sum(diag_part(x), -1, name=name)


def _size(value: Any) -> Tensor:
    size = convert_to_tensor(value)
    if not size.dtype.is_integer:
        raise TypeError(f"eye: num_rows and num_columns must be integers, but one is {value!r}")
    return to_dtype(size, dtypes.int32)


def eye(
    num_rows: TensorLike,
    num_columns: TensorLike | None = None,
    batch_shape: TensorLike | None = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Matrices with ones on the main diagonal, square unless `num_columns` is given."""
    rows = _size(num_rows)
    columns = rows if num_columns is None else _size(num_columns)
    batch = raw.Cast(np.zeros(0, np.int32) if batch_shape is None else batch_shape, dtypes.int32)

    def filled(value: int, *sizes: Tensor) -> Tensor:
        return raw.Fill(raw.ConcatV2([batch, raw.Pack(sizes)], 0), raw.Cast(value, dtype))

    ones = filled(1, raw.Minimum(rows, columns))
    return raw.MatrixSetDiagV3(filled(0, rows, columns), ones, 0, name=name)


def matrix_transpose(
    a: TensorLike, name: str | None = "matrix_transpose", conjugate: bool = False
) -> Tensor:
    """Swaps the last two axes, and conjugates complex numbers if asked to."""
    x = convert_to_tensor(a)
    if x.ndim is None:
        rank = raw.Rank(x)
        order = raw.ConcatV2([raw.Range(0, rank - 2, 1), raw.Pack([rank - 1, rank - 2])], 0)
    elif x.ndim < 2:
        raise ValueError(f"matrix_transpose: a must be at least rank 2, but has shape {x.shape}")
    else:
        order = [*range(x.ndim - 2), x.ndim - 1, x.ndim - 2]
    transpose = raw.ConjugateTranspose if conjugate and x.dtype.is_complex else raw.Transpose
    return transpose(x, order, name=name)


def adjoint(matrix: TensorLike, name: str | None = None) -> Tensor:
    """The conjugate transpose of each matrix."""
    return matrix_transpose(matrix, name, conjugate=True)


def tensor_diag(diagonal: TensorLike, name: str | None = None) -> Tensor:
    """A tensor of twice the rank, with `diagonal[i, ...]` at `[i, ..., i, ...]`, and else zero."""
    return raw.Diag(diagonal, name=name)


def tensor_diag_part(input: TensorLike, name: str | None = None) -> Tensor:
    """The elements at `[i, ..., i, ...]` of a tensor whose shape is another one twice over."""
    return raw.DiagPart(input, name=name)
