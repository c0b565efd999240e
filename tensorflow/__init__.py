"""Rillflow: an independent implementation of TensorFlow 2."""

import importlib as _importlib
import os as _os
from typing import Any as _Any

from tensorflow.version import VERSION as __version__  # noqa: F401

for _file in sorted(_os.listdir(_os.path.join(__path__[0], "_api"))):
    if not _file.startswith("_"):
        _names = vars(_importlib.import_module(f"tensorflow._api.{_file.removesuffix('.py')}"))
        globals().update({key: value for key, value in _names.items() if key[0] != "_"})

_OUT_OF_SCOPE = ("feature_column", "lite", "queue", "tpu")


def __getattr__(name: str) -> _Any:
    """Imports a namespace, such as `tf.nn`, on first use."""
    if name in _OUT_OF_SCOPE:
        raise AttributeError(f"tf.{name} is not part of Rillflow.")
    try:
        return _importlib.import_module(f"{__name__}.{name}")
    except ModuleNotFoundError as error:
        if error.name != f"{__name__}.{name}":
            raise
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
