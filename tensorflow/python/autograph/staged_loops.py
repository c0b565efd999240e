"""Turns a converted `while` or `for` into a graph loop."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tensorflow.python.autograph import protocol
from tensorflow.python.autograph.directives import LoopOptions
from tensorflow.python.autograph.places import UNBOUND, Place, restoring
from tensorflow.python.autograph.staged_branches import choose
from tensorflow.python.bindings import _core
from tensorflow.python.control_flow import leaves
from tensorflow.python.control_flow.listed_elements import as_int32
from tensorflow.python.control_flow.looping import LoopVariable, stage_loop
from tensorflow.python.control_flow.sequences import Rows
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.name_scope import name_scope
from tensorflow.python.framework.symbolic_tensor import SymbolicTensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.structure import nest

Options = Callable[[], LoopOptions]

_SHAPE_ADVICE = (
    "start the loop's body with tf.autograph.experimental.set_loop_options("
    "shape_invariants=[(variable, tf.TensorShape([None]))])"
)


class _NewVariablesError(Exception):
    """Tracing the body has shown that more places must go round the loop."""


class _Loop:
    """A loop whose condition is carried as a variable: `step(number)` returns its next value.

    The test thus runs once before each iteration, as in Python, and what it assigns is kept.
    """

    def __init__(
        self, step: Callable[[Tensor], Any], places: Sequence[Place], options: LoopOptions
    ):
        self._step = step
        self._places = places
        self._options = options
        self._before = {place: place.get() for place in places}
        self._variables: dict[Place, LoopVariable] = {}
        # What the body leaves in the places that are not carried, and the layouts of new ones.
        self._left: dict[Place, Any] = {}
        self._discovered: dict[Place, Any] = {}
        for place, value in self._before.items():
            if place.role not in (protocol.DEAD, protocol.ENTRIES) and not self._is_unset(place):
                self._carry(place, value)

    def _is_unset(self, place: Place) -> bool:
        value = self._before[place]
        return value is UNBOUND or (value is None and place.role != protocol.UPDATED)

    def _carry(self, place: Place, value: Any) -> None:
        pairs = self._options.shape_invariants or ()
        invariant = next((shape for variable, shape in pairs if variable is value), None)
        if invariant is None and pairs and nest.is_nested(value):
            shapes = {id(variable): shape for variable, shape in pairs}
            invariant = nest.map_structure(lambda leaf: shapes.get(id(leaf)), value)
        self._variables[place] = LoopVariable(place.label, value, invariant)

    def _body(self, number: Tensor, values: list[Any]) -> list[Any]:
        with restoring(self._places):
            for place, value in zip(self._variables, values[1:]):
                place.set(value)
            try:
                proceed = self._step(number)
            except NameError as error:
                if any(place.name == error.name for place in self._places):
                    raise ValueError(
                        f"{error.name!r} must be defined before the loop, which reads it before "
                        "it assigns it."
                    ) from error
                raise
            self._left = {place: place.get() for place in self._places}
        self._discovered = {
            place: value for place, value in self._left.items() if self._must_carry(place, value)
        }
        if self._discovered:
            raise _NewVariablesError
        return [proceed, *(self._left[place] for place in self._variables)]

    def _must_carry(self, place: Place, value: Any) -> bool:
        if place in self._variables or value is self._before[place] or value is UNBOUND:
            return False
        if place.role in (protocol.DEAD, protocol.CAPTURED):
            return False
        parts = nest.flatten(value, expand_composites=True)
        return not self._is_unset(place) or any(isinstance(each, SymbolicTensor) for each in parts)

    def _carry_discovered(self) -> None:
        for place, value in self._discovered.items():
            if not self._is_unset(place):
                self._carry(place, self._before[place])
                continue
            flat = [leaves.to_graph_value(leaf) for leaf in nest.flatten(value)]
            layouts = [leaves.layout_of(v) if leaves.is_graph_value(v) else None for v in flat]
            fillers = [layout.filler() if layout else v for layout, v in zip(layouts, flat)]
            initial, invariant = (nest.pack_sequence_as(value, each) for each in (fillers, layouts))
            self._variables[place] = LoopVariable(place.label, initial, invariant)

    def stage(self, proceed: Any, has_run: Callable[[Any], Any] = lambda n: n > 0) -> None:
        """Adds the loop, and gives the places their final values."""
        while True:
            try:
                with name_scope("while"):
                    count, (_, *values) = stage_loop(
                        lambda values: values[0],
                        self._body,
                        [LoopVariable("The condition", proceed), *self._variables.values()],
                        _SHAPE_ADVICE,
                        self._options.maximum_iterations,
                        self._options.parallel_iterations,
                    )
                break
            except _NewVariablesError:
                pass
            self._carry_discovered()
        final = self._left | dict(zip(self._variables, values))
        for place in self._places:
            if place.role == protocol.CAPTURED and place not in self._variables:
                place.set(UNBOUND)
            elif place.role != protocol.DEAD:
                place.set(final[place])
        for place in self._places:
            is_new = self._is_unset(place) and final[place] is not self._before[place]
            if is_new and place.role == protocol.LIVE:
                message = f"The loop must iterate at least once to initialize {place.label}."
                raw.Assert(has_run(count), [message])


def while_loop(
    proceed: Tensor,
    condition: Callable[[], Any],
    body: Callable[[], None],
    places: Sequence[Place],
    options: Options,
    done: int,
) -> None:
    """Stages the rest of a `while` loop, whose condition is `proceed` after `done` iterations."""

    def step(_: Tensor) -> Any:
        body()
        return condition()

    chosen = options()
    if done and chosen.maximum_iterations is not None:
        chosen = chosen._replace(
            maximum_iterations=raw.Maximum(chosen.maximum_iterations - done, 0)
        )
    _Loop(step, places, chosen).stage(proceed)


def _unless(stopped: Any, proceed: Tensor) -> Any:
    if isinstance(stopped, bool):
        return False if stopped else proceed
    return proceed & ~stopped


def _sequence(tensor: Tensor) -> tuple[Any, Callable[[Tensor], Tensor]]:
    """The number of rows, and a function that reads one."""
    if tensor.dtype.is_integer and (bounds := _core.operands_of(tensor, "Range")):
        # The range itself is never made: a loop may leave it after a few of very many elements.
        start, _, delta = bounds
        first, last, stride = (raw.Cast(each, DstT=dtypes.int64) for each in bounds)
        count = as_int32(-((first - last) // stride))
        return count, lambda number: start + raw.Cast(number, DstT=tensor.dtype) * delta
    rows = Rows(tensor)
    return rows.count, rows.read


def tensor_loop(
    items: Any,
    body: Callable[[Any], None],
    stopped: Callable[[], Any],
    places: Sequence[Place],
    options: Options,
) -> None:
    """Stages a `for` loop over the rows of a tensor, or of what has `_autograph_rows()`."""
    has_rows = hasattr(type(items), "_autograph_rows")
    count, read = items._autograph_rows() if has_rows else _sequence(convert_to_tensor(items))

    def step(number: Tensor) -> Any:
        body(read(number))
        return _unless(stopped(), number + 1 < count)

    _Loop(step, places, options()).stage(count > 0)


def iterator_loop(
    items: Any,
    body: Callable[[Any], None],
    stopped: Callable[[], Any],
    places: Sequence[Place],
    options: Options,
) -> None:
    """Stages a `for` loop over an object whose end is only known when it is reached.

    `items._autograph_iterator()` returns something with `get_next_as_optional()`.
    """
    iterator = items._autograph_iterator()
    found = Place(protocol.FLAG, "found", {0: False}, protocol.ITEM, 0)
    # The iteration that finds the end assigns nothing.
    partial = [p.with_role(protocol.PARTIAL) if p.role == protocol.LIVE else p for p in places]

    def step(_: Tensor) -> Any:
        optional = iterator.get_next_as_optional()
        found.set(optional.has_value())
        choose(found.get(), lambda: body(optional.get_value()), lambda: None, partial)
        return _unless(stopped(), found.get())

    _Loop(step, [*places, found], options()).stage(True, lambda count: found.get() | (count > 1))
