"""Reductions over axes, and running sums and products.

In each reduction, `axis` is an axis, a list of them, or None for all. With `keepdims`, the
reduced axes stay, with size 1.
"""

from __future__ import annotations

from collections.abc import Callable

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike


def _reduce(
    op: Callable[..., Tensor],
    x: TensorLike,
    axis: TensorLike | None,
    keepdims: bool | None,
    name: str | None,
) -> Tensor:
    keepdims = bool(keepdims)
    if axis is not None:
        return op(x, axis, keepdims, name=name)
    x = convert_to_tensor(x)
    if (rank := x.ndim) is not None:
        return op(x, tuple(range(rank)), keepdims, name=name)
    result = op(x, raw.Range(0, raw.Rank(x), 1), keepdims, name=name)
    if not keepdims:
        result.set_shape(())
    return result


def reduce_sum(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Adds the elements along `axis`."""
    return _reduce(raw.Sum, input_tensor, axis, keepdims, name)


def reduce_mean(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Averages the elements along `axis`. The mean of integers is rounded towards zero."""
    return _reduce(raw.Mean, input_tensor, axis, keepdims, name)


def reduce_prod(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiplies the elements along `axis`."""
    return _reduce(raw.Prod, input_tensor, axis, keepdims, name)


def reduce_max(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The largest element along `axis`, or NaN if there is one."""
    return _reduce(raw.Max, input_tensor, axis, keepdims, name)


def reduce_min(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The smallest element along `axis`, or NaN if there is one."""
    return _reduce(raw.Min, input_tensor, axis, keepdims, name)


def reduce_all(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Whether every element along `axis` is true."""
    return _reduce(raw.All, input_tensor, axis, keepdims, name)


def reduce_any(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Whether some element along `axis` is true."""
    return _reduce(raw.Any, input_tensor, axis, keepdims, name)


def reduce_euclidean_norm(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The square root of the sum of the squared magnitudes along `axis`."""
    return _reduce(raw.EuclideanNorm, input_tensor, axis, keepdims, name)


def _single_axis(axis: TensorLike | None) -> TensorLike:
    if isinstance(axis, (list, tuple, float)):
        raise TypeError(f"`axis` must be one integer, but is {axis!r}.")
    return 0 if axis is None else axis


def argmax(
    input: TensorLike,
    axis: TensorLike | None = None,
    output_type: DType = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    """The position of the first largest element, or first NaN, along `axis` (by default 0)."""
    return raw.ArgMax(input, _single_axis(axis), output_type, name=name)


def argmin(
    input: TensorLike,
    axis: TensorLike | None = None,
    output_type: DType = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    """The position of the first smallest element, or first NaN, along `axis` (by default 0)."""
    return raw.ArgMin(input, _single_axis(axis), output_type, name=name)


def cumsum(
    x: TensorLike,
    axis: TensorLike = 0,
    exclusive: bool = False,
    reverse: bool = False,
    name: str | None = None,
) -> Tensor:
    """Running sums along `axis`. With `exclusive`, each leaves out its own element."""
    return raw.Cumsum(x, axis, exclusive, reverse, name=name)


def cumprod(
    x: TensorLike,
    axis: TensorLike = 0,
    exclusive: bool = False,
    reverse: bool = False,
    name: str | None = None,
) -> Tensor:
    """Running products along `axis`. With `exclusive`, each leaves out its own element."""
    return raw.Cumprod(x, axis, exclusive, reverse, name=name)


def l2_loss(t: TensorLike, name: str | None = None) -> Tensor:
    """Half the sum of the squares of all elements."""
    return raw.L2Loss(t, name=name)
