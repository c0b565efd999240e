"""DTensor is not supported. Keras imports this module, but uses it only for device meshes."""

from typing import NoReturn as _NoReturn


def __getattr__(name: str) -> _NoReturn:
    raise AttributeError(f"tf.experimental.dtensor.{name} is not part of Rillflow.")
