"""Traces the branches of a conditional, reconciles their results and adds the op."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.control_flow import leaves, subgraphs
from tensorflow.python.control_flow.leaves import Layout
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.structure import nest

# In place of a branch's value: nothing will read it if that branch is taken.
UNUSED: Any = object()

Builder = Callable[[Iterator[Tensor]], Any]


def _is_shared(values: Sequence[Any]) -> bool:
    """Whether several branches give the same object, which then comes from outside them."""
    return len(values) > 1 and all(value is values[0] for value in values)


class Branches:
    """A conditional under construction.

    Trace each branch, declare the values that come out of them, and then call `finish`.
    """

    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = labels
        self._tracers: list[Any] = []
        self._outputs: list[list[Tensor]] = [[] for _ in labels]
        self._shapes: list[Any] = []
        self._builders: list[Builder] = []

    def trace(self, function: Callable[[], Any]) -> Any:
        """Traces the next branch, and returns its result."""
        self._tracers.append(_core.Tracer(f"branch_{len(self._tracers)}"))
        with _core.TraceScope(self._tracers[-1]):
            return function()

    def add_output(self, name: str, values: Sequence[Any]) -> None:
        """Declares a result, given its value in each branch. If that fails, nothing is changed."""
        given = [
            (label, value) for label, value in zip(self._labels, values) if value is not UNUSED
        ]
        first_label, first = given[0]
        if _is_shared(values):
            self._builders.append(lambda _: first)
            return
        for label, value in given[1:]:
            if not leaves.is_nested_alike(first, value, check_types=True):
                raise leaves.StructureError(
                    f"{name} is nested as {leaves.outline(first)} in {first_label}, but as "
                    f"{leaves.outline(value)} in {label}. Give it one structure in all branches."
                )
        names = leaves.leaf_names(name, first)
        columns = [[UNUSED] * len(names) if v is UNUSED else nest.flatten(v) for v in values]
        outputs: list[list[Tensor]] = [[] for _ in values]
        shapes: list[Any] = []
        parts = [self._leaf(*pair, outputs, shapes) for pair in zip(names, zip(*columns))]
        for collected, added in zip(self._outputs, outputs):
            collected += added
        self._shapes += shapes
        self._builders.append(
            lambda tensors: nest.pack_sequence_as(first, [part(tensors) for part in parts])
        )

    def _leaf(
        self, name: str, values: Sequence[Any], outputs: list[list[Tensor]], shapes: list[Any]
    ) -> Builder:
        if _is_shared(values):
            return lambda _: values[0]
        given = {}
        for index, value in enumerate(values):
            if value is not UNUSED:
                with _core.TraceScope(self._tracers[index]):
                    given[index] = leaves.to_graph_value(value)
        first = next(iter(given.values()))
        if not leaves.is_graph_value(first) and all(value is first for value in given.values()):
            return lambda _: first
        self._widen_indices(given)
        layout = self._layout(name, given)
        for index, tracer in enumerate(self._tracers):
            with _core.TraceScope(tracer):
                outputs[index] += leaves.tensors_of(
                    given[index] if index in given else layout.filler()
                )
        shapes += [spec.shape for spec in layout.spec.flatten()]
        return layout.build

    def _widen_indices(self, given: dict[int, Any]) -> None:
        """Slices whose indices differ in dtype all get int64 ones."""
        slices = {index: x for index, x in given.items() if isinstance(x, IndexedSlices)}
        if len({x.indices.dtype for x in slices.values()}) < 2:
            return
        for index, x in slices.items():
            with _core.TraceScope(self._tracers[index]):
                indices = raw.Cast(x.indices, dtypes.int64)
            given[index] = IndexedSlices(x.values, indices, x.dense_shape)

    def _layout(self, name: str, given: dict[int, Any]) -> Layout:
        values = given.values()
        is_tensors = all(map(leaves.is_graph_value, values))
        if is_tensors and (layout := leaves.common_layout([leaves.layout_of(v) for v in values])):
            return layout
        found = f"{name} is " + ", but ".join(
            f"{leaves.describe(value)} in {self._labels[index]}" for index, value in given.items()
        )
        if any(value is None for value in values):
            raise ValueError(
                f"{found}. Which branch runs depends on a tensor, so each must give it a value "
                "(a function that returns one must do so on every path)."
            )
        if is_tensors:
            raise TypeError(f"{found}. Give it one type in all branches, for example with tf.cast.")
        raise TypeError(f"{found}. Only tensors can differ between branches that a tensor selects.")

    def finish(self, selector: Tensor) -> list[Any]:
        """Adds the op, and returns the declared results. `selector` is a bool or an index."""
        tensors = iter(
            subgraphs.add_conditional(selector, self._tracers, self._outputs, self._shapes)
        )
        return [build(tensors) for build in self._builders]
