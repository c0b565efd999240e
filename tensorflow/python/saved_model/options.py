"""The settings for saving and loading models."""

from __future__ import annotations

import enum
import os
from collections.abc import Mapping
from typing import Any


class VariablePolicy(enum.Enum):
    """Whether a saved model keeps the devices of its variables."""

    NONE = None
    SAVE_VARIABLE_DEVICES = "save_variable_devices"
    EXPAND_DISTRIBUTED_VARIABLES = "expand_distributed_variables"

    @staticmethod
    def from_obj(obj: Any) -> VariablePolicy:
        """Returns the policy that `obj` is or names."""
        return VariablePolicy(obj.lower() if isinstance(obj, str) else obj)


class SaveOptions:
    """Settings for `tf.saved_model.save`.

    Args:
      namespace_whitelist: If given, the only namespaces that ops such as "Addons>Op" may have.
      save_debug_info: Also writes the source line of each node of the saved traces.
      function_aliases: Names of one's own for functions, which other tools look for.
      experimental_debug_stripper: Turns assertions into ops that do nothing.
      experimental_io_device: The device that does the I/O. It must be one of this process.
      experimental_variable_policy: A `VariablePolicy`.
      experimental_custom_gradients: Whether custom gradients are traced and saved.
      experimental_image_format: Not supported.
      experimental_skip_saver: Leaves out the ops with which a server restores the variables.
      experimental_sharding_callback: Shares the variables out among several data files.
      extra_tags: Tags for the graph besides "serve".
    """

    def __init__(
        self,
        namespace_whitelist: list[str] | None = None,
        save_debug_info: bool = False,
        function_aliases: Mapping[str, Any] | None = None,
        experimental_debug_stripper: bool = False,
        experimental_io_device: str | None = None,
        experimental_variable_policy: Any = None,
        experimental_custom_gradients: bool = True,
        experimental_image_format: bool = False,
        experimental_skip_saver: bool = False,
        experimental_sharding_callback: Any = None,
        extra_tags: list[str] | None = None,
    ) -> None:
        if not isinstance(namespace_whitelist, list | None):
            raise TypeError(f"`namespace_whitelist` must be a list, not {namespace_whitelist!r}.")
        if not all(isinstance(namespace, str) for namespace in namespace_whitelist or ()):
            raise ValueError(f"Namespaces must be strings, but are {namespace_whitelist!r}.")
        if experimental_image_format:
            raise ValueError("`experimental_image_format` is not supported.")
        self.namespace_whitelist = namespace_whitelist
        self.save_debug_info = save_debug_info
        self.function_aliases = dict(function_aliases or {})
        self.experimental_debug_stripper = experimental_debug_stripper
        self.experimental_io_device = experimental_io_device
        self.experimental_variable_policy = VariablePolicy.from_obj(experimental_variable_policy)
        self.experimental_custom_gradients = experimental_custom_gradients
        self.experimental_image_format = experimental_image_format
        self.experimental_skip_saver = experimental_skip_saver
        self.experimental_sharding_callback = experimental_sharding_callback
        self.extra_tags = extra_tags


class LoadOptions:
    """Settings for `tf.saved_model.load`.

    Args:
      allow_partial_checkpoint: Accepts a model whose checkpoint lacks some of its variables.
      experimental_io_device: The device that does the I/O. It must be one of this process.
      experimental_skip_checkpoint: Leaves the variables and tables without values.
      experimental_variable_policy: With any but `VariablePolicy.NONE`, variables go to the devices
        that were saved with them.
      experimental_load_function_aliases: Gives the loaded object `function_aliases`.
      allow_io: Lets the model use files outside its folder. So does setting the environment
        variable RILLFLOW_ALLOW_MODEL_IO to 1.
    """

    def __init__(
        self,
        allow_partial_checkpoint: bool = False,
        experimental_io_device: str | None = None,
        experimental_skip_checkpoint: bool = False,
        experimental_variable_policy: Any = None,
        experimental_load_function_aliases: bool = False,
        allow_io: bool = False,
    ) -> None:
        self.allow_partial_checkpoint = allow_partial_checkpoint
        self.experimental_io_device = experimental_io_device
        self.experimental_skip_checkpoint = experimental_skip_checkpoint
        self.experimental_variable_policy = VariablePolicy.from_obj(experimental_variable_policy)
        self.experimental_load_function_aliases = experimental_load_function_aliases
        self.allow_io = allow_io

    def _confines(self) -> bool:
        return not self.allow_io and os.environ.get("RILLFLOW_ALLOW_MODEL_IO") not in ("1", "true")
