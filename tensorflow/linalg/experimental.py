"""Iterative solvers."""

from tensorflow.python.linear_operators.conjugate_gradient import (
    conjugate_gradient as conjugate_gradient,
)
