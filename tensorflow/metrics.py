"""`tf.metrics` is `keras.metrics`."""

from tensorflow.python.interoperability.module_aliases import replace_module

replace_module(__name__, "keras.metrics")
