"""`tf.initializers` is `keras.initializers`."""

from tensorflow.python.interoperability.module_aliases import replace_module

replace_module(__name__, "keras.initializers")
