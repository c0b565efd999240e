"""Classes for type annotations and `isinstance`."""

from tensorflow.types import experimental as experimental
