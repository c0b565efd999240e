"""Running parts of a `tf.Graph`."""

from __future__ import annotations

import collections
import contextlib
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

import numpy as np

from tensorflow.python.bindings import _core
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.graph.default_graph import get_default_graph
from tensorflow.python.graph.graph import Graph
from tensorflow.python.graph.operation import Operation
from tensorflow.python.graph.pruning import trace_part
from tensorflow.python.structure import nest

IndexedSlicesValue = collections.namedtuple("IndexedSlicesValue", "values indices dense_shape")

_MOST_PARTS = 256


class _Thread(threading.local):
    def __init__(self) -> None:
        self.sessions: list[Session] = []


_thread = _Thread()


def get_default_session() -> Session | None:
    """Returns this thread's innermost default session, or None."""
    return _thread.sessions[-1] if _thread.sessions else None


def run_in_default_session(element: Any, feed_dict: Any, session: Session | None) -> Any:
    """Runs one tensor or operation in `session`, or else in the default one."""
    session = session or get_default_session()
    if session is None:
        raise ValueError(
            f"Cannot run {element!r}: No default session is registered. Use "
            "`with session.as_default()`, or pass `session=`."
        )
    return session.run(element, feed_dict)


def _fed_value(tensor: Tensor, value: Any) -> Tensor:
    if isinstance(value, Tensor):
        raise TypeError(
            f"The value fed to {tensor.name} cannot be a tf.Tensor. Feed numbers, strings, lists "
            "or NumPy arrays."
        )
    array = np.asarray(value, tensor.dtype.as_numpy_dtype)
    if not tensor.shape.is_compatible_with(array.shape):
        raise ValueError(
            f"Cannot feed value of shape {array.shape} for Tensor {tensor.name}, which has shape "
            f"{tensor.shape}"
        )
    return _core.convert(array, tensor.dtype, None, None)


class Session:
    """Runs a graph, and holds the values of its variables and the state of its random ops."""

    def __init__(self, target: str = "", graph: Graph | None = None, config: Any = None) -> None:
        if target or config is not None:
            raise NotImplementedError(
                "A Session runs in this process and takes no `target` or `config`. Use tf.config."
            )
        if graph is not None and not isinstance(graph, Graph):
            raise TypeError(f"`graph` must be a tf.Graph, not {type(graph).__name__}.")
        self._graph = get_default_graph() if graph is None else graph
        # None once it is closed.
        self._states = _core.OwnStates()
        self._parts: dict[Any, Any] = {}
        self._blocks = contextlib.ExitStack()

    @property
    def graph(self) -> Graph:
        """The graph that it runs."""
        return self._graph

    @contextlib.contextmanager
    def as_default(self) -> Iterator[Self]:
        """Within the block, `Tensor.eval` and `Operation.run` use this session."""
        sessions = _thread.sessions
        sessions.append(self)
        try:
            yield self
        finally:
            del sessions[max(i for i, session in enumerate(sessions) if session is self)]

    def __enter__(self) -> Self:
        self._blocks.enter_context(self._graph.as_default())
        return self._blocks.enter_context(self.as_default())

    def __exit__(self, *exception: object) -> None:
        self._blocks.close()
        self.close()

    def close(self) -> None:
        """Frees its variables. It can then run nothing."""
        self._states = None
        self._parts.clear()

    def run(
        self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None
    ) -> Any:
        """Computes a structure of tensors, operations, variables or names, and nothing else.

        `feed_dict` gives values to any tensors. The result has NumPy values, and None for each
        operation.
        """
        if options is not None or run_metadata is not None:
            raise NotImplementedError("Session.run supports no `options` or `run_metadata`.")
        self._require_runnable()
        fetches = nest.map_structure(self._fetched, fetches)
        elements = [element for element in nest.flatten(fetches) if element is not None]
        with _core.TraceScope(None):
            feeds, values = self._feeds(feed_dict or {})
            results = iter(self._part(feeds, elements)(values))
            return nest.map_structure(
                lambda fetch: next(results).numpy() if isinstance(fetch, Tensor) else None, fetches
            )

    def make_callable(
        self, fetches: Any, feed_list: Any = None, accept_options: bool = False
    ) -> Callable[..., Any]:
        """Returns a function that runs `fetches`, given a value for each item of `feed_list`."""
        if accept_options:
            raise NotImplementedError("Session.make_callable does not support `accept_options`.")
        feeds = list(feed_list or ())
        return lambda *values: self.run(fetches, dict(zip(feeds, values, strict=True)))

    def _require_runnable(self) -> None:
        if self._states is None:
            raise RuntimeError("Attempted to use a closed Session.")
        if not self._graph.version:
            raise RuntimeError(
                "The Session graph is empty. Add operations to the graph before calling run()."
            )
        if self._graph._final_size not in (None, self._graph.version):
            added = self._graph.get_operations()[self._graph._final_size]
            raise RuntimeError(f"Graph is finalized and cannot be modified, but {added!r} is new.")

    def _fetched(self, fetch: Any) -> Any:
        if isinstance(fetch, IndexedSlices):
            return IndexedSlicesValue(fetch.values, fetch.indices, fetch.dense_shape)
        try:
            element = self._graph.as_graph_element(fetch)
        except KeyError as error:
            raise ValueError(f"Cannot fetch {fetch!r}: {error.args[0]}") from None
        if not self._graph.is_fetchable(element):
            raise ValueError(f"{element!r} has been marked as not fetchable.")
        return element

    def _feeds(self, feed_dict: Mapping[Any, Any]) -> tuple[list[Tensor], list[Tensor]]:
        feeds, values = [], []
        pending = list(feed_dict.items())
        for key, value in pending:
            if isinstance(key, tuple):
                pending.extend(zip(key, value, strict=True))
                continue
            try:
                tensor = self._graph.as_graph_element(key, allow_operation=False)
            except (KeyError, TypeError, ValueError) as error:
                raise TypeError(f"Cannot interpret feed_dict key as Tensor: {error}") from None
            if not self._graph.is_feedable(tensor):
                raise ValueError(f"Tensor {tensor.name} may not be fed.")
            feeds.append(tensor)
            values.append(_fed_value(tensor, value))
        return feeds, values

    def _part(self, feeds: list[Tensor], elements: list[Any]) -> Callable[[list[Tensor]], Any]:
        wanted = tuple(each if isinstance(each, Operation) else each._id for each in elements)
        key = tuple(feed._id for feed in feeds), wanted
        part = self._parts.get(key)
        if part is None:
            tracer = _core.Tracer("session")
            with _core.TraceScope(tracer):
                copies = trace_part(self._graph, feeds, elements, self._states)
            function = tracer.finish("session", [copy for copy in copies if copy is not None])
            if len(self._parts) >= _MOST_PARTS:
                self._parts.clear()
            captured = [outer for outer, _ in tracer.captures]
            part = self._parts[key] = _core.Closure(function, captured)
        return part


class InteractiveSession(Session):
    """A session that is the default one from when it is made until it is closed."""

    def __init__(self, target: str = "", graph: Graph | None = None, config: Any = None) -> None:
        super().__init__(target, graph, config)
        if graph is not None:
            self._blocks.enter_context(graph.as_default())
        self._blocks.enter_context(self.as_default())

    def close(self) -> None:
        """Frees its variables, and stops being the default session."""
        self._blocks.close()
        super().close()
