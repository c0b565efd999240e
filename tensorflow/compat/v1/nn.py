"""`tf.compat.v1.nn`."""

from tensorflow.python.ops.normalization_ops import fused_batch_norm as fused_batch_norm
from tensorflow.python.version_one import names as _names
from tensorflow.python.version_one.functions import (
    ctc_beam_search_decoder as ctc_beam_search_decoder,
)
from tensorflow.python.version_one.functions import ctc_loss as ctc_loss
from tensorflow.python.version_one.functions import dropout as dropout
from tensorflow.python.version_one.functions import (
    softmax_cross_entropy_with_logits as softmax_cross_entropy_with_logits,
)

__getattr__ = _names.nn
