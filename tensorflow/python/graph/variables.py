"""Variables in graphs whose ops run only when they are asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.tracers import top_level_tracer
from tensorflow.python.graph.collections import GraphKeys
from tensorflow.python.graph.default_graph import get_collection, get_default_graph
from tensorflow.python.graph.dependencies import control_dependencies, group, waiting_for
from tensorflow.python.graph.func_graph import view_of
from tensorflow.python.graph.graph import Graph
from tensorflow.python.graph.operation import Operation
from tensorflow.python.variables.resource_variable import ResourceVariable


def add_to_collections(graph: Graph, variable: Any) -> None:
    """Lists a new variable in the usual collections."""
    graph.add_to_collection(GraphKeys.GLOBAL_VARIABLES, variable)
    if variable.trainable:
        graph.add_to_collection(GraphKeys.TRAINABLE_VARIABLES, variable)


class _Fetchable(ResourceVariable):
    """A variable that one tensor of a graph stands for."""

    _fetched: Tensor
    op: Operation

    @property
    def graph(self) -> Graph:
        """The graph that holds its operations."""
        return self.op.graph

    def _as_graph_element(self) -> Tensor:
        return self._fetched

    def eval(self, session: Any = None) -> Any:
        """Returns its value in `session`, or else in the default one."""
        return self._fetched.eval(session=session)

    def __hash__(self) -> int:
        return id(self)

    def __eq__(self, other: object) -> Any:
        return self is other if isinstance(other, ResourceVariable) else super().__eq__(other)

    def __ne__(self, other: object) -> Any:
        return self is not other if isinstance(other, ResourceVariable) else super().__ne__(other)


class GraphVariable(_Fetchable):
    """A variable of a `tf.Graph`. Each session has its own value, once `initializer` has run."""

    def _initial_tensor(self, initial_value: Any, dtype: Any, may_lift: bool) -> Tensor:
        tracer = top_level_tracer()
        if tracer is not _core.current_tracer():
            return super()._initial_tensor(initial_value, dtype, may_lift)
        with waiting_for(tracer, None):
            value = initial_value() if callable(initial_value) else initial_value
            return _core.convert(value, dtype, None, None)

    def _create(self, value: Tensor) -> None:
        tracer = top_level_tracer()
        with _core.TraceScope(tracer), waiting_for(tracer, None):
            name = self._shared_name = tracer.graph.unique_name(self._shared_name)
            labels = {"container": view_of(tracer.graph)._container or None, "debug_name": name}
            self._adopt(raw.VarHandleOp(self.dtype, self.shape, name=f"{name}/", **labels))
            self.op, self.initial_value = self.handle.op, value
            self._initializer = raw.AssignVariableOp(self.handle, value, name=f"{name}/Assign")
            self._fetched = raw.ReadVariableOp(self.handle, self.dtype, name=f"{name}/Read")
        add_to_collections(view_of(tracer.graph), self)

    @property
    def initializer(self) -> Any:
        """The operation that gives it its initial value."""
        return self._initializer

    @property
    def device(self) -> str:
        """The device that was asked for."""
        return self.op.device

    def load(self, value: Any, session: Any = None) -> None:
        """Gives it a value in a session, without adding to the graph."""
        self._initializer.run({self._initializer.inputs[1]: value}, session)

    def to_proto(self, export_scope: str | None = None) -> Any:
        """Returns a `VariableDef` with names within `export_scope`, or None if it lies outside."""
        from tensorflow.core.framework.variable_pb2 import VariableDef

        if not self.handle.name.startswith(export_scope or ""):
            return None
        prefix = f"{export_scope.rstrip('/')}/" if export_scope else ""
        parts = {
            "variable_name": self.handle,
            "initializer_name": self._initializer,
            "snapshot_name": self._fetched,
            "initial_value_name": self.initial_value,
        }
        return VariableDef(
            is_resource=True,
            trainable=self.trainable,
            synchronization=self.synchronization.value,
            aggregation=self.aggregation.value,
            **{key: x.name.removeprefix(prefix) for key, x in parts.items() if x is not None},
        )


def variable_from_proto(variable_def: Any, import_scope: str | None) -> GraphVariable:
    """Returns the variable whose operations, in the default graph, a `VariableDef` names."""
    if not variable_def.is_resource or variable_def.HasField("save_slice_info_def"):
        raise ValueError("Only a whole resource variable can be made from a VariableDef.")
    prefix = f"{import_scope.rstrip('/')}/" if import_scope else ""

    def find(name: str) -> Any:
        return get_default_graph().as_graph_element(prefix + name) if name else None

    handle = get_default_graph().get_tensor_by_name(prefix + variable_def.variable_name)
    shape, dtype = TensorShape(handle.op.get_attr("shape")), handle.op.get_attr("dtype")
    read = find(variable_def.snapshot_name)
    return existing_variable(variable_def, handle.op, handle, shape, dtype, read, find)


def existing_variable(
    variable_def: Any,
    op: Operation,
    handle: Tensor,
    shape: TensorShape,
    dtype: Any,
    read: Tensor | None,
    find: Callable[[str], Any],
) -> GraphVariable:
    """Returns the object for a variable's nodes. `find` gives an element by its name, or None."""
    settings = op.name, variable_def.synchronization, variable_def.aggregation
    variable = GraphVariable._of_handle(handle, shape, dtype, variable_def.trainable, *settings)
    variable.op, variable._fetched = op, variable.value() if read is None else read
    variable._initializer = find(variable_def.initializer_name)
    variable.initial_value = find(variable_def.initial_value_name)
    return variable


class WrittenVariable(_Fetchable):
    """A variable as it is after one write. Whatever uses this makes the write run."""

    def __init__(self, variable: Any, write: Operation) -> None:
        self.__dict__.update(vars(variable))
        self.op = write
        with control_dependencies([write]):
            self._handle = raw.Identity(variable.handle)
        self._fetched = self.value()


def global_variables(scope: str | None = None) -> list[Any]:
    """Returns the default graph's variables, or those whose names match `scope`."""
    return get_collection(GraphKeys.GLOBAL_VARIABLES, scope)


def local_variables(scope: str | None = None) -> list[Any]:
    """Returns the variables that were added to the collection of local ones."""
    return get_collection(GraphKeys.LOCAL_VARIABLES, scope)


def trainable_variables(scope: str | None = None) -> list[Any]:
    """Returns the default graph's trainable variables, or those whose names match `scope`."""
    return get_collection(GraphKeys.TRAINABLE_VARIABLES, scope)


def variables_initializer(var_list: Iterable[Any], name: str = "init") -> Any:
    """Returns an operation that initializes these variables."""
    initializers = [variable.initializer for variable in var_list]
    return group([each for each in initializers if each is not None], name=name)


def global_variables_initializer() -> Any:
    """Returns an operation that initializes the default graph's variables."""
    return variables_initializer(global_variables())


def local_variables_initializer() -> Any:
    """Returns an operation that initializes the default graph's local variables."""
    return variables_initializer(local_variables())
