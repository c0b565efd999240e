"""The base classes of what a strategy with several replicas hands out."""

from __future__ import annotations

import abc
from collections.abc import Callable, Iterable, Iterator
from typing import Any


class DistributedValues:
    """One value for each local replica. `Strategy.experimental_local_results` unpacks it."""

    def __init__(self, values: Iterable[Any]) -> None:
        self.values = tuple(values)


class DistributedIterator(Iterator[Any]):
    """An iterator whose elements hold a value for each replica."""

    @property
    @abc.abstractmethod
    def element_spec(self) -> Any:
        """The type of an element."""

    @abc.abstractmethod
    def get_next(self) -> Any:
        """Returns the next element, or raises OutOfRangeError."""

    @abc.abstractmethod
    def get_next_as_optional(self) -> Any:
        """Returns an Optional, which is empty at the end."""


class DistributedDataset(Iterable[Any]):
    """A dataset whose elements hold a value for each replica."""

    @property
    @abc.abstractmethod
    def element_spec(self) -> Any:
        """The type of an element."""

    @abc.abstractmethod
    def reduce(self, initial_state: Any, reduce_func: Callable[[Any, Any], Any]) -> Any:
        """Folds all elements into a state."""
