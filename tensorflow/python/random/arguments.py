"""The arguments that samplers share: dtypes, and the scale and shift of a distribution."""

from __future__ import annotations

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike


def floating(dtype: DType) -> DType:
    """The dtype of normal samples."""
    dtype = dtypes.as_dtype(dtype)
    if not dtype.is_floating:
        raise TypeError(f"Normal samples need a floating dtype, but got {dtype.name}.")
    return dtype


def class_dtype(dtype: DType | None) -> DType:
    """The dtype of categorical samples."""
    dtype = dtypes.int64 if dtype is None else dtypes.as_dtype(dtype)
    if dtype not in (dtypes.int32, dtypes.int64):
        raise ValueError(f"`dtype` must be int32 or int64, but is {dtype.name}.")
    return dtype


def binomial_parameters(counts: TensorLike, probs: TensorLike) -> tuple[Tensor, Tensor]:
    """Both in one dtype, in which a large count of plain data is not rounded."""
    chances = convert_to_tensor(probs, dtype_hint=dtypes.float64)
    trials = convert_to_tensor(counts, dtype_hint=dtypes.float64)
    if trials.dtype == chances.dtype:
        return trials, chances
    return raw.Cast(trials, dtypes.float64), raw.Cast(chances, dtypes.float64)


def _is_number(value: TensorLike, number: int) -> bool:
    return isinstance(value, (int, float)) and value == number


def rescale(samples: Tensor, scale: TensorLike, shift: TensorLike, name: str | None) -> Tensor:
    """samples * scale + shift, without the steps that would change nothing."""
    if not _is_number(scale, 1):
        samples = raw.Mul(samples, convert_to_tensor(scale, samples.dtype))
    if not _is_number(shift, 0):
        return raw.AddV2(samples, convert_to_tensor(shift, samples.dtype), name=name)
    return samples if name is None else raw.Identity(samples, name=name)


def stretch(
    samples: Tensor, minval: TensorLike, maxval: TensorLike | None, name: str | None
) -> Tensor:
    """Maps [0, 1) to [minval, maxval), where `maxval` is 1 by default."""
    width = 1 if maxval is None else maxval
    if not _is_number(minval, 0):
        minval = convert_to_tensor(minval, samples.dtype)
        width = convert_to_tensor(width, samples.dtype) - minval
    return rescale(samples, width, minval, name)
