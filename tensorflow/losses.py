"""`tf.losses` is `tf.keras.losses`."""

from tensorflow.python.interoperability.module_aliases import replace_module

replace_module(__name__, "keras._tf_keras.keras.losses")
