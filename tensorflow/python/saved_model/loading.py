"""`tf.saved_model.load`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.checkpoint import restoration
from tensorflow.python.devices.placement import on_device
from tensorflow.python.files.paths import Path, to_text
from tensorflow.python.framework.errors import DataLossError
from tensorflow.python.function.parameters import ANY_ARGUMENTS
from tensorflow.python.graph.importing import new_reader
from tensorflow.python.saved_model import fingerprints, folder, parameters, restored_objects
from tensorflow.python.saved_model.options import LoadOptions, VariablePolicy
from tensorflow.python.saved_model.restored_functions import (
    RestoredFunction,
    RestoredTrace,
    captured_tensor,
)
from tensorflow.python.serialization import structures
from tensorflow.python.trackable.asset import Asset

_UNFINISHED = object()


class _Loader:
    """Makes the objects of one graph. Each is made after those that it needs."""

    def __init__(self, export_dir: str, meta_graph: Any, options: LoadOptions) -> None:
        self._export_dir, self._meta_graph, self._options = export_dir, meta_graph, options
        self._confines = options._confines()
        self._reader = new_reader(meta_graph.graph_def, export_dir if self._confines else None)
        self._nodes = meta_graph.object_graph_def.nodes
        self._traces = meta_graph.object_graph_def.concrete_functions
        self._constants = {n.name: n for n in meta_graph.graph_def.node if n.op == "Const"}
        self._objects: dict[int, Any] = {}

    def _require(self, condition: Any, problem: str) -> None:
        if not condition:
            message = f"The saved model in {self._export_dir} is damaged: {problem}."
            raise DataLossError(None, None, message)

    def get(self, number: int) -> Any:
        """Returns the object of that number."""
        if number not in self._objects:
            self._require(0 <= number < len(self._nodes), f"it has no object {number}")
            kind = self._nodes[number].WhichOneof("kind")
            self._require(kind, f"object {number} is of no known kind")
            self._objects[number] = _UNFINISHED
            self._objects[number] = getattr(self, f"_new_{kind}")(self._nodes[number])
        self._require(self._objects[number] is not _UNFINISHED, f"object {number} needs itself")
        return self._objects[number]

    def _new_user_object(self, node: Any) -> Any:
        return restored_objects.new_user_object(node)

    def _new_variable(self, node: Any) -> Any:
        keeps_device = self._options.experimental_variable_policy is not VariablePolicy.NONE
        with on_device(node.variable.device if keeps_device else None):
            return restored_objects.new_variable(node.variable)

    def _new_asset(self, node: Any) -> Any:
        files, index = self._meta_graph.asset_file_def, node.asset.asset_file_def_index
        self._require(0 <= index < len(files), f"it has no asset {index}")
        return Asset(folder.asset_path(self._export_dir, files[index].filename, self._confines))

    def _new_constant(self, node: Any) -> Any:
        name = node.constant.operation
        self._require(name in self._constants, f"it has no constant {name!r}")
        return structures.tensor_from_proto(self._constants[name].attr["value"].tensor)

    def _new_captured_tensor(self, node: Any) -> Any:
        return node.captured_tensor.concrete_function, node.captured_tensor.name

    def _new_resource(self, node: Any) -> Any:
        creators = [c.node_id for c in node.children if c.local_name == "_create_resource"]
        self._require(creators, "nothing makes one of its resources")
        with on_device(node.resource.device):
            return restored_objects.RestoredResource(self.get(creators[0])())

    def _new_function(self, node: Any) -> Any:
        spec = node.function.function_spec
        signature = parameters.read(spec)
        traces = [self.trace(name, signature) for name in node.function.concrete_functions]
        jit_compile = {spec.ON: True, spec.OFF: False}.get(spec.jit_compile)
        return RestoredFunction(
            traces, signature, structures.decode(spec.input_signature), jit_compile
        )

    def _new_bare_concrete_function(self, node: Any) -> Any:
        saved = node.bare_concrete_function
        signature = parameters.read(saved.function_spec)
        return self.trace(saved.concrete_function_name, signature, list(saved.argument_keywords))

    def trace(self, name: str, signature: Any, keywords: list[str] | None = None) -> RestoredTrace:
        """Returns a concrete function, bound to the objects that it captures."""
        self._require(name in self._traces, f"it has no function {name!r}")
        bound = [self.get(number) for number in self._traces[name].bound_inputs]
        is_bound = all(captured_tensor(obj) is not None for obj in bound)
        self._require(is_bound, f"{name!r} captures an object that has no tensor")
        return RestoredTrace(self._reader, name, self._traces[name], bound, signature, keywords)

    def aliased(self, names: set[str]) -> Any:
        """Returns the function that has just these traces, or else a list of the traces."""
        for number, node in enumerate(self._nodes):
            if set(node.function.concrete_functions) == names:
                return self.get(number)
        return [self.trace(name, ANY_ARGUMENTS) for name in sorted(names)]

    def _connect(self, node: Any, obj: Any) -> None:
        children = {child.local_name: self.get(child.node_id) for child in node.children}
        restored_objects.add_children(obj, children)
        for slot in node.slot_variables:
            variable = self.get(slot.original_variable_node_id)
            obj._set_slot(variable, slot.slot_name, self.get(slot.slot_variable_node_id))
        if node.saveable_objects and not node.HasField("variable"):
            functions = {
                name: (self.get(pair.save_function), self.get(pair.restore_function))
                for name, pair in sorted(node.saveable_objects.items())
            }
            restored_objects.add_state(obj, functions)

    def _bind_gradients(self) -> None:
        for registered in self._meta_graph.graph_def.library.registered_gradients:
            if (name := registered.gradient_func) not in self._traces:
                continue
            results = structures.decode(self._traces[name].output_signature)
            results = results if isinstance(results, (list, tuple)) else [results]
            parts = [0 if spec is None else len(spec.flatten()) for spec in results]
            bound = [self.get(number) for number in self._traces[name].bound_inputs]
            captures = [obj if type(obj) is tuple else captured_tensor(obj) for obj in bound]
            self._reader.bind_gradient(name, parts, captures)

    def load(self) -> Any:
        """Returns the root, with its variables restored and its resources filled."""
        root, options = self.get(0), self._options
        for number, node in enumerate(self._nodes):
            # The children of a function are its traces and captures, which it has already.
            if node.WhichOneof("kind") in ("user_object", "variable", "resource", "asset"):
                self._connect(node, self.get(number))
        for child in self._nodes[0].children:
            if child.local_name == "signatures":  # Even if the root is a variable or a function.
                vars(root)["signatures"] = self.get(child.node_id)
        self._bind_gradients()
        if options.experimental_skip_checkpoint:
            return root
        with on_device(options.experimental_io_device):
            status = restoration.restore(root, folder.variables_prefix(self._export_dir))
        status.expect_partial()
        if not options.allow_partial_checkpoint:
            status.assert_existing_objects_matched()
        for number in sorted(self._objects):
            if isinstance(resource := self._objects[number], restored_objects.RestoredResource):
                resource._initialize()
        return root


def _tags_of(meta_graph: Any) -> set[str]:
    return set(meta_graph.meta_info_def.tags)


def choose_meta_graph(model: Any, tags: str | Iterable[str] | None) -> Any:
    """Returns the graph of a `SavedModel` that has just these tags, or with None its only one."""
    wanted = {tags} if isinstance(tags, str) else None if tags is None else set(tags)
    graphs = [graph for graph in model.meta_graphs if wanted in (None, _tags_of(graph))]
    if len(graphs) == 1 or (graphs and wanted is not None):
        return graphs[0]
    available = [sorted(_tags_of(graph)) for graph in model.meta_graphs]
    raise ValueError(f"`tags` must choose one of the model's graphs, {available}, but is {tags!r}.")


def load(export_dir: Path, tags: Any = None, options: LoadOptions | None = None) -> Any:
    """Loads a SavedModel as an object with its variables, functions and `signatures`.

    The model may read its own folder, and do no other I/O unless `options` has `allow_io`. A
    function's ops are looked up when it is first called.
    """
    export_dir, options = to_text(export_dir), options or LoadOptions()
    meta_graph = choose_meta_graph(folder.read_saved_model(export_dir), tags)
    if not meta_graph.HasField("object_graph_def"):
        from tensorflow.python.older_models import loading

        return loading.load(export_dir, meta_graph, options)
    with _core.TraceScope(None):
        fingerprints.warn_if_altered(export_dir, meta_graph)
        loader = _Loader(export_dir, meta_graph, options)
        root = loader.load()
    info = meta_graph.meta_info_def
    vars(root).update(
        tensorflow_version=info.tensorflow_version,
        tensorflow_git_version=info.tensorflow_git_version,
    )
    if options.experimental_load_function_aliases:
        names: dict[str, set[str]] = {}
        for name, alias in info.function_aliases.items():
            names.setdefault(alias, set()).add(name)
        vars(root)["function_aliases"] = {key: loader.aliased(each) for key, each in names.items()}
    return root
