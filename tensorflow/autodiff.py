"""Automatic differentiation, forward and in reverse."""

from tensorflow.python.gradients.forward_accumulator import ForwardAccumulator as ForwardAccumulator
from tensorflow.python.gradients.tape import GradientTape as GradientTape
