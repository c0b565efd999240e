"""`tf.initializers` is `tf.keras.initializers`."""

from typing import TYPE_CHECKING, Any

from tensorflow.python.interoperability.module_aliases import replace_module

replace_module(__name__, "keras._tf_keras.keras.initializers")

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...
