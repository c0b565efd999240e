"""Runs ops that know only vectors and rows of them on tensors of any rank, ragged or not."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ragged.ragged_tensor import RaggedTensor
from tensorflow.python.structure import nest


def of_known_rank(value: Any, dtype: dtypes.DType) -> Any:
    """Converts `value` to a tensor unless it is ragged, and requires its rank to be known."""
    if not isinstance(value, RaggedTensor):
        value = convert_to_tensor(value, dtype)
    if value.shape.rank is None:
        raise ValueError("The rank of the input must be statically known.")
    return value


def _as_ragged(value: Any) -> RaggedTensor:
    return value if isinstance(value, RaggedTensor) else RaggedTensor.from_tensor(value)


def add_axis(expand: Callable[[Tensor], Any], value: Any) -> Any:
    """Gives `value` a new last axis. `expand` turns a vector into ragged rows, or a tuple."""
    if value.shape.rank == 0:
        return nest.map_structure(lambda rows: rows.values, expand(raw.Reshape(value, [1])))
    if value.shape.rank == 1:
        return expand(value)
    outer = _as_ragged(value)
    return nest.map_structure(outer.with_values, add_axis(expand, outer.values))


def map_rows(change: Callable[[Tensor, Tensor], Any], value: Any) -> Any:
    """Applies `change(values, row_splits)` to the rows along the last axis of a ragged matrix.

    Any outer axes stay as they are.
    """
    rows: Any = _as_ragged(value)
    if rows.shape.rank > 2:
        return rows.with_values(map_rows(change, rows.values))
    return change(rows.values, rows.row_splits)


def flat_rows(tensor: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The values and row splits along a dense tensor's last axis, and the shape of the others."""
    shape = raw.Shape(tensor, out_type=dtypes.int64)
    splits = raw.Range(0, raw.Prod(shape[:-1], 0) + 1, 1) * shape[-1]
    return raw.Reshape(tensor, [-1]), splits, shape[:-1]
