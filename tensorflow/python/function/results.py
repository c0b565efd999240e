"""The structure of a traced function's results."""

from __future__ import annotations

import functools
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import type_spec_from_value
from tensorflow.python.structure import nest, packing


def _symbolic(leaf: Any) -> Any:
    # An Operation, such as tf.no_op's, has run by the time that the call returns.
    if leaf is None or hasattr(leaf, "control_inputs"):
        return None
    if isinstance(leaf, CompositeTensor):
        return nest.map_structure(raw.Identity, leaf, expand_composites=True)
    try:
        return raw.Identity(_core.convert(leaf, None, None, None))
    except (TypeError, ValueError) as error:
        if isinstance(leaf, Tensor):
            raise
        raise TypeError(
            "A tf.function must return tensors, None, or structures of them, but returned "
            f"{leaf!r:.200} of type {type(leaf).__name__}."
        ) from error


class Results:
    """What a function returned while it was traced. Make it inside the trace."""

    def __init__(self, returned: Any) -> None:
        self.structure = nest.map_structure(_symbolic, returned)
        flat = nest.flatten(self.structure)
        self.specs = [type_spec_from_value(leaf) for leaf in flat]
        self.tensors = [t for spec, leaf in zip(self.specs, flat) for t in spec.to_tensors(leaf)]

    @functools.cached_property
    def pack(self) -> packing.Packer:
        """What puts a call's flat results into the structure."""
        specs, arrange = self.specs, packing.packer(self.structure)
        if all(type(spec) is TensorSpec for spec in specs):
            return arrange
        if self.structure is None:
            return lambda tensors: None

        def assemble(tensors: list[Tensor]) -> Any:
            remaining = iter(tensors)
            return arrange([spec.from_tensors(remaining) for spec in specs])

        return assemble

    def packer(self) -> packing.Packer | None:
        """Returns `pack`, or None for one bare tensor."""
        return None if isinstance(self.structure, Tensor) else self.pack
