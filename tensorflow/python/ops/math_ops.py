"""A private path of TensorFlow from which other libraries import the functions of `tf.math`."""

from tensorflow.math import *  # noqa: F403
from tensorflow.python.ops.cast_ops import cast as cast
