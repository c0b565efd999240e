"""Top-level names for convolutions and their kin."""

from tensorflow.python.nn.ranking import approx_top_k as approx_top_k
from tensorflow.python.ops.general_convolution import conv as conv
from tensorflow.python.ops.general_convolution import (
    conv2d_backprop_filter_v2 as conv2d_backprop_filter_v2,
)
from tensorflow.python.ops.general_convolution import (
    conv2d_backprop_input_v2 as conv2d_backprop_input_v2,
)
from tensorflow.python.ops.space_batch_ops import batch_to_space as batch_to_space
from tensorflow.python.ops.space_batch_ops import (
    required_space_to_batch_paddings as required_space_to_batch_paddings,
)
from tensorflow.python.ops.space_batch_ops import space_to_batch as space_to_batch

space_to_batch_nd = space_to_batch
