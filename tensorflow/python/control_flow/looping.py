"""Traces the condition and the body of a loop, checks its variables and adds the op."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from tensorflow.python.control_flow import leaves, subgraphs
from tensorflow.python.control_flow.conditionals import as_condition
from tensorflow.python.control_flow.leaves import Layout
from tensorflow.python.control_flow.listed_elements import as_int32
from tensorflow.python.control_flow.tensor_array import TensorArray
from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import TypeSpec
from tensorflow.python.structure import nest


class LoopVariable(NamedTuple):
    """A nested value that goes round a loop. `invariant` has a shape, spec or None per leaf."""

    name: str
    initial: Any
    invariant: Any = None


class _Leaf:
    """A leaf of a loop variable. One that no graph can hold must stay what it is."""

    def __init__(self, name: str, initial: Any, invariant: Any, shape_advice: str) -> None:
        self._name = name
        self._shape_advice = shape_advice
        self._initial = leaves.to_graph_value(initial)
        is_array = isinstance(self._initial, TensorArray)
        self._initial_spec = None if is_array else getattr(self._initial, "_type_spec", None)
        self._layout: Layout | None = None
        self.tensors: list[Tensor] = []
        self.specs: list[TensorSpec] = []
        if leaves.is_graph_value(self._initial):
            self._layout = self._relax(leaves.layout_of(self._initial), invariant)
            self.tensors = leaves.tensors_of(self._initial)
            self.specs = self._layout.spec.flatten()

    def _relax(self, layout: Layout, invariant: Any) -> Layout:
        if invariant is None:
            return layout
        if isinstance(invariant, Layout):
            return invariant
        if isinstance(invariant, TypeSpec):
            spec = invariant._without_tensor_names()
        elif isinstance(self._initial, Tensor):
            spec = TensorSpec(invariant, self._initial.dtype)
        elif isinstance(self._initial, TensorArray):
            return layout  # The shape is that of the array's flow, a scalar.
        else:
            spec = self._initial._shape_invariant_to_type_spec(invariant)
        if not spec.is_compatible_with(layout.spec):
            raise ValueError(
                f"{self._name} starts as {layout.spec}, which does not fit its invariant {spec}."
            )
        return Layout(spec, layout.array_size)

    def build(self, tensors: Iterator[Tensor]) -> Any:
        """The leaf's value, made of the next few tensors."""
        return self._layout.build(tensors) if self._layout else self._initial

    def accept(self, value: Any) -> list[Tensor]:
        """Checks the value that the body ends with, and returns its tensors."""
        self._follow_initial_spec()
        layout = self._layout
        if layout is None and value is self._initial:
            return []
        value = leaves.to_graph_value(value, self._initial.dtype if self.is_tensor else None)
        after = leaves.layout_of(value) if leaves.is_graph_value(value) else None
        common = layout and after and leaves.common_layout([layout, after])
        if not (layout and after and common):
            raise self._type_error(value)
        if isinstance(value, TensorArray):
            self._layout = common
        elif not after.spec.is_subtype_of(layout.spec):
            before, now = (getattr(each.spec, "shape", each.spec) for each in (layout, after))
            raise ValueError(
                f"{self._name} has shape {before} before the loop, but shape {now} after one "
                f"iteration. To let it vary, declare a shape with None in it: {self._shape_advice}."
            )
        return leaves.tensors_of(value)

    def _follow_initial_spec(self) -> None:
        """The body may have declared what an empty optional would hold, as Keras's does."""
        if self._initial_spec is not None and self._initial._type_spec != self._initial_spec:
            layout = leaves.layout_of(self._initial)
            if layout.spec.flatten() == self.specs:
                self._layout = layout

    @property
    def is_tensor(self) -> bool:
        """Whether the leaf is a plain tensor."""
        return isinstance(self._initial, Tensor)

    def _type_error(self, value: Any) -> Exception:
        found = (
            f"{self._name} is {leaves.describe(self._initial)} before the loop, but "
            f"{leaves.describe(value)} after one iteration."
        )
        if value is None or self._initial is None:
            return ValueError(
                f"{found} Use a tensor of the right dtype and shape in place of None."
            )
        if self._layout is None or not leaves.is_graph_value(value):
            return TypeError(f"{found} Only tensors can change in a loop that a tensor controls.")
        return TypeError(f"{found} Start it with the type that it ends with, or use tf.cast.")


def stage_loop(
    condition: Callable[[list[Any]], Any],
    body: Callable[[Tensor, list[Any]], Sequence[Any]],
    variables: Sequence[LoopVariable],
    shape_advice: str,
    maximum_iterations: Any,
    parallel_iterations: int,
) -> tuple[Tensor, list[Any]]:
    """Adds a loop, and returns the number of iterations and the final values of the variables.

    `condition` takes the values. `body` takes the iteration's number too, and returns new ones.
    """
    parts = [_leaves_of(variable, shape_advice) for variable in variables]
    flat = [leaf for part in parts for leaf in part]
    limit = as_int32(-1 if maximum_iterations is None else maximum_iterations)
    # TensorFlow's gradient of a loaded loop expects the counter and the limit to come first.
    inputs = [convert_to_tensor(0), limit, *(tensor for leaf in flat for tensor in leaf.tensors)]
    specs = [TensorSpec([], limit.dtype)] * 2 + [spec for leaf in flat for spec in leaf.specs]

    def build(tensors: Sequence[Tensor]) -> list[Any]:
        remaining = iter(tensors[2:])
        return [
            nest.pack_sequence_as(variable.initial, [leaf.build(remaining) for leaf in part])
            for variable, part in zip(variables, parts)
        ]

    def flat_condition(tensors: Sequence[Tensor]) -> list[Tensor]:
        proceed = as_condition(condition(build(tensors)))
        return [proceed if maximum_iterations is None else proceed & raw.Less(*tensors[:2])]

    def flat_body(tensors: Sequence[Tensor]) -> list[Tensor]:
        results = body(tensors[0], build(tensors))
        outputs = [raw.AddV2(tensors[0], 1), tensors[1]]
        for variable, part, result in zip(variables, parts, results):
            if not leaves.is_nested_alike(variable.initial, result, check_types=False):
                raise leaves.StructureError(
                    f"{variable.name} is nested as {leaves.outline(variable.initial)} before the "
                    f"loop, but as {leaves.outline(result)} after one iteration. To collect "
                    "values in a loop, use a tf.TensorArray."
                )
            for leaf, value in zip(part, nest.flatten(result)):
                outputs += leaf.accept(value)
        return outputs

    final = subgraphs.add_while(flat_condition, flat_body, inputs, specs, parallel_iterations)
    return final[0], build(final)


def _leaves_of(variable: LoopVariable, shape_advice: str) -> list[_Leaf]:
    name, initial, invariant = variable
    values = nest.flatten(initial)
    invariants = [None] * len(values)
    if invariant is not None:
        invariants = nest.flatten_up_to(initial, invariant, check_types=False)
    names = leaves.leaf_names(name, initial)
    return [_Leaf(*each, shape_advice) for each in zip(names, values, invariants)]
