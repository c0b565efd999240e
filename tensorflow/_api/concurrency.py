"""Top-level names for sharing work between threads."""

from tensorflow.python.concurrency.batching import (
    nondifferentiable_batch_function as nondifferentiable_batch_function,
)
from tensorflow.python.concurrency.critical_section import CriticalSection as CriticalSection
