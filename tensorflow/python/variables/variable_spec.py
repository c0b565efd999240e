"""The type of a variable that is passed to a traced function."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import DenseSpec, TensorSpec
from tensorflow.python.variables.resource_variable import ResourceVariable


class VariableSpec(DenseSpec):
    """Describes variables by shape, dtype and whether they are trainable."""

    __slots__ = ("trainable",)
    _has_component_specs = False

    def __init__(self, shape: Any, dtype: Any = dtypes.float32, trainable: bool = True) -> None:
        super().__init__(shape, dtype)
        self.trainable = trainable

    @property
    def value_type(self) -> Any:
        """The class of variables."""
        return ResourceVariable

    def _serialize(self) -> tuple[Any, ...]:
        return self._shape, self._dtype, self.trainable

    @property
    def _component_specs(self) -> list[TensorSpec]:
        return [TensorSpec([], dtypes.resource)]

    def _to_components(self, value: ResourceVariable) -> list[Tensor]:
        return [value.handle]

    def _from_components(self, components: Any) -> ResourceVariable:
        return ResourceVariable._of_handle(components[0], self._shape, self._dtype, self.trainable)

    def placeholder_value(self, placeholder_context: Any) -> ResourceVariable:
        """Returns a variable whose handle is a new input of the function that is being traced."""
        with _core.TraceScope(None):
            example = raw.VarHandleOp(self._dtype, self._shape)
        name = placeholder_context.naming_scope
        handle = _core.current_tracer().add_input(dtypes.resource, [], name, example)
        variable = self._from_components([handle])
        if placeholder_context.example is not None:
            variable._shared_name = placeholder_context.example._shared_name
        return variable

    def from_tensors(self, tensors: Iterator[Any]) -> ResourceVariable:
        """Returns a variable that uses the next tensor as its handle."""
        return self._from_components([next(tensors)])

    def __repr__(self) -> str:
        fields = f"shape={self._shape}, dtype={self._dtype!r}, trainable={self.trainable}"
        return f"VariableSpec({fields})"
