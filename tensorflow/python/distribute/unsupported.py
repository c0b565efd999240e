"""Strategies that cannot be made, but that libraries subclass or look for with `isinstance`."""

from __future__ import annotations

from typing import Any

from tensorflow.python.distribute.strategy import Strategy


class _UnsupportedStrategy(Strategy):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError(
            f"{type(self).__name__} is not supported. Use tf.distribute.get_strategy() or "
            "OneDeviceStrategy, which use all cores of one machine."
        )


class MultiWorkerMirroredStrategy(_UnsupportedStrategy):
    """Not supported: replicas in several processes."""


class TPUStrategy(_UnsupportedStrategy):
    """Not supported: replicas on TPUs."""
