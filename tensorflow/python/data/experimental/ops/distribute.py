"""What is known about a dataset's batches."""

from __future__ import annotations

from typing import Any

from tensorflow.python.data import elements
from tensorflow.python.data.base import int64
from tensorflow.python.framework.tensor import Tensor


def compute_batch_size(dataset: Any) -> Tensor:
    """Returns the static size of the elements' first axis, or -1 unless they all agree on one."""
    shapes = [getattr(spec, "shape", None) for spec in elements.leaves(dataset.element_spec)]
    sizes = {shape[0] if shape is not None and shape.rank else None for shape in shapes}
    return int64(sizes.pop() if len(sizes) == 1 else None, -1)
