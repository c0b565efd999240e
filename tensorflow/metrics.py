"""`tf.metrics` is `tf.keras.metrics`."""

from typing import TYPE_CHECKING, Any

from tensorflow.python.interoperability.module_aliases import replace_module

replace_module(__name__, "keras._tf_keras.keras.metrics")

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...
