"""`tf.keras` is Keras, in the edition that also has the names which Keras 3 dropped."""

from typing import TYPE_CHECKING, Any

from tensorflow.python.interoperability.module_aliases import replace_module

replace_module(__name__, "keras._tf_keras.keras")

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...
