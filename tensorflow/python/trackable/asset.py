"""`tf.saved_model.Asset`: a file that a saved model takes along."""

from __future__ import annotations

import os
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import EagerTensor, Tensor
from tensorflow.python.framework.trace_state import init_scope
from tensorflow.python.trackable.base import Trackable


class Asset(Trackable):
    """The path of a file, which is copied into the saved model of any object that tracks it.

    It converts to a string tensor. After loading, that names the copy.
    """

    def __init__(self, path: Any) -> None:
        if isinstance(path, os.PathLike):
            path = os.fspath(path)
        with init_scope():
            path = convert_to_tensor(path, dtypes.string, name="asset_path")
        # Functions must take the path as an input, since it changes when the model is loaded.
        self._path = _core.pinned(path) if isinstance(path, EagerTensor) else path

    @property
    def asset_path(self) -> Tensor:
        """The current path, as a string scalar."""
        return self._path

    def __tf_tensor__(self, dtype: Any = None, name: str | None = None) -> Tensor:
        return convert_to_tensor(self._path, dtype, name=name)
