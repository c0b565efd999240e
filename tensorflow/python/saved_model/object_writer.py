"""Describes the objects of a model as a `SavedObjectGraph`."""

from __future__ import annotations

import posixpath
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.checkpoint import object_state
from tensorflow.python.files.paths import to_text
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.function.concrete_function import ConcreteFunction
from tensorflow.python.function.function import Function
from tensorflow.python.saved_model import parameters, state_functions
from tensorflow.python.saved_model.contents import Contents, saved_traces
from tensorflow.python.saved_model.options import SaveOptions, VariablePolicy
from tensorflow.python.saved_model.serving_graph import ServingGraph
from tensorflow.python.serialization import structures
from tensorflow.python.structure import nest
from tensorflow.python.trackable.asset import Asset
from tensorflow.python.trackable.resource import CapturableResource
from tensorflow.python.variables.resource_variable import is_resource_variable


def _specs_of(tensors: list[Any]) -> list[TensorSpec]:
    return [TensorSpec(x.shape, x.dtype, x.op.name) for x in tensors]


class ObjectWriter:
    """Writes the objects, and adds their traces to the graph's library as it goes."""

    def __init__(
        self,
        contents: Contents,
        serving: ServingGraph,
        library: Any,
        meta_graph: Any,
        options: SaveOptions,
    ) -> None:
        self._contents, self._serving, self._library = contents, serving, library
        self._meta_graph, self._options = meta_graph, options
        self._proto = meta_graph.object_graph_def
        self._constants: dict[int, int] = {}
        self.traces: dict[str, ConcreteFunction] = {}
        # The path of each asset's file, by its name in the model.
        self.assets: dict[str, str] = {}

    def write_objects(self) -> None:
        """Writes all that the root leads to."""
        graph = self._contents.graph
        nodes = [self._proto.nodes.add() for _ in graph.nodes]
        for number, (obj, node) in enumerate(zip(graph.nodes, nodes)):
            for name, child in graph.children[number].items():
                node.children.add(node_id=child, local_name=name)
            for slot in graph.slots[number]:
                node.slot_variables.add(**slot._asdict())
            if is_resource_variable(obj):
                self._write_variable(obj, node.variable)
                continue
            self._write_object(number, obj, node)
            if object_state.has_state(obj) and not isinstance(obj, object_state.PythonState):
                name, save, restore = state_functions.of_object(obj)
                node.saveable_objects[name].save_function = self._add_trace_object(save)
                node.saveable_objects[name].restore_function = self._add_trace_object(restore)

    def _write_object(self, number: int, obj: Any, node: Any) -> None:
        if isinstance(obj, Function):
            node.function.concrete_functions.extend(map(self.add_trace, saved_traces(obj)))
            spec = node.function.function_spec
            parameters.write(obj._parameters.signature, obj.input_signature, spec)
            if obj._jit_compile is not None:
                spec.jit_compile = spec.ON if obj._jit_compile else spec.OFF
        elif isinstance(obj, ConcreteFunction):
            self._write_bare(obj, node.bare_concrete_function)
        elif isinstance(obj, Asset):
            node.asset.asset_file_def_index = len(self._meta_graph.asset_file_def)
            self._add_asset(to_text(obj.asset_path.numpy()), number)
        elif isinstance(obj, CapturableResource):
            node.resource.device = obj._resource_device or ""
        else:
            node.user_object.identifier = obj._object_identifier
            node.user_object.version.producer = node.user_object.version.min_consumer = 1

    def _write_variable(self, variable: Any, proto: Any) -> None:
        proto.name, proto.trainable = variable._shared_name, variable.trainable
        proto.dtype = variable.dtype.as_datatype_enum
        proto.shape.CopyFrom(variable.shape.as_proto())
        proto.synchronization = variable.synchronization.value
        proto.aggregation = variable.aggregation.value
        if self._options.experimental_variable_policy is not VariablePolicy.NONE:
            proto.device = variable.device

    def _add_asset(self, path: str, number: int) -> None:
        name = wanted = posixpath.basename(path)
        count = 0
        while self.assets.setdefault(name, path) != path:
            count += 1
            name = f"{wanted}_{count}"
        entry = self._meta_graph.asset_file_def.add(filename=name)
        entry.tensor_info.name = self._serving.asset_placeholders[number].name

    def _write_bare(self, trace: ConcreteFunction, proto: Any) -> None:
        proto.concrete_function_name = self.add_trace(trace)
        proto.argument_keywords.extend(trace._arg_keywords)
        # A signature takes keywords only, unless it has just one input.
        count = len(proto.argument_keywords)
        proto.allowed_positional_arguments = count if trace._pattern.positional or count == 1 else 0
        if (signature := parameters.of_trace(trace)) is not None:
            parameters.write(signature, None, proto.function_spec)

    def _add_trace_object(self, trace: ConcreteFunction) -> int:
        number = len(self._proto.nodes)
        self._write_bare(trace, self._proto.nodes.add().bare_concrete_function)
        return number

    def _bound_input(self, capture: Any, function_name: str) -> int:
        nodes = self._proto.nodes
        if type(capture) is tuple:
            nodes.add(captured_tensor={"concrete_function": capture[0], "name": capture[1]})
            return len(nodes) - 1
        if (owner := self._contents.owner_of(capture, function_name)) is not None:
            return owner
        if capture._id not in self._constants:
            self._constants[capture._id] = len(nodes)
            nodes.add(constant={"operation": self._serving.constant(capture).op.name})
        return self._constants[capture._id]

    def _describe(self, name: str, inputs: Any, outputs: Any, captures: list[Any]) -> None:
        proto = self._proto.concrete_functions[name]
        proto.bound_inputs[:] = [self._bound_input(capture, name) for capture in captures]
        proto.canonicalized_input_signature.CopyFrom(structures.encode(inputs))
        proto.output_signature.CopyFrom(structures.encode(outputs))

    def add_trace(self, trace: ConcreteFunction) -> str:
        """Writes a concrete function, and returns its name in the file."""
        name = self._library.add_function(trace._function)
        if self.traces.setdefault(name, trace) is trace:
            leaves = nest.flatten(trace.structured_outputs)
            specs = [None if x is None else spec for x, spec in zip(leaves, trace._results.specs)]
            outputs = nest.pack_sequence_as(trace.structured_outputs, specs)
            self._describe(name, trace.structured_input_signature, outputs, trace.captured_inputs)
        return name

    def write_gradients(self) -> None:
        """Describes the gradient functions of the library. Each ignores its first argument."""
        for name, function, parts, captures in self._library.gradients():
            inputs = _core.function_inputs(function)
            specs = _specs_of(inputs[: len(inputs) - len(captures)])
            results = iter(_specs_of(_core.function_outputs(function)))
            outputs = [next(results) if count else None for count in parts]
            self._describe(name, ((None, *specs), {}), outputs, captures)
