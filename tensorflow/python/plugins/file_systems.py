"""Loading and configuring plugins that serve files."""

from __future__ import annotations

import errno
import os
from collections.abc import Sequence

OptionValue = int | float | str | bytes


def register_filesystem_plugin(plugin_location: str | os.PathLike[str]) -> None:
    """Loads a file system plugin. Its schemes then work wherever a path does.

    Raises:
      FileNotFoundError: If there is no such file.
      tf.errors.NotFoundError: If it cannot be loaded, or is no such plugin.
      tf.errors.AlreadyExistsError: If one of its schemes is served already.
    """
    from tensorflow.python.plugins import c_api

    if not os.path.exists(plugin_location):
        raise FileNotFoundError(errno.ENOENT, "There is no such plugin", plugin_location)
    c_api.call("TF_RegisterFilesystemPlugin", os.fsencode(os.path.abspath(plugin_location)))


def set_filesystem_option(
    scheme: str, name: str, value: OptionValue | Sequence[OptionValue]
) -> None:
    """Sets an option of the plugin that serves `scheme`. TensorFlow has no such function.

    Args:
      scheme: Such as "s3".
      name: One of the plugin's options.
      value: An int, a float or a string, or a list of one of those types.
    """
    from tensorflow.python.plugins import options

    options.write(scheme, name, [value] if isinstance(value, OptionValue) else list(value))


def get_filesystem_options(scheme: str) -> dict[str, list[OptionValue]]:
    """Returns the values of each option of the plugin that serves `scheme`, with strings as bytes.

    TensorFlow has no such function.
    """
    from tensorflow.python.plugins import options

    return options.read(scheme)
