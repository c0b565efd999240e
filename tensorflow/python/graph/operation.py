"""`tf.Operation`: a view of one node of a native graph."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any, NamedTuple

from tensorflow.python.bindings import _core
from tensorflow.python.framework.dtypes import as_dtype
from tensorflow.python.framework.tensor import Tensor

if TYPE_CHECKING:
    from tensorflow.python.graph.graph import Graph

# The tf.Graph of each native graph, for as long as something uses it.
graph_views: weakref.WeakValueDictionary[Any, Graph] = weakref.WeakValueDictionary()
_operations: weakref.WeakValueDictionary[tuple[Any, int], Operation] = weakref.WeakValueDictionary()


class NodeFacts(NamedTuple):
    """What the extension tells of a node."""

    name: str
    type: str
    device: str
    inputs: list[Tensor]
    outputs: list[Tensor]
    control_inputs: list[int]
    attributes: dict[str, Any]
    origin: tuple[str, int, str] | None


class Operation:
    """A node of a graph: one use of an op."""

    def __init__(self, native_graph: Any, index: int) -> None:
        self._native_graph, self._index = native_graph, index
        # Keeps the graph's collections for as long as one of its operations is in use.
        self._graph = graph_views.get(native_graph)
        self._known: tuple[int, NodeFacts] | None = None

    @property
    def _facts(self) -> NodeFacts:
        # Differentiating a graph adds to it, and may give its calls and loops more outputs.
        size = len(self._native_graph)
        if self._known is None or self._known[0] != size:
            self._known = size, NodeFacts(*_core.describe_node(self._native_graph, self._index))
        return self._known[1]

    @property
    def name(self) -> str:
        """The name, which is unique in the graph."""
        return self._facts.name

    @property
    def type(self) -> str:
        """The op's name, such as "MatMul"."""
        return self._facts.type

    @property
    def inputs(self) -> tuple[Tensor, ...]:
        """The tensors that it takes."""
        return tuple(self._facts.inputs)

    @property
    def outputs(self) -> list[Tensor]:
        """The tensors that it gives."""
        return list(self._facts.outputs)

    def values(self) -> tuple[Tensor, ...]:
        """Returns the outputs as a tuple."""
        return tuple(self._facts.outputs)

    @property
    def control_inputs(self) -> list[Operation]:
        """The operations that it was told to wait for. Stateful ones keep their order anyway."""
        return [operation_at(self._native_graph, index) for index in self._facts.control_inputs]

    @property
    def device(self) -> str:
        """The device that was asked for, as "/device:CPU:0", or else the empty string."""
        return "".join(self._facts.device.partition("/device:")[1:])

    @property
    def graph(self) -> Graph:
        """The graph that holds it."""
        from tensorflow.python.graph.func_graph import view_of

        self._graph = view_of(self._native_graph)
        return self._graph

    @property
    def traceback(self) -> list[Any]:
        """The user's line that made it, as a list of `traceback.FrameSummary`."""
        import traceback

        origin = self._facts.origin
        return [] if origin is None else [traceback.FrameSummary(*origin)]

    def get_attr(self, name: str) -> Any:
        """Returns an attribute, which may be a default or follow from the inputs, as `T` does."""
        if name not in self._facts.attributes:
            raise ValueError(f"Operation '{self.name}' has no attr named '{name}'.")
        return self._facts.attributes[name]

    def colocation_groups(self) -> list[bytes]:
        """Returns the groups that `Graph.colocate_with` has put it in, or else its own."""
        return self.graph._annotations.groups_of(self._index) or [f"loc:@{self.name}".encode()]

    def experimental_set_type(self, type_proto: Any) -> None:
        """Sets the `FullTypeDef` that is written with its `NodeDef`."""
        from tensorflow.core.framework.full_type_pb2 import FullTypeDef

        full_type = FullTypeDef()
        full_type.CopyFrom(type_proto)
        self.graph._annotations.full_types[self._index] = full_type

    @classmethod
    def from_node_def(
        cls,
        node_def: Any,
        g: Graph,
        inputs: Any = None,
        output_types: Any = None,
        control_inputs: Any = None,
        input_types: Any = None,
        original_op: Any = None,
        op_def: Any = None,
    ) -> Operation:
        """Adds to `g` an operation with the name, op, device and attributes of a `NodeDef`.

        `output_types`, `input_types` and `op_def` are only checked. `original_op` is only for
        TensorFlow's error messages.
        """
        from tensorflow.python.graph.importing import add_node

        if getattr(getattr(node_def, "DESCRIPTOR", None), "name", None) != "NodeDef":
            raise TypeError(f"`node_def` must be a NodeDef, not {type(node_def).__name__}.")
        inputs = require_signature(node_def.op, op_def, inputs or (), input_types)
        with g.as_default(), g.control_dependencies(control_inputs or ()):
            operation = add_node(g, node_def, inputs)
        require_dtypes("outputs", operation.outputs, output_types)
        return operation

    def run(self, feed_dict: Any = None, session: Any = None) -> None:
        """Runs it in `session`, or else in the default one."""
        from tensorflow.python.graph.session import run_in_default_session

        run_in_default_session(self, feed_dict, session)

    @property
    def node_def(self) -> Any:
        """It as a `NodeDef` message."""
        from tensorflow.python.graph.protos import write_nodes

        return write_nodes(self._native_graph, self._index, self._index + 1).node[0]

    @property
    def op_def(self) -> Any:
        """The signature of its op, as an `OpDef` message."""
        from tensorflow.python.graph.protos import op_def

        return op_def(self.type)

    def __repr__(self) -> str:
        return f"<tf.Operation '{self.name}' type={self.type}>"


def operation_at(native_graph: Any, index: int) -> Operation:
    """Returns the one Operation of a node."""
    found = _operations.get((native_graph, index))
    if found is None:
        found = _operations[native_graph, index] = Operation(native_graph, index)
    return found


def last_operation() -> Operation:
    """Returns the newest node of the current trace."""
    native_graph = _core.current_tracer().graph
    return operation_at(native_graph, len(native_graph) - 1)


def require_dtypes(what: str, tensors: list[Tensor], wanted: Any) -> None:
    """Raises a TypeError unless `wanted` is None or lists the dtypes of the tensors."""
    found = [tensor.dtype for tensor in tensors]
    if wanted is not None and found != [as_dtype(dtype) for dtype in wanted]:
        raise TypeError(f"The {what} have the dtypes {found}, not {list(wanted)}.")


def require_signature(op_type: str, op_def: Any, inputs: Any, input_types: Any) -> list[Tensor]:
    """Checks what a caller says of a new operation, and returns its inputs as a list."""
    if op_def is not None and op_def.name != op_type:
        raise ValueError(f"`op_def` describes the op {op_def.name}, not {op_type}.")
    inputs = list(inputs)
    if not all(isinstance(tensor, Tensor) for tensor in inputs):
        raise TypeError(f"The inputs must be tensors, but are {inputs}.")
    require_dtypes("inputs", inputs, input_types)
    return inputs
