"""What saving an object takes along: the objects that it leads to, and their traces."""

from __future__ import annotations

import itertools
from typing import Any

from tensorflow.python.checkpoint import object_graph
from tensorflow.python.checkpoint.object_graph import ObjectGraph
from tensorflow.python.debugging.logs import get_logger
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.function.bound_function import BoundFunction
from tensorflow.python.function.concrete_function import ConcreteFunction
from tensorflow.python.function.function import Function
from tensorflow.python.saved_model import signatures as serving
from tensorflow.python.saved_model.restored_functions import captured_tensor
from tensorflow.python.serialization import structures
from tensorflow.python.trackable.base import SaveType, TrackableFunction
from tensorflow.python.trackable.resource import CapturableResource
from tensorflow.python.variables.resource_variable import is_resource_variable, variables_of


def saved_traces(function: Function) -> list[ConcreteFunction]:
    """Returns the traces whose arguments a file can describe."""
    traces = []
    for trace in function._list_all_concrete_functions():
        try:
            structures.encode(trace.structured_input_signature)
            traces.append(trace)
        except structures.NotEncodableError as error:
            if function.input_signature is not None:
                raise
            get_logger().warning("A trace of `%s` is left out. %s", function.name, error)
    return traces


def _unwrapped(obj: Any) -> Any:
    """A method is saved as its function, and a Keras variable as the variable inside it."""
    if type(obj) is BoundFunction:
        return obj.func
    inner = getattr(obj, "_value", None) if is_resource_variable(obj) else None
    return inner if is_resource_variable(inner) else obj


def _traces_in(obj: Any) -> list[ConcreteFunction]:
    if isinstance(obj, Function):
        return obj._list_all_concrete_functions()
    return [obj] if isinstance(obj, ConcreteFunction) else []


class _Dataset(CapturableResource):
    """A dataset that a function uses from outside. Loading makes it again."""

    def __init__(self, handle: Any) -> None:
        self._resource_handle = handle

    def _create_resource(self) -> Any:
        return raw._RebuildDataset(self._resource_handle)


class Contents:
    """The objects in the order of the file, and the one that owns each captured tensor."""

    def __init__(self, root: Any, signatures: Any) -> None:
        self._root = root = _unwrapped(root)
        self._cache: dict[Any, Any] = {}
        # Each entry holds its object, so that no other takes its address.
        self._children: dict[int, tuple[Any, dict[str, Any]]] = {}
        self.signatures = serving.canonical(signatures, root, self._children_of(root))
        self._children[id(root)][1]["signatures"] = self.signatures
        # Tracing may make variables, so the objects are listed again after it.
        traces = [trace for node in self.new_graph().nodes for trace in _traces_in(node)]
        self._refresh()
        self._adopt_datasets(traces)
        self.graph = self.new_graph()
        self._owners = {
            tensor._id: number
            for number, node in reversed(list(enumerate(self.graph.nodes)))
            if (tensor := captured_tensor(node)) is not None
        }

    def _children_of(self, obj: Any) -> dict[str, Any]:
        if isinstance(obj, TrackableFunction):
            self._children.setdefault(id(obj), (obj, {}))
        elif id(obj) not in self._children:
            found = object_graph.children_of(obj, SaveType.SAVEDMODEL, cache=self._cache)
            self._children[id(obj)] = obj, {name: _unwrapped(each) for name, each in found.items()}
        return self._children[id(obj)][1]

    def _refresh(self) -> None:
        earlier, self._children = self._children, {}
        for obj, children in earlier.values():
            traced = {k: v for k, v in children.items() if isinstance(v, TrackableFunction)}
            self._children_of(obj).update(traced)
        self._children_of(self._root)["signatures"] = self.signatures

    def _adopt_datasets(self, traces: list[ConcreteFunction]) -> None:
        """Gives the root a child for each captured dataset, unless a resource has its handle."""
        captured = (tensor for trace in traces for tensor in trace.captured_inputs)
        datasets = {tensor._id: tensor for tensor in captured if tensor.dtype is dtypes.variant}
        for node in self.new_graph().nodes if datasets else ():
            if (tensor := captured_tensor(node)) is not None:
                datasets.pop(tensor._id, None)
        children = self._children_of(self._root)
        for tensor in datasets.values():
            names = (f"_dataset_{number}" for number in itertools.count())
            children[next(name for name in names if name not in children)] = _Dataset(tensor)

    def new_graph(self) -> ObjectGraph:
        """Returns the objects again. A graph reads their state only once."""
        return ObjectGraph(self._root, self._children_of)

    def owner_of(self, tensor: Any, function_name: str) -> int | None:
        """Returns the number of the object behind a captured tensor, or None for a constant."""
        if tensor._id in self._owners:
            return self._owners[tensor._id]
        if not tensor.dtype.is_numpy_compatible:
            what = [f"the variable {variable.name!r}" for variable in variables_of([tensor])]
            raise AssertionError(
                f"Tried to export the function `{function_name}`, which references an 'untracked' "
                f"resource: {what[0] if what else repr(tensor)}. Make it an attribute of the "
                "object that is saved, or of one that this tracks."
            )
        return None
