"""The base class of values that are made of several tensors."""

from __future__ import annotations

from typing import Any


class CompositeTensor:
    """A value that its `_type_spec` can take apart into tensors and put together again.

    `tf.nest` does so when given `expand_composites=True`.
    """

    # No metaclass: subclasses bring their own, and `isinstance` stays fast.
    __slots__ = ()

    @property
    def _type_spec(self) -> Any:
        """The `TypeSpec` that describes this value."""
        raise NotImplementedError(f"{type(self).__name__} must define `_type_spec`.")

    def _shape_invariant_to_type_spec(self, shape: Any) -> Any:
        """Returns the spec of a loop variable whose shape invariant is `shape`."""
        raise NotImplementedError(
            f"The shape invariant of a {type(self).__name__} must be given as a TypeSpec."
        )

    def _convert_variables_to_tensors(self) -> Any:
        """Returns this value with any variables among its components read."""
        return self

    def __tf_tracing_type__(self, context: Any) -> Any:
        return self._type_spec.__tf_tracing_type__(context)
