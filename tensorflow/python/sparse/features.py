"""Crossing and counting categorical features."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.graph.dependencies import control_dependencies
from tensorflow.python.ops import bin_ops
from tensorflow.python.ops.cast_ops import cast
from tensorflow.python.sparse.arithmetic import require_same_places
from tensorflow.python.sparse.sparse_tensor import SparseTensor, from_parts, parts_of

_DEFAULT_HASH_KEY = 0xDECAFCAFFE


def _columns(inputs: Sequence[Any]) -> list[list[Tensor]]:
    """The indices, values and shapes of the sparse inputs, and then the dense inputs."""
    if not isinstance(inputs, (list, tuple)) or not all(
        isinstance(item, (SparseTensor, Tensor)) for item in inputs
    ):
        raise TypeError(f"`inputs` must be a list of sparse or dense tensors, but is {inputs!r}.")
    columns = [x if x.dtype is dtypes.string else cast(x, dtypes.int64) for x in inputs]
    parts = [parts_of(x) for x in columns if isinstance(x, SparseTensor)]
    dense = [x for x in columns if isinstance(x, Tensor)]
    return [*([part[i] for part in parts] for i in range(3)), dense]


def cross(
    inputs: Sequence[Any], name: str | None = None, separator: TensorLike | None = None
) -> SparseTensor:
    """Joins, in each row, every choice of one feature from each matrix, the sparse ones first."""
    separator = "_X_" if separator is None else separator
    return from_parts(raw.SparseCrossV2(*_columns(inputs), separator, name=name))


def cross_hashed(
    inputs: Sequence[Any],
    num_buckets: int = 0,
    hash_key: int | None = None,
    name: str | None = None,
) -> SparseTensor:
    """Like `cross`, but gives a hash of each choice, modulo `num_buckets` unless that is 0."""
    columns = _columns(inputs)
    is_all_text = all(item.dtype is dtypes.string for item in inputs)
    crossed = raw.SparseCross(
        *columns,
        hashed_output=True,
        num_buckets=num_buckets,
        hash_key=hash_key or _DEFAULT_HASH_KEY,
        out_type=dtypes.int64,
        internal_type=dtypes.string if is_all_text else dtypes.int64,
        name=name,
    )
    return from_parts(crossed)


def _flat_weights(values: Any, weights: Any, dtype: DType) -> Tensor:
    """The weights of the entries of a sparse or ragged tensor, or an empty vector."""
    if weights is None:
        return convert_to_tensor([], dtype)
    if type(weights) is not type(values):
        raise ValueError(f"`weights` must be a {type(values).__name__}, like the values.")
    if isinstance(values, SparseTensor):
        with control_dependencies(require_same_places(values, weights)):
            return raw.Identity(weights.values)
    return _flat_weights(values.to_sparse(), weights.to_sparse(), dtype)


def bincount(
    values: Any,
    weights: Any = None,
    axis: int | None = 0,
    minlength: int | None = None,
    maxlength: int | None = None,
    binary_output: bool = False,
    name: str | None = None,
) -> SparseTensor:
    """How often each integer occurs, or the sum of its weights, as a sparse tensor.

    `values` may be dense, sparse or ragged. With `axis=-1` each row is counted by itself.
    """
    bin_ops.check_counting(weights, axis, binary_output)
    limits = (-1 if limit is None else limit for limit in (minlength, maxlength))
    options = binary_output, *limits
    if isinstance(values, SparseTensor) or hasattr(values, "row_splits"):
        weights = _flat_weights(values, weights, values.dtype)
        if axis != -1:
            values = values.values if isinstance(values, SparseTensor) else values.flat_values
    else:
        values = convert_to_tensor(values)
        if isinstance(weights, CompositeTensor) and not hasattr(weights, "__tf_tensor__"):
            raise ValueError("`weights` must be dense, like the values.")
        weights = convert_to_tensor([], values.dtype) if weights is None else weights
    if axis != -1:
        flat = (raw.Reshape(tensor, [-1]) for tensor in (values, weights))
        counts = raw.DenseCountSparseOutput(*flat, *options, name=name)
    elif isinstance(values, Tensor):
        counts = raw.DenseCountSparseOutput(values, weights, *options, name=name)
    elif isinstance(values, SparseTensor):
        counts = raw.SparseCountSparseOutput(*parts_of(values), weights, *options, name=name)
    else:
        splits = cast(values.row_splits, dtypes.int64)
        counts = raw.RaggedCountSparseOutput(splits, values.values, weights, *options, name=name)
    return from_parts(counts)


def dense_bincount(
    arr: Any,
    weights: Any = None,
    minlength: TensorLike | None = None,
    maxlength: TensorLike | None = None,
    dtype: DType = dtypes.int32,
    name: str | None = None,
    axis: int | None = None,
    binary_output: bool = False,
) -> Tensor:
    """`tf.math.bincount` of a sparse tensor's entries. Its implicit zeros are not counted."""
    bin_ops.check_counting(weights, axis, binary_output)
    if not isinstance(arr, SparseTensor):
        raise ValueError("`weights` must be dense, like the values.")
    flat = _flat_weights(arr, weights, dtype)
    indices, values, shape = parts_of(arr if arr.dtype is dtypes.int64 else cast(arr, dtypes.int32))
    size = bin_ops.count_bins(values, minlength, maxlength)
    if axis != -1:
        return raw.DenseBincount(values, size, flat, binary_output, name=name)
    return raw.SparseBincount(indices, values, shape, size, flat, binary_output, name=name)
