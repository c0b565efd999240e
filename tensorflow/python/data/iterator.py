"""Iterators over datasets."""

from __future__ import annotations

import atexit
import itertools
from collections.abc import Mapping
from typing import Any, Self

from tensorflow.python.bindings import _core
from tensorflow.python.data import elements
from tensorflow.python.data.optional import HandleSpec, Optional
from tensorflow.python.framework import dtypes, errors, raw
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import NoneTensorSpec, TensorSpec
from tensorflow.python.trackable.base import Trackable

# A Python loop over a traced iterator would never end.
_MOST_TRACED_CALLS = 1000
_SERIAL_NUMBERS = itertools.count()


@atexit.register
def _pause_workers() -> None:
    """Keeps background threads out of the interpreter and the library as those are torn down."""
    # The op would first run all that async execution has queued.
    executor = _core.thread_executor()
    _core.set_thread_executor(None)
    with _core.TraceScope(None):
        raw._PauseDataWorkers()
    _core.set_thread_executor(executor)


class Iterator(Trackable, CompositeTensor):
    """A position in a dataset. `iter(dataset)` makes one, and a checkpoint can hold it."""

    _legacy_saveable_name = "ITERATOR"
    # Lets tf.function repeat a call natively: a number for this object, and then its tensors.
    _call_summary: tuple[Any, ...] = ()

    def __init__(self, resource: Tensor, element_spec: Any) -> None:
        self._iterator_resource = resource
        self._element_spec = element_spec
        self._layout = elements.Layout(element_spec)
        self._traced_calls = 0
        self._call_summary = next(_SERIAL_NUMBERS), resource

    @classmethod
    def _over(cls, dataset: Any) -> Self:
        spec = dataset.element_spec
        resource = raw.AnonymousIteratorV3(**elements.output_attributes(spec))
        raw.MakeIterator(dataset._variant_tensor, resource)
        return cls(resource, spec)

    @property
    def element_spec(self) -> Any:
        """The specs of the elements."""
        return self._element_spec

    def get_next(self) -> Any:
        """Returns the next element, or raises `OutOfRangeError` at the end."""
        layout = self._layout
        return layout.decode(
            raw.IteratorGetNext(self._iterator_resource, layout.types, layout.shapes)
        )

    def get_next_as_optional(self) -> Optional:
        """Returns an optional that holds the next element, and is empty at the end."""
        layout = self._layout
        variant = raw.IteratorGetNextAsOptional(
            self._iterator_resource, layout.types, layout.shapes
        )
        optional = Optional(variant, self._element_spec)
        optional._layout = layout
        return optional

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if not _core.executing_eagerly():
            self._traced_calls += 1
            if self._traced_calls > _MOST_TRACED_CALLS:
                self._traced_calls = 0
                raise ValueError(
                    "A dataset has no end while it is traced, so Python cannot loop over it. Use "
                    "a `for` statement that AutoGraph converts, or `Dataset.reduce`."
                )
            return self.get_next()
        layout = self._layout
        try:
            return layout.decode(raw.IteratorGetNext(self._iterator_resource, layout.types))
        except errors.OutOfRangeError:
            raise StopIteration from None

    next = __next__

    def _autograph_iterator(self) -> Self:
        return self

    def _autograph_next(self, *default: Any) -> Any:
        from tensorflow.python.control_flow.conditionals import cond

        if not default:
            return self.get_next()
        fallback = elements.normalize(default[0])
        elements.common_spec([self._element_spec, elements.spec_of(fallback)])
        optional = self.get_next_as_optional()
        return cond(optional.has_value(), optional.get_value, lambda: fallback)

    @property
    def _type_spec(self) -> IteratorSpec:
        return IteratorSpec(self._element_spec)

    def _serialize_to_tensors(self) -> dict[str, Any]:
        return {"_STATE": raw._SaveIterator(self._iterator_resource)}

    def _restore_from_tensors(self, restored_tensors: Mapping[str, Any]) -> Any:
        return raw._RestoreIterator(self._iterator_resource, restored_tensors["_STATE"])


class IteratorSpec(HandleSpec):
    """Describes iterators by the specs of their elements."""

    __slots__ = ()

    @property
    def value_type(self) -> Any:
        """`tf.data.Iterator`."""
        return Iterator

    @property
    def _component_specs(self) -> tuple[TensorSpec]:
        return (TensorSpec([], dtypes.resource),)

    def _to_components(self, value: Iterator) -> tuple[Tensor]:
        return (value._iterator_resource,)

    def _from_components(self, components: Any) -> Iterator:
        return Iterator(components[0], self._element_spec)


def _to_numpy(leaf: Any) -> Any:
    return leaf.numpy() if hasattr(leaf, "numpy") else leaf


class NumpyIterator(Trackable):
    """Iterates over a dataset's elements as NumPy arrays."""

    _legacy_saveable_name = Iterator._legacy_saveable_name

    def __init__(self, dataset: Any) -> None:
        for spec in elements.leaves(dataset.element_spec):
            if not isinstance(spec, NoneTensorSpec) and not hasattr(spec, "dtype"):
                raise TypeError(f"An element of {spec} has no NumPy form.")
        self._iterator = iter(dataset)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        element = self._iterator.__next__()
        if isinstance(element, Tensor):
            return element.numpy()
        return elements.map_leaves(_to_numpy, element)

    def next(self) -> Any:
        """Returns the next element."""
        return self.__next__()

    def __repr__(self) -> str:
        return f"NumpyIterator(iterator={self._iterator})"

    def save(self) -> Tensor:
        """Returns the position, as a string tensor."""
        return self._serialize_to_tensors()["_STATE"]

    def restore(self, state: Any) -> None:
        """Goes to a position that `save` returned."""
        self._restore_from_tensors({"_STATE": state})

    def _serialize_to_tensors(self) -> dict[str, Any]:
        return self._iterator._serialize_to_tensors()

    def _restore_from_tensors(self, restored_tensors: Mapping[str, Any]) -> Any:
        return self._iterator._restore_from_tensors(restored_tensors)
