"""Statistics that are made of several reductions."""

from __future__ import annotations

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.cast_ops import cast
from tensorflow.python.ops.precision import widen_half
from tensorflow.python.ops.reduction_ops import reduce_max, reduce_mean, reduce_sum


def _squared_magnitude(x: Tensor) -> Tensor:
    if not x.dtype.is_complex:
        return raw.Square(x)
    part = x.dtype.real_dtype
    return raw.AddV2(raw.Square(raw.Real(x, part)), raw.Square(raw.Imag(x, part)))


def reduce_logsumexp(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """log(sum(exp(x))) along `axis`, without overflow or underflow on the way."""
    given = convert_to_tensor(input_tensor)
    x = widen_half(given)
    highest = reduce_max(raw.StopGradient(x), axis, keepdims=True)
    shift = raw.SelectV2(raw.IsFinite(highest), highest, 0)
    logarithm = raw.Log(reduce_sum(raw.Exp(x - shift), axis, keepdims))
    if not keepdims:
        shift = reduce_sum(shift, axis)
    return cast(logarithm + shift, given.dtype, name)


def _variance(x: Tensor, axis: TensorLike | None, keepdims: bool) -> Tensor:
    if not (x.dtype.is_floating or x.dtype.is_complex):
        raise TypeError(f"A variance needs floating or complex numbers, but got {x.dtype.name}.")
    x = widen_half(x)
    return reduce_mean(_squared_magnitude(x - reduce_mean(x, axis, keepdims=True)), axis, keepdims)


def reduce_variance(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The mean squared distance from the mean along `axis`. It is real for complex input."""
    x = convert_to_tensor(input_tensor)
    return cast(_variance(x, axis, keepdims), x.dtype.real_dtype, name)


def reduce_std(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The standard deviation along `axis`: the square root of `reduce_variance`."""
    x = convert_to_tensor(input_tensor)
    return cast(raw.Sqrt(_variance(x, axis, keepdims)), x.dtype.real_dtype, name)


def _is_nonzero(x: TensorLike) -> Tensor:
    x = convert_to_tensor(x)
    return raw.NotEqual(x, "") if x.dtype == dtypes.string else cast(x, dtypes.bool)


def count_nonzero(
    input: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    dtype: DType = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    """Counts the elements along `axis` that are not zero, false or the empty string."""
    return cast(
        reduce_sum(cast(_is_nonzero(input), dtypes.int64), axis, bool(keepdims)), dtype, name
    )


def zero_fraction(value: TensorLike, name: str | None = None) -> Tensor:
    """The share of the elements that are zero, as float32. It is NaN if there are none."""
    return reduce_mean(cast(raw.LogicalNot(_is_nonzero(value)), dtypes.float32), name=name)


def l2_normalize(
    x: TensorLike,
    axis: TensorLike | None = None,
    epsilon: TensorLike = 1e-12,
    name: str | None = None,
    dim: TensorLike | None = None,
) -> Tensor:
    """Divides `x` by sqrt(max(sum(|x|²), epsilon)) along `axis`, whose old name is `dim`."""
    if dim is not None:
        if axis is not None:
            raise ValueError("`dim` is another name for `axis`: give only one of them.")
        axis = dim
    given = convert_to_tensor(x)
    x = widen_half(given)
    squares = reduce_sum(_squared_magnitude(x), axis, keepdims=True)
    if isinstance(epsilon, Tensor):
        epsilon = widen_half(epsilon)
    return cast(x * cast(raw.Rsqrt(raw.Maximum(squares, epsilon)), x.dtype), given.dtype, name)


def _squeeze_to_match(x: Tensor, other: Tensor) -> Tensor:
    """Drops a last axis of size 1 that `other` lacks."""
    if x.ndim and x.ndim - 1 == other.ndim and x.shape[-1] in (1, None):
        return raw.Squeeze(x, [-1])
    return x


def confusion_matrix(
    labels: TensorLike,
    predictions: TensorLike,
    num_classes: TensorLike | None = None,
    weights: TensorLike | None = None,
    dtype: DType = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """The matrix whose entry [i, j] counts, or weighs, the examples labelled i and predicted j."""
    labels, predictions = cast(labels, dtypes.int64), cast(predictions, dtypes.int64)
    labels = _squeeze_to_match(labels, predictions)
    predictions = _squeeze_to_match(predictions, labels)
    pairs = raw.Pack([labels, predictions], axis=-1)
    if num_classes is None:
        size = raw.Maximum(reduce_max(pairs), -1) + 1
    else:
        size = cast(num_classes, dtypes.int64)
    values = cast(raw.OnesLike(labels) if weights is None else weights, dtype)
    values.shape.assert_is_compatible_with(labels.shape)
    return raw.ScatterNd(pairs, values, raw.Pack([size, size]), name=name)
