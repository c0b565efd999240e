"""The shapes and values that `padded_batch` pads with."""

from __future__ import annotations

from typing import Any

import tensorflow as tf
from tensorflow.python.bindings import _core
from tensorflow.python.data import elements
from tensorflow.python.data.base import int64
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.tensor_spec import TensorSpec


def shape_tensor(shape: Any) -> Tensor:
    """Converts a shape to an int64 vector, with -1 for the sizes that are unknown."""
    if isinstance(shape, TensorShape):
        if shape.rank is None:
            raise ValueError("A component of unknown rank needs an entry in `padded_shapes`.")
        shape = shape.as_list()
    elif isinstance(shape, int):
        shape = [shape]
    if isinstance(shape, (list, tuple)):
        shape = [-1 if size is None else size for size in shape]
    tensor = int64(shape) if not isinstance(shape, Tensor) else shape
    if tensor.ndim not in (1, None):
        raise ValueError(f"A padded shape must be a vector, but has shape {tensor.shape}.")
    if tensor.dtype != dtypes.int64:
        raise TypeError(f"A padded shape must be int64, but is {tensor.dtype.name}.")
    return tensor


def static_shape(tensor: Tensor) -> TensorShape:
    """Returns what tracing knows of the shape that a vector of sizes spells."""
    sizes = get_static_value(tensor)
    if sizes is None:
        sizes = _core.partial_value(tensor)
    if sizes is None:
        return TensorShape(None if tensor.shape[0] is None else [None] * tensor.shape[0])
    return TensorShape([None if size is None or size < 0 else size for size in sizes])


def _shape_tensors(spec: Any, shapes: Any) -> list[Tensor]:
    if not elements.is_dense(spec):
        raise TypeError(f"Only dense tensors can be padded, but the elements are {spec}.")
    own = [leaf.shape for leaf in elements.leaves(spec)]
    return list(map(shape_tensor, own if shapes is None else elements.leaves_up_to(spec, shapes)))


def padded_shapes(spec: Any, shapes: Any) -> tuple[Any, list[Tensor]]:
    """Returns the spec of a padded element, and each component's shape as a tensor."""
    tensors = _shape_tensors(spec, shapes)
    padded = []
    for leaf, tensor in zip(elements.leaves(spec), tensors):
        shape = static_shape(tensor)
        if None not in (shape.rank, leaf.shape.rank) and (
            shape.rank != leaf.shape.rank
            or any(a is not None and b is not None and a < b for a, b in zip(shape, leaf.shape))
        ):
            raise ValueError(f"A component of shape {leaf.shape} cannot be padded to {shape}.")
        padded.append(TensorSpec(shape, leaf.dtype))
    return elements.with_leaves(spec, padded), tensors


def filled_shapes(spec: Any, shapes: Any, size: Tensor) -> Any:
    """Returns the padded shapes with `size` for each size that is unknown."""
    filled = [
        [size if known is None else known for known in static_shape(tensor)]
        for tensor in _shape_tensors(spec, shapes)
    ]
    return elements.with_leaves(spec, filled)


def padding_values(spec: Any, values: Any) -> list[Tensor]:
    """Returns a scalar for each component. One value serves all, and None is zero or ""."""
    specs = elements.leaves(spec)
    is_shared = not elements.is_nested(values)
    given = [values] * len(specs) if is_shared else elements.leaves_up_to(spec, values)
    tensors = []
    for leaf, value in zip(specs, given):
        tensor = tf.zeros([], leaf.dtype) if value is None else convert_to_tensor(value)
        if tensor.ndim not in (0, None):
            raise ValueError(f"A padding value must be a scalar, but has shape {tensor.shape}.")
        if tensor.dtype != leaf.dtype:
            raise TypeError(
                f"The padding value of a {leaf.dtype.name} component is {tensor.dtype.name}."
            )
        tensors.append(tensor)
    return tensors
