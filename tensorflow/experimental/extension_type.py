"""Helpers for extension types."""

from tensorflow.python.extension.extension_type import as_dict as as_dict
