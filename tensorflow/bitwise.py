"""`tf.bitwise`: operations on the bits of integers."""

from tensorflow.python.ops.bitwise_ops import bitwise_and as bitwise_and
from tensorflow.python.ops.bitwise_ops import bitwise_or as bitwise_or
from tensorflow.python.ops.bitwise_ops import bitwise_xor as bitwise_xor
from tensorflow.python.ops.bitwise_ops import invert as invert
from tensorflow.python.ops.bitwise_ops import left_shift as left_shift
from tensorflow.python.ops.bitwise_ops import right_shift as right_shift
