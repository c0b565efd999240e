"""`tf.train.CheckpointOptions`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tensorflow.python.checkpoint.sharding import ShardingCallback
from tensorflow.python.framework.introspection import signature_of


class CheckpointOptions:
    """Settings for saving and restoring.

    Args:
      experimental_io_device: The device that does the I/O. It must be one of this process.
      experimental_enable_async_checkpoint: The older name of `enable_async`.
      experimental_write_callbacks: Functions to call after a save, with its prefix or with nothing.
      enable_async: Allows a save to return before it is done. Here it is always done first.
      experimental_skip_slot_variables: Leaves out the slot variables of optimizers.
      experimental_sharding_callback: Shares the tensors out among several data files.
    """

    def __init__(
        self,
        experimental_io_device: str | None = None,
        experimental_enable_async_checkpoint: bool = False,
        experimental_write_callbacks: Sequence[Callable[..., Any]] | None = None,
        enable_async: bool = False,
        experimental_skip_slot_variables: bool = False,
        experimental_sharding_callback: ShardingCallback | None = None,
    ) -> None:
        for callback in experimental_write_callbacks or ():
            if len(signature_of(callback).parameters) > 1:
                raise AssertionError(f"{callback} must take the saved prefix, or nothing.")
        if not isinstance(experimental_sharding_callback, ShardingCallback | None):
            raise ValueError(
                "`experimental_sharding_callback` must be a ShardingCallback, not "
                f"{experimental_sharding_callback!r}."
            )
        self.experimental_io_device = experimental_io_device
        self.enable_async = experimental_enable_async_checkpoint or enable_async
        self.experimental_enable_async_checkpoint = self.enable_async
        self.experimental_write_callbacks = experimental_write_callbacks
        self.experimental_skip_slot_variables = experimental_skip_slot_variables
        self.experimental_sharding_callback = experimental_sharding_callback

    def _announce(self, prefix: Any) -> None:
        for callback in self.experimental_write_callbacks or ():
            callback(*[prefix][: len(signature_of(callback).parameters)])
