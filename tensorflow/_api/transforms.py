"""Functions that change how other functions run."""

from tensorflow.python.gradients.recomputation import recompute_grad as recompute_grad
from tensorflow.python.gradients.vectorization import vectorized_map as vectorized_map
