"""Names of `tf.distribute` that may change."""

from tensorflow.python.distribute.options import ValueContext as ValueContext
from tensorflow.python.distribute.unsupported import TPUStrategy as TPUStrategy
