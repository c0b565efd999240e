"""The nodes of a saved model's own graph, through which a server without Python uses it."""

from __future__ import annotations

import re
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.type_spec import type_spec_from_value
from tensorflow.python.function.concrete_function import ConcreteFunction
from tensorflow.python.graph.dependencies import control_dependencies, group
from tensorflow.python.graph.graph import Graph
from tensorflow.python.saved_model import constants
from tensorflow.python.saved_model.contents import Contents
from tensorflow.python.serialization import structures
from tensorflow.python.serialization.tensor_proto import make_tensor_proto
from tensorflow.python.trackable.asset import Asset
from tensorflow.python.trackable.resource import CapturableResource
from tensorflow.python.variables.resource_variable import is_resource_variable


def _node_name(wanted: str) -> str:
    return re.sub(r"[^A-Za-z0-9_./-]", "_", wanted).strip("_./-") or "unnamed"


def _describe(value: Any, info: Any) -> None:
    """Fills a `TensorInfo`."""
    spec = type_spec_from_value(value)
    names = [tensor.name for tensor in spec.to_tensors(value)]
    if isinstance(value, Tensor):
        info.name = value.name
    elif type(spec).__name__ == "SparseTensorSpec":
        parts = info.coo_sparse
        parts.indices_tensor_name, parts.values_tensor_name, parts.dense_shape_tensor_name = names
    else:
        info.composite_tensor.type_spec.CopyFrom(structures.spec_to_proto(spec))
        for tensor in spec.to_tensors(value):
            _describe(tensor, info.composite_tensor.components.add())
        return
    info.dtype = value.dtype.as_datatype_enum
    info.tensor_shape.CopyFrom(value.shape.as_proto())


class ServingGraph:
    """Has a node for each variable, asset, resource and constant, and calls that use them."""

    def __init__(self, contents: Contents, meta_graph: Any) -> None:
        self._contents, self._meta_graph = contents, meta_graph
        self.graph = Graph()
        self._of_objects: dict[int, Tensor] = {}
        self._of_constants: dict[int, tuple[Tensor, Tensor]] = {}
        self._initializers: list[Any] = []
        self.asset_placeholders: dict[int, Tensor] = {}
        with self.graph.as_default():
            self._add_objects()

    def _add_objects(self) -> None:
        nodes = self._contents.graph.nodes
        for number, obj in enumerate(nodes):
            if is_resource_variable(obj):
                name = _node_name(obj._shared_name)
                self._of_objects[number] = raw.VarHandleOp(obj.dtype, obj.shape, name=name)
            elif isinstance(obj, Asset):
                self._add_asset(number)
        # An asset's path is fed only once, so its variable must be set before anything reads it.
        with control_dependencies(self._initializers):
            for number, obj in enumerate(nodes):
                if isinstance(obj, CapturableResource):
                    initializer = self._step(number, "_initialize")
                    self._initializers += self._call_flat(initializer, []) if initializer else []

    def _add_asset(self, number: int) -> None:
        path = raw.Placeholder(dtypes.string, [], name="asset_path_initializer")
        handle = self._of_objects[number] = raw.VarHandleOp(dtypes.string, [], name="asset_path")
        self._initializers.append(raw.AssignVariableOp(handle, path))
        self.asset_placeholders[number] = path

    def _step(self, number: int, name: str) -> ConcreteFunction | None:
        graph = self._contents.graph
        if name not in graph.children[number]:
            return None
        return graph.nodes[graph.children[number][name]]._list_all_concrete_functions()[0]

    def _stand_in(self, tensor: Tensor, function_name: str) -> Tensor:
        number = self._contents.owner_of(tensor, function_name)
        if number is None:
            return self.constant(tensor)
        if number in self.asset_placeholders:
            return raw.ReadVariableOp(self._of_objects[number], dtypes.string)
        if number not in self._of_objects:
            creator = self._step(number, "_create_resource")
            assert creator is not None
            with control_dependencies(None):
                self._of_objects[number] = creator._function.replay(self._captures(creator))[0]
        return self._of_objects[number]

    def _captures(self, trace: ConcreteFunction) -> list[Tensor]:
        return [self._stand_in(tensor, trace.name.decode()) for tensor in trace.captured_inputs]

    def _call_flat(self, trace: ConcreteFunction, inputs: list[Tensor]) -> list[Tensor]:
        return _core.Closure(trace._function, self._captures(trace))(inputs)

    def constant(self, tensor: Tensor) -> Tensor:
        """Returns the output of the Const node that holds a captured tensor."""
        if tensor._id not in self._of_constants:
            with self.graph.as_default(), control_dependencies(None):
                self._of_constants[tensor._id] = tensor, raw.Const(tensor, tensor.dtype)
        return self._of_constants[tensor._id][1]

    def add_signature(self, key: str, trace: ConcreteFunction) -> None:
        """Adds placeholders and a call, and the `SignatureDef` that names them."""
        proto = self._meta_graph.signature_def[key]
        proto.method_name = constants.PREDICT_METHOD_NAME
        inputs = []
        with self.graph.as_default():
            for name, spec in zip(trace._pattern.names, trace._pattern.values):
                node_name = _node_name(f"{key}_{name}")
                inputs.append(raw.Placeholder(spec.dtype, spec.shape, name=node_name))
                _describe(inputs[-1], proto.inputs[name])
                if (default := trace._defaults.get(name)) is not None:
                    proto.defaults[name].CopyFrom(make_tensor_proto(default, spec.dtype))
            for name, output in trace._results.pack(self._call_flat(trace, inputs)).items():
                _describe(output, proto.outputs[name])

    def add_initializer(self) -> None:
        """Adds the operation that sets the paths of assets and fills the resources."""
        with self.graph.as_default():
            name = group(self._initializers, name="init").name
        key = constants.INIT_OP_SIGNATURE_KEY
        info = self._meta_graph.signature_def[key].outputs[key]
        info.name, info.tensor_shape.unknown_rank = name, True
        self._meta_graph.collection_def[constants.MAIN_OP_KEY].node_list.value.append(name)

    def add_saver(self, save: ConcreteFunction, restore: ConcreteFunction) -> None:
        """Adds calls of the functions that write and read the checkpoint."""
        saver = self._meta_graph.saver_def
        with self.graph.as_default():
            prefix = raw.Placeholder(dtypes.string, [], name="saver_filename")
            saver.filename_tensor_name, saver.version = prefix.name, saver.V2
            saver.save_tensor_name = self._call_flat(save, [prefix])[0].name
            saver.restore_op_name = self._call_flat(restore, [prefix])[0].op.name
