"""Base classes for the values of other libraries."""

from tensorflow.python.interoperability.internals import TensorMarker as Tensor  # noqa: F401
