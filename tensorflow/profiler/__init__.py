"""`tf.profiler`: where the time and the memory go."""

from tensorflow.profiler import experimental as experimental
