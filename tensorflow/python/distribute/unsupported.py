"""A strategy that cannot be made, but that libraries subclass or look for with `isinstance`."""

from __future__ import annotations

from typing import Any

from tensorflow.python.distribute.strategy import Strategy


class TPUStrategy(Strategy):
    """Not supported: replicas on TPUs."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError("TPUStrategy is not supported. Use MirroredStrategy.")
