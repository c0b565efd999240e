"""Tools for testing programs."""

from tensorflow.python.gradients.finite_differences import compute_gradient as compute_gradient
