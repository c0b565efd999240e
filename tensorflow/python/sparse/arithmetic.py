"""Elementwise arithmetic, reductions and products of sparse tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.debugging.assertions import assert_equal
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.graph.dependencies import control_dependencies
from tensorflow.python.ops.gather_ops import gather
from tensorflow.python.ops.matrix_ops import matrix_transpose
from tensorflow.python.sparse.sparse_tensor import (
    SparseTensor,
    as_sparse,
    from_parts,
    is_sparse,
    parts_of,
)


def add(a: Any, b: Any, threshold: TensorLike = 0) -> Any:
    """Adds two tensors, at least one of them sparse. The sum is sparse if both are.

    Where two entries add up to a magnitude below `threshold`, the sum has no entry.
    """
    if not (is_sparse(a) or is_sparse(b)):
        raise TypeError("tf.sparse.add needs at least one sparse operand.")
    if not (is_sparse(a) and is_sparse(b)):
        sparse, dense = (a, b) if is_sparse(a) else (b, a)
        return raw.SparseTensorDenseAdd(*parts_of(sparse), dense)
    a, b = as_sparse(a), as_sparse(b)
    shape = a.shape.merge_with(b.shape)
    limit = convert_to_tensor(threshold, a.dtype.real_dtype)
    return from_parts(raw.SparseAdd(*parts_of(a), *parts_of(b), limit), shape)


def _extreme(op: Any, a: SparseTensor, b: SparseTensor, name: str | None) -> SparseTensor:
    a = as_sparse(a)
    return from_parts((*op(*parts_of(a), *parts_of(b), name=name), a.dense_shape), a.shape)


def maximum(sp_a: SparseTensor, sp_b: SparseTensor, name: str | None = None) -> SparseTensor:
    """The elementwise maximum, with an entry wherever either operand has one."""
    return _extreme(raw.SparseSparseMaximum, sp_a, sp_b, name)


def minimum(sp_a: SparseTensor, sp_b: SparseTensor, name: str | None = None) -> SparseTensor:
    """The elementwise minimum, with an entry wherever either operand has one."""
    return _extreme(raw.SparseSparseMinimum, sp_a, sp_b, name)


def require_same_places(first: SparseTensor, other: SparseTensor) -> list[Any]:
    """Returns the assertions that two sparse tensors have one shape and the same indices."""
    return [
        assert_equal(a, b, message=f"The {what} of the sparse tensors must be equal.")
        for what, a, b in (
            ("shapes", first.dense_shape, other.dense_shape),
            ("numbers of entries", raw.Shape(first.indices), raw.Shape(other.indices)),
            ("indices", first.indices, other.indices),
        )
        if a is not b
    ]


def map_values(op: Callable[..., Any], *args: Any, **kwargs: Any) -> SparseTensor:
    """Calls `op` with each sparse argument replaced by its values, and wraps the result again.

    The sparse arguments must have their entries in the same places.
    """
    found: list[SparseTensor] = []

    def unwrap(value: Any) -> Any:
        if isinstance(value, SparseTensor):
            found.append(value)
            return value.values
        if type(value) in (list, tuple):
            return type(value)(map(unwrap, value))
        return {key: unwrap(item) for key, item in value.items()} if type(value) is dict else value

    args, kwargs = unwrap(args), unwrap(kwargs)
    if not found:
        raise ValueError("tf.sparse.map_values needs a SparseTensor among the arguments.")
    checks = [check for other in found[1:] for check in require_same_places(found[0], other)]
    with control_dependencies(checks):
        return found[0].with_values(op(*args, **kwargs))


def _reduce(op: Any, sp_input: Any, axis: Any, keepdims: Any, name: str | None) -> Any:
    indices, values, shape = parts_of(sp_input)
    if axis is None:
        axis = raw.Range(0, raw.Size(shape), 1)
    result = op(indices, values, shape, axis, bool(keepdims), name=name)
    return from_parts(result) if isinstance(result, tuple) else result


def reduce_sum(
    sp_input: SparseTensor,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    output_is_sparse: bool = False,
    name: str | None = None,
) -> Any:
    """Sums along some axes, or all. The result is dense unless `output_is_sparse`."""
    op = raw.SparseReduceSumSparse if output_is_sparse else raw.SparseReduceSum
    return _reduce(op, sp_input, axis, keepdims, name)


def reduce_max(
    sp_input: SparseTensor,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    output_is_sparse: bool = False,
    name: str | None = None,
) -> Any:
    """The largest entry along some axes, or 0 where there is none. Implicit zeros do not count."""
    op = raw.SparseReduceMaxSparse if output_is_sparse else raw.SparseReduceMax
    return _reduce(op, sp_input, axis, keepdims, name)


def softmax(sp_input: SparseTensor, name: str | None = None) -> SparseTensor:
    """The softmax of the entries along the last axis. Implicit zeros take no part."""
    return as_sparse(sp_input).with_values(raw.SparseSoftmax(*parts_of(sp_input), name=name))


def sparse_dense_matmul(
    sp_a: Any, b: Any, adjoint_a: bool = False, adjoint_b: bool = False, name: str | None = None
) -> Tensor:
    """The dense product of two matrices, of which just one, on either side, is sparse."""
    if is_sparse(b):
        # a b = (b* a*)*, where * is the adjoint.
        product = sparse_dense_matmul(b, convert_to_tensor(sp_a), not adjoint_b, not adjoint_a)
        return matrix_transpose(product, name, conjugate=True)
    sparse = as_sparse(sp_a)
    product = raw.SparseTensorDenseMatMul(*parts_of(sparse), b, adjoint_a, adjoint_b, name=name)
    product.set_shape([sparse.shape[1 if adjoint_a else 0], None])
    return product


def sampled_addmm(
    indices: TensorLike,
    values: TensorLike,
    dense_shape: TensorLike,
    mat1: TensorLike,
    mat2: TensorLike,
    beta: TensorLike = 1.0,
    alpha: TensorLike = 1.0,
    output_type: DType = dtypes.float32,
) -> tuple[Tensor, Tensor, Tensor]:
    """Computes `alpha * (mat1 @ mat2) + beta * values` at `indices` alone.

    Leading axes are a batch. Returns the indices, the new values and the shape.
    """
    places, shape = convert_to_tensor(indices), convert_to_tensor(dense_shape, dtypes.int32)
    addend, left, right = (convert_to_tensor(x, output_type) for x in (values, mat1, mat2))
    product_shape = raw.Pack([raw.Shape(left)[-2], raw.Shape(right)[-1]])
    if get_static_value(raw.All(raw.Equal(shape, product_shape), 0)) == False:  # noqa: E712
        raise ValueError(
            f"dense_shape, {shape}, must be the shape of the product, {product_shape}."
        )
    batch_dims = len(left.shape) - 2
    with control_dependencies([assert_equal(shape, product_shape)]):
        rows = gather(left, places[..., -2], batch_dims=batch_dims)
        columns = gather(matrix_transpose(right), places[..., -1], batch_dims=batch_dims)
    return places, raw.Sum(rows * columns, -1) * alpha + addend * beta, shape
