"""A saved graph whose parts run as functions, on variables and tables that they share."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.files.paths import to_bytes
from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.function.arguments import Arguments
from tensorflow.python.function.concrete_function import ConcreteFunction
from tensorflow.python.function.results import Results
from tensorflow.python.graph.collections import GraphKeys
from tensorflow.python.graph.importing import new_resource_suffix
from tensorflow.python.graph.operation import operation_at
from tensorflow.python.older_models import meta_graphs, pruning
from tensorflow.python.saved_model import folder
from tensorflow.python.serialization.structures import tensor_from_proto
from tensorflow.python.trackable.asset import Asset
from tensorflow.python.variables.resource_variable import ResourceVariable


class Part(ConcreteFunction):
    """The function from some tensors of a model to others. It is read when it is first used.

    Args:
      model: Whose graph it is a part of.
      feeds: For each parameter, the name of a tensor and its spec.
      fetches: The names of tensors and operations.
      pack: Makes the result, given a function from those names to tensors.
      positional: How many parameters may be given by position.
      name: The function's own name.
    """

    def __init__(
        self,
        model: Model,
        feeds: Mapping[str, tuple[str, TensorSpec]],
        fetches: Sequence[str],
        pack: Callable[[Callable[[str], Any]], Any],
        positional: int,
        name: str | None = None,
    ) -> None:
        self._name = name or "pruned"
        self._model, self._feeds, self._fetches, self._pack = model, feeds, fetches, pack
        self._pattern = Arguments(list(feeds), [spec for _, spec in feeds.values()], positional)
        self._defaults = {}

    def __getattr__(self, name: str) -> Any:
        if name not in ("_tracer", "_results", "_function", "_closure"):
            raise AttributeError(f"'ConcreteFunction' object has no attribute {name!r}")
        # Tables without a name of their own are known by this one and their node's.
        tracer = _core.Tracer("pruned")
        with _core.TraceScope(None), _core.TraceScope(tracer):
            values = {
                tensor: tracer.add_input(spec.dtype, spec.shape, "input")
                for tensor, spec in self._feeds.values()
            }
            fetched = dict(zip(self._fetches, self._model.add_part(values, self._fetches)))
            results = Results(self._pack(fetched.__getitem__))
        super().__init__(tracer, self._pattern, results, self._defaults)
        return vars(self)[name]

    @property
    def name(self) -> bytes:
        """The function's own name."""
        return self._name.encode()

    @property
    def _arg_keywords(self) -> list[str]:
        return list(self._feeds)


class Model:
    """One `MetaGraphDef` of the model in a folder. If it is confined, it may read only that."""

    def __init__(self, export_dir: str, meta_graph: Any, confines: bool) -> None:
        self.meta_graph, self._export_dir = meta_graph, export_dir
        self.confined_to = export_dir if confines else None
        self._suffix = new_resource_suffix(self)
        paths = meta_graphs.asset_paths(meta_graph, export_dir, confines)
        self.assets = {name: Asset(path) for name, path in paths.items()}
        self._trainable = meta_graphs.listed_variables(meta_graph, GraphKeys.TRAINABLE_VARIABLES)
        # By the names that they are shared under.
        self.variables: dict[str, ResourceVariable] = {}
        self._handles = {
            meta_graphs.handle_name(node): self._variable(node).handle
            for node in meta_graph.graph_def.node
            if node.op in meta_graphs.VARIABLE_OPS
        }

    def _variable(self, node: Any) -> ResourceVariable:
        shared = node.attr.get("shared_name")
        name = (shared and shared.s.decode()) or node.name
        if name not in self.variables:
            dtype, shape = meta_graphs.variable_type(node)
            handle = raw.VarHandleOp(dtype, shape, debug_name=name)
            trainable = node.name in self._trainable
            self.variables[name] = ResourceVariable._of_handle(
                handle, shape, dtype, trainable, name
            )
        return self.variables[name]

    def add_part(self, feeds: Mapping[str, Tensor], fetches: Sequence[str]) -> list[Tensor | None]:
        """Adds what `fetches` need to the current trace. Returns None for each operation."""
        feeds = {name: asset.asset_path for name, asset in self.assets.items()} | dict(feeds)
        part, values, targets = pruning.needed_part(self.meta_graph.graph_def, feeds, fetches)
        for node in part.node:
            # If the model is saved again, TensorFlow shares only such tables among its functions.
            if node.op in ("HashTable", "HashTableV2"):
                node.attr["use_node_name_sharing"].b = True
        reader = _core.GraphReader(part.SerializeToString(), self.confined_to, self._suffix)
        positions = reader.read_nodes("", self._handles | values, targets) if targets else {}
        graph = _core.current_tracer().graph
        return [next(iter(operation_at(graph, positions[name]).outputs), None) for name in targets]

    def operations(self, names: Sequence[str], feeds: Sequence[str] = ()) -> Part:
        """Returns a function that runs operations, given a string for each of `feeds`."""
        specs = {f"text_{n}": (feed, TensorSpec([], "string")) for n, feed in enumerate(feeds)}
        return Part(self, specs, names, lambda find: None, len(specs))

    def restore(self) -> None:
        """Gives the variables their saved values, as the graph's own saver does."""
        saver, prefix = self.meta_graph.saver_def, folder.variables_prefix(self._export_dir)
        if meta_graphs.has_saved_state(self.meta_graph, prefix):
            restore = pruning.node_name(saver.restore_op_name)
            self.operations([restore], [saver.filename_tensor_name])(
                convert_to_tensor(to_bytes(prefix))
            )

    @functools.cached_property
    def initialize(self) -> Part:
        """The function that fills the tables, and sets the variables that were not saved."""
        return self.operations(meta_graphs.initializers(self.meta_graph))

    def signature(self, proto: Any) -> Part:
        """Returns the function for a `SignatureDef`. A composite input takes several keywords."""
        feeds = {
            key + ending: (name, TensorSpec(shape, dtype, key + ending))
            for key in sorted(proto.inputs)
            for ending, (name, dtype, shape) in meta_graphs.components(proto.inputs[key]).items()
        }
        outputs = dict(sorted(proto.outputs.items()))
        fetches = [name for info in outputs.values() for name in meta_graphs.tensor_names(info)]

        def pack(find: Callable[[str], Any]) -> dict[str, Any]:
            return {key: meta_graphs.assemble(info, find) for key, info in outputs.items()}

        part = Part(self, feeds, fetches, pack, int(len(feeds) == 1))
        part._defaults = {key: tensor_from_proto(value) for key, value in proto.defaults.items()}
        return part
