"""`tf.distribute.DistributedDataset` and its iterators."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

from tensorflow.python.control_flow.conditionals import cond
from tensorflow.python.control_flow.loops import while_loop
from tensorflow.python.data import elements
from tensorflow.python.data.optional import Optional
from tensorflow.python.distribute.inputs import batches
from tensorflow.python.distribute.values import PerReplica, PerReplicaSpec
from tensorflow.python.framework import errors, raw
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.context import executing_eagerly
from tensorflow.python.framework.type_spec import TypeSpec
from tensorflow.python.trackable.base import Trackable

if TYPE_CHECKING:
    from tensorflow.python.distribute.extended import StrategyExtended


@dataclasses.dataclass(frozen=True)
class Reading:
    """How a step's parts are read from sources whose elements are tuples of parts.

    Attributes:
      extended: Reaches the other workers.
      turns: How many elements a step takes from each source.
      pads: Whether a replica may run out before others, and then gets batches without rows.
    """

    extended: StrategyExtended
    turns: int
    pads: bool


def _joined(parts: Sequence[Any], join: Callable[..., Any]) -> Any:
    """A missing value stays missing, since models look for None."""
    if len(parts) == 1:
        return parts[0]
    columns = zip(*map(elements.leaves, parts))
    merged = [None if column[0] is None else join(*column) for column in columns]
    return elements.with_leaves(parts[0], merged)


def _element(parts: Sequence[Any]) -> Any:
    return _joined(parts, lambda *leaves: PerReplica(leaves))


def _joined_spec(*specs: Any) -> Any:
    return specs[0] if specs[0].value_type is type(None) else PerReplicaSpec(*specs)


class _Distributed(CompositeTensor):
    """Datasets or iterators of `tf.data`, and how they are read together."""

    def __init__(self, sources: Sequence[Any], reading: Reading) -> None:
        self._sources, self._reading = tuple(sources), reading

    @functools.cached_property
    def element_spec(self) -> Any:
        """The type of an element. With several local replicas, each leaf has a spec for each."""
        specs = [spec for source in self._sources for spec in source.element_spec]
        return _joined(specs * self._reading.turns, _joined_spec)

    @functools.cached_property
    def _type_spec(self) -> _Spec:
        return _Spec(type(self), tuple(each._type_spec for each in self._sources), self._reading)


class _Spec(TypeSpec):
    def __init__(self, kind: type, sources: tuple[Any, ...], reading: Reading) -> None:
        self._kind, self._sources, self._reading = kind, sources, reading

    @property
    def value_type(self) -> Any:
        return self._kind

    def _serialize(self) -> tuple[Any, ...]:
        return self._kind, self._sources, self._reading

    @property
    def _component_specs(self) -> tuple[Any, ...]:
        return self._sources

    def _to_components(self, value: _Distributed) -> tuple[Any, ...]:
        return value._sources

    def _from_components(self, components: Any) -> Any:
        return self._kind(components, self._reading)


class DistributedIterator(_Distributed, Trackable):
    """An iterator whose elements hold a value for each replica. A checkpoint can hold it."""

    @functools.cached_property
    def _call_summary(self) -> tuple[Any, ...]:
        """Lets tf.function repeat a call natively: a number for this object, and its tensors."""
        numbers, resources = zip(*(source._call_summary for source in self._sources))
        return numbers[0], *resources

    def _trackable_children(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {f"source_{number}": source for number, source in enumerate(self._sources)}

    def _lookup_dependency(self, name: str, *args: Any, **kwargs: Any) -> Any:
        return self._trackable_children().get(name)

    def _turns(self) -> list[Any]:
        return list(self._sources) * self._reading.turns

    def _read(self) -> tuple[Any, Callable[[], Any]]:
        """Returns whether any replica has data, and what makes the element in that case."""
        found = [source.get_next_as_optional() for source in self._turns()]
        has_data = functools.reduce(raw.LogicalOr, (each.has_value() for each in found))
        if not self._reading.pads:
            return has_data, lambda: _element([x for each in found for x in each.get_value()])

        def padded(optional: Optional) -> list[Any]:
            spec = optional.element_spec
            tensors = cond(
                optional.has_value(),
                lambda: elements.encode(spec, optional.get_value()),
                lambda: elements.encode(spec, batches.empty(spec)),
            )
            return elements.decode(spec, tensors)

        def element() -> Any:
            return _element([part for each in found for part in padded(each)])

        return self._reading.extended._on_any_worker(has_data), element

    def get_next(self, name: str | None = None) -> Any:
        """Returns the next element, or raises `OutOfRangeError` if no replica has data."""
        if not self._reading.pads:
            return _element([part for source in self._turns() for part in source.get_next()])
        has_data, element = self._read()

        def fail() -> None:
            self._sources[0].get_next()

        cond(has_data, lambda: None, fail)
        return element()

    def get_next_as_optional(self) -> Optional:
        """Returns an Optional, which is empty at the end."""
        has_data, element = self._read()
        spec = self.element_spec
        variant = cond(
            has_data,
            lambda: raw.OptionalFromValue(elements.encode(spec, element())),
            lambda: raw.OptionalNone(),
        )
        return Optional(variant, spec)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        try:
            return self.get_next()
        except errors.OutOfRangeError:
            raise StopIteration from None

    next = __next__

    def _autograph_iterator(self) -> Self:
        return self


class DistributedDataset(_Distributed):
    """A dataset whose elements hold a value for each replica."""

    def __iter__(self) -> DistributedIterator:
        return DistributedIterator(list(map(iter, self._sources)), self._reading)

    def _autograph_iterator(self) -> DistributedIterator:
        return iter(self)

    @property
    def cardinality(self) -> Any:
        """The number of elements, or `tf.data.INFINITE_CARDINALITY` or `UNKNOWN_CARDINALITY`."""
        counts = [source.cardinality() for source in self._sources]
        count, turns = functools.reduce(raw.Maximum, counts), self._reading.turns
        steps = raw.SelectV2(count < 0, count, (count + turns - 1) // turns)
        # Another worker may have more.
        is_local = not (self._reading.pads and self._reading.extended._in_multi_worker_mode())
        steps = steps if is_local else 0 * steps - 2
        return steps.numpy() if executing_eagerly() else steps

    def reduce(self, initial_state: Any, reduce_func: Callable[[Any, Any], Any]) -> Any:
        """Folds all elements into a state, with `state = reduce_func(state, element)`."""
        iterator = iter(self)

        def step(optional: Optional, state: Any) -> tuple[Optional, Any]:
            state = reduce_func(state, optional.get_value())
            return iterator.get_next_as_optional(), state

        start = iterator.get_next_as_optional(), initial_state
        return while_loop(lambda optional, _: optional.has_value(), step, start)[1]
