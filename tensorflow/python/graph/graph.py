"""`tf.Graph`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NoReturn, Self

from tensorflow.python.bindings import _core
from tensorflow.python.devices import placement
from tensorflow.python.framework.name_scope import get_current_name_scope, name_scope
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tracers import TOP_LEVEL, enclosing_tracer_of
from tensorflow.python.graph.annotations import Annotations
from tensorflow.python.graph.collections import Collections
from tensorflow.python.graph.dependencies import waiting_for
from tensorflow.python.graph.elements import checked_name, find_element
from tensorflow.python.graph.operation import (
    Operation,
    graph_views,
    last_operation,
    operation_at,
    require_dtypes,
    require_signature,
)
from tensorflow.python.graph.registered_gradients import override_gradient


class Graph(Collections):
    """Operations, and the tensors that flow between them. `as_default` sends new ops here."""

    def __init__(self) -> None:
        with _core.TraceScope(None):
            self._attach(_core.Tracer(TOP_LEVEL))

    def _attach(self, tracer: Any) -> None:
        Collections.__init__(self)
        self._tracer, self._native = tracer, tracer.graph
        self._annotations = Annotations(self._native)
        self._container = ""
        self._unfeedable: set[int] = set()
        self._unfetchable: set[Operation] = set()
        self._gradient_names: Mapping[str, str] = {}
        # The nodes before this one have been given their gradient overrides.
        self._overridden = 0
        if not self.building_function:
            tracer.prunes, tracer.seed = True, None
        graph_views[self._native] = self

    @property
    def building_function(self) -> bool:
        """Whether this is the graph of a function."""
        return self._native.name != TOP_LEVEL

    @property
    def version(self) -> int:
        """A number that grows as operations are added."""
        return len(self._native)

    @property
    def seed(self) -> int | None:
        """The global seed of the random ops that are added from now on."""
        return getattr(self._tracer, "seed", None)

    @seed.setter
    def seed(self, seed: int | None) -> None:
        self._tracer.seed = seed

    def finalize(self) -> None:
        """Forbids changes. A session refuses to run a graph that has grown since."""
        if not self.finalized:
            self._final_size = self.version

    @contextlib.contextmanager
    def as_default(self) -> Iterator[Graph]:
        """Within the block, this thread's ops are added to this graph."""
        is_default = _core.current_tracer() is self._tracer
        with contextlib.nullcontext() if is_default else _core.TraceScope(self._tracer):
            yield self

    @contextlib.contextmanager
    def name_scope(self, name: str | None) -> Iterator[str]:
        """Within the block, names get the prefix `name/`, or with None no prefix."""
        with self.as_default(), name_scope(name or "") as scope:
            yield scope

    def get_name_scope(self) -> str:
        """Returns the current prefix, without its final slash."""
        with self.as_default():
            return get_current_name_scope()

    def unique_name(self, name: str, mark_as_used: bool = True) -> str:
        """Reserves and returns a name like `name`, in the current scope."""
        if not mark_as_used:
            raise NotImplementedError("unique_name does not support mark_as_used=False.")
        with self.as_default():
            return self._native.unique_name(_core.name_scope() + name)

    @contextlib.contextmanager
    def device(self, device_name_or_function: Any) -> Iterator[None]:
        """Within the block, new operations ask for the named device."""
        with self.as_default(), placement.device(device_name_or_function):
            yield

    @contextlib.contextmanager
    def colocate_with(self, op: Any, ignore_existing: bool = False) -> Iterator[None]:
        """Within the block, new operations join the colocation groups and the device of `op`."""
        if op is None and not ignore_existing:
            raise ValueError("Colocating with None needs ignore_existing=True.")
        device, groups = None, []
        if op is not None:
            element = self.as_graph_element(getattr(op, "handle", op))
            operation = getattr(element, "op", element)
            device, groups = operation.device or None, operation.colocation_groups()
        with self.device(device), self._annotations.colocating(groups, ignore_existing):
            yield

    @contextlib.contextmanager
    def container(self, container_name: str) -> Iterator[str]:
        """Within the block, new variables are marked as belonging to the named container."""
        outer, first = self._container, self.version
        self._container = container_name
        try:
            yield container_name
        finally:
            self._container = outer
        for index in range(first, self.version) if container_name else ():
            facts = operation_at(self._native, index)._facts
            if facts.attributes.get("shared_name") and not facts.attributes.get("container"):
                raise NotImplementedError(
                    f"Graph.container only applies to variables, not to the {facts.type} "
                    f"{facts.name!r}. Give that op a `container` attribute."
                )

    def switch_to_thread_local(self) -> NoReturn:
        """Is not supported."""
        raise NotImplementedError(
            "The control dependencies and colocations of a graph are shared by all threads. "
            "Build it from one thread at a time. Name and device scopes are always thread-local."
        )

    def control_dependencies(self, control_inputs: Iterable[Any] | None) -> Any:
        """Returns a block whose operations wait for these, or with None for nothing."""
        return waiting_for(self._tracer, control_inputs)

    @contextlib.contextmanager
    def gradient_override_map(self, op_type_map: Mapping[str, str]) -> Iterator[None]:
        """Within the block, ops of each type get the gradient registered under another name."""
        if not isinstance(op_type_map, Mapping) or not all(
            isinstance(name, str) for name in (*op_type_map, *op_type_map.values())
        ):
            raise TypeError("op_type_map must be a dictionary mapping strings to strings.")
        self._apply_gradient_overrides()
        outer = self._gradient_names
        self._gradient_names = {**outer, **op_type_map}
        try:
            yield
        finally:
            self._apply_gradient_overrides()
            self._gradient_names = outer

    def _apply_gradient_overrides(self) -> None:
        for index in range(self._overridden, self.version) if self._gradient_names else ():
            operation = operation_at(self._native, index)
            if operation.type in self._gradient_names:
                override_gradient(operation, self._gradient_names[operation.type])
        self._overridden = self.version

    def create_op(
        self,
        op_type: str,
        inputs: Iterable[Tensor],
        dtypes: Any = None,
        input_types: Any = None,
        name: str | None = None,
        attrs: Mapping[str, Any] | None = None,
        op_def: Any = None,
        compute_shapes: bool = True,
        compute_device: bool = True,
    ) -> Operation:
        """Adds an operation on a flat list of inputs. `attrs` holds plain Python values.

        `dtypes` and `input_types` are only checked, and shapes are always inferred.
        """
        self._require_open()
        inputs = require_signature(op_type, op_def, inputs, input_types)
        with self.as_default() if compute_device else self.device(None):
            _core.apply_by_name(op_type, inputs, dict(attrs or {}), name or "")
            operation = last_operation()
        require_dtypes("outputs", operation.outputs, dtypes)
        return operation

    def get_operations(self) -> list[Operation]:
        """Returns the operations, in the order in which they were added."""
        return [operation_at(self._native, index) for index in range(self.version)]

    def num_operations(self) -> int:
        """Returns how many operations it has."""
        return self.version

    def new_operations(self) -> list[Operation]:
        """Returns the nodes that `get_operations` does not show yet. It always shows them all."""
        return []

    def op_def_for_type(self, type: str) -> Any:
        """Returns the `OpDef` of the op of that name."""
        from tensorflow.python.graph.protos import op_def

        if not _core.find_op(type):
            raise RuntimeError(f"Op type not registered {type!r}.")
        return op_def(type)

    def get(self) -> Self:
        """Returns the graph itself."""
        return self

    def Dismantle(self) -> None:
        """Lets go of all its operations and collections, which leaves it empty."""
        if self.building_function or enclosing_tracer_of(self._native) is not None:
            raise RuntimeError("A graph that a function or an open block uses must stay whole.")
        del graph_views[self._native]
        Graph.__init__(self)

    def get_operation_by_name(self, name: str) -> Operation:
        """Returns the operation of that name, or raises a KeyError."""
        return self.as_graph_element(checked_name(name), allow_tensor=False)

    def get_tensor_by_name(self, name: str) -> Tensor:
        """Returns the tensor of a name such as "add:0", or raises a KeyError."""
        return self.as_graph_element(checked_name(name), allow_operation=False)

    def as_graph_element(
        self, obj: Any, allow_tensor: bool = True, allow_operation: bool = True
    ) -> Any:
        """Returns the tensor or operation of this graph that `obj` is, names or stands for."""
        return find_element(self, obj, allow_tensor, allow_operation)

    def prevent_feeding(self, tensor: Tensor) -> None:
        """Makes sessions refuse a value for `tensor`."""
        self._unfeedable.add(tensor._id)

    def is_feedable(self, tensor: Tensor) -> bool:
        """Whether a session may be given a value for `tensor`."""
        return tensor._id not in self._unfeedable

    def prevent_fetching(self, op: Operation) -> None:
        """Makes sessions refuse to fetch `op` or its outputs."""
        self._unfetchable.add(op)

    def is_fetchable(self, tensor_or_op: Any) -> bool:
        """Whether a session may be asked for it."""
        return getattr(tensor_or_op, "op", tensor_or_op) not in self._unfetchable

    def as_graph_def(
        self, from_version: Any = None, add_shapes: bool = False, use_pybind11_proto: bool = False
    ) -> Any:
        """Returns it as a `GraphDef` message, with the functions that it calls.

        `from_version` leaves out the nodes that it had at that `version`.
        """
        from tensorflow.python.graph.protos import write_nodes

        keeps_order = not getattr(self._tracer, "prunes", False)
        return write_nodes(self._native, from_version or 0, self.version, keeps_order, add_shapes)

    @property
    def graph_def_versions(self) -> Any:
        """The `VersionDef` of its `GraphDef`."""
        return self.as_graph_def(self.version).versions
