"""Bins of one width."""

from __future__ import annotations

from tensorflow.python.debugging.assertions import assert_positive
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_matching
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.graph.dependencies import control_dependencies
from tensorflow.python.ops.cast_ops import cast


def histogram_fixed_width(
    values: TensorLike,
    value_range: TensorLike,
    nbins: TensorLike = 100,
    dtype: DType = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """Counts the values in equal bins of `value_range`. Those outside go to the nearest bin."""
    return raw.HistogramFixedWidth(values, value_range, nbins, dtype, name=name)


def histogram_fixed_width_bins(
    values: TensorLike,
    value_range: TensorLike,
    nbins: TensorLike = 100,
    dtype: DType = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """The number of the bin of `histogram_fixed_width` in which each value falls."""
    x, limits = convert_matching(values, value_range)
    wide = x.dtype if x.dtype is dtypes.float32 else dtypes.float64
    x, limits, count = (cast(tensor, wide) for tensor in (x, limits, nbins))
    bins = raw.Floor(count * ((x - limits[0]) / (limits[1] - limits[0])))
    with control_dependencies([assert_positive(nbins, "`nbins` must be positive.")]):
        return raw.ClipByValue(cast(bins, dtype), 0, cast(nbins, dtype) - 1, name=name)
