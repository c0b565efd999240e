"""Top-level names for reductions and sorting."""

from tensorflow.python.ops.bin_ops import searchsorted as searchsorted
from tensorflow.python.ops.histogram_ops import histogram_fixed_width as histogram_fixed_width
from tensorflow.python.ops.histogram_ops import (
    histogram_fixed_width_bins as histogram_fixed_width_bins,
)
from tensorflow.python.ops.reduction_ops import argmax as argmax
from tensorflow.python.ops.reduction_ops import argmin as argmin
from tensorflow.python.ops.reduction_ops import cumsum as cumsum
from tensorflow.python.ops.reduction_ops import reduce_all as reduce_all
from tensorflow.python.ops.reduction_ops import reduce_any as reduce_any
from tensorflow.python.ops.reduction_ops import reduce_max as reduce_max
from tensorflow.python.ops.reduction_ops import reduce_mean as reduce_mean
from tensorflow.python.ops.reduction_ops import reduce_min as reduce_min
from tensorflow.python.ops.reduction_ops import reduce_prod as reduce_prod
from tensorflow.python.ops.reduction_ops import reduce_sum as reduce_sum
from tensorflow.python.ops.sort_ops import argsort as argsort
from tensorflow.python.ops.sort_ops import sort as sort
from tensorflow.python.ops.statistics_ops import reduce_logsumexp as reduce_logsumexp
