"""Sets and sequences that lie along the last axis of a tensor."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.sparse.sparse_tensor import (
    SparseTensor,
    as_sparse,
    from_parts,
    is_sparse,
    parts_of,
)

_MEMBER_TYPES = ("int8", "int16", "int32", "int64", "uint8", "uint16", "string")


def _as_sets(value: Any) -> Any:
    sets = as_sparse(value) if is_sparse(value) else convert_to_tensor(value)
    if sets.dtype not in map(dtypes.as_dtype, _MEMBER_TYPES):
        raise TypeError(f"Sets must have one of the dtypes {_MEMBER_TYPES}, not {sets.dtype!r}.")
    return sets


def _combine(a: Any, b: Any, operation: str, validate_indices: bool) -> SparseTensor:
    a, b = _as_sets(a), _as_sets(b)
    if a.dtype is not b.dtype:
        raise TypeError(f"The sets must have one dtype, but have {a.dtype!r} and {b.dtype!r}.")
    if is_sparse(a) and not is_sparse(b):
        a, b, operation = b, a, {"a-b": "b-a", "b-a": "a-b"}.get(operation, operation)
    inputs: tuple[Tensor, ...]
    if is_sparse(a):
        op, inputs = raw.SparseToSparseSetOperation, (*parts_of(a), *parts_of(b))
    elif is_sparse(b):
        op, inputs = raw.DenseToSparseSetOperation, (a, *parts_of(b))
    else:
        op, inputs = raw.DenseToDenseSetOperation, (a, b)
    return from_parts(op(*inputs, operation, validate_indices))


def intersection(a: Any, b: Any, validate_indices: bool = True) -> SparseTensor:
    """The members of both sets, in ascending order, for each pair of sets."""
    return _combine(a, b, "intersection", validate_indices)


def union(a: Any, b: Any, validate_indices: bool = True) -> SparseTensor:
    """The members of either set, in ascending order, for each pair of sets."""
    return _combine(a, b, "union", validate_indices)


def difference(a: Any, b: Any, aminusb: bool = True, validate_indices: bool = True) -> SparseTensor:
    """The members of `a` that are not in `b`, or the reverse, in ascending order."""
    return _combine(a, b, "a-b" if aminusb else "b-a", validate_indices)


def size(a: SparseTensor, validate_indices: bool = True) -> Tensor:
    """The number of distinct members of each set of a sparse tensor."""
    return raw.SetSize(*parts_of(_as_sets(a)), validate_indices)


def edit_distance(
    hypothesis: SparseTensor,
    truth: SparseTensor,
    normalize: bool = True,
    name: str | None = "edit_distance",
) -> Tensor:
    """The Levenshtein distance of each pair of sequences, by default over the truth's length."""
    return raw.EditDistance(*parts_of(hypothesis), *parts_of(truth), normalize, name=name)
