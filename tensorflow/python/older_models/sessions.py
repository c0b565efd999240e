"""Loading saved models and meta graphs into a `tf.Graph`, for a session to run."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from typing import Any

from tensorflow.python.checkpoint import state_file
from tensorflow.python.debugging.logs import get_logger
from tensorflow.python.files.paths import Path, to_bytes, to_text
from tensorflow.python.framework import errors, raw
from tensorflow.python.framework.tracers import executing_eagerly_outside_functions
from tensorflow.python.graph.default_graph import get_default_graph
from tensorflow.python.graph.graph import Graph
from tensorflow.python.graph.importing import new_reader
from tensorflow.python.graph.operation import operation_at
from tensorflow.python.graph.variables import GraphVariable, existing_variable
from tensorflow.python.older_models import meta_graphs, pruning
from tensorflow.python.saved_model import folder
from tensorflow.python.saved_model.loading import choose_meta_graph
from tensorflow.python.saved_model.options import LoadOptions


class _Imported:
    """The nodes of a saved graph within a `tf.Graph`, by their saved names."""

    def __init__(self, graph: Graph, graph_def: Any, scope: str, confined_to: str | None) -> None:
        self._graph, self.missing = graph, ", ".join(sorted(pruning.missing_ops(graph_def)))
        graph._require_open()
        with graph.as_default():
            reader = new_reader(pruning.usable_part(graph_def), confined_to, graph)
            prefix = graph.unique_name(scope) + "/" if scope else ""
            self._positions = reader.read_nodes(prefix, {}, [])

    def __contains__(self, name: str) -> bool:
        return pruning.node_name(name) in self._positions

    def __getitem__(self, name: str) -> Any:
        node, _, index = name.partition(":")
        if node not in self._positions:
            reason = f"It may need ops that Rillflow does not implement: {self.missing}."
            message = f"The graph has no usable node {node!r}. {reason if self.missing else ''}"
            raise errors.NotFoundError(None, None, message)
        operation = operation_at(self._graph._native, self._positions[node])
        return operation.outputs[int(index)] if index else operation

    def get(self, name: str) -> Any:
        """Returns the element of that name, or None if it was left out."""
        return self[name] if name in self else None  # noqa: SIM401

    def variable(self, node: Any, proto: Any) -> GraphVariable:
        """Returns the object for a variable's node and its `VariableDef`."""
        dtype, shape = meta_graphs.variable_type(node)
        op, handle = self[node.name], self[meta_graphs.handle_name(node)]
        with self._graph.as_default():
            read = raw.ReadVariableOp(handle, dtype, name=f"{op.name}/Read")
        return existing_variable(proto, op, handle, shape, dtype, read, self.get)


def add_meta_graph(graph: Graph, meta_graph: Any, scope: str, confined_to: str | None) -> _Imported:
    """Adds the nodes whose ops exist, and the collections of nodes and of variables."""
    imported = _Imported(graph, meta_graph.graph_def, scope, confined_to)
    nodes = {n.name: n for n in meta_graph.graph_def.node if n.op in meta_graphs.VARIABLE_OPS}
    variables: dict[str, GraphVariable] = {}
    for key in meta_graphs.VARIABLE_COLLECTIONS:
        for name, proto in meta_graphs.listed_variables(meta_graph, key).items():
            if name in nodes:
                if name not in variables:
                    variables[name] = imported.variable(nodes[name], proto)
                graph.add_to_collection(key, variables[name])
    for key, collection in meta_graph.collection_def.items():
        names = [name for name in collection.node_list.value if name in imported]
        numbers = [*collection.int64_list.value, *collection.float_list.value]
        for value in [*map(imported.__getitem__, names), *numbers]:
            graph.add_to_collection(key, value)
    return imported


class RestoredSaver:
    """The saver that is part of an imported graph."""

    def __init__(self, imported: _Imported, saver_def: Any) -> None:
        self._imported, self.saver_def = imported, saver_def

    def _run(self, sess: Any, name: str, prefix: Path) -> None:
        filename = self._imported[self.saver_def.filename_tensor_name]
        sess.run(self._imported[name], {filename: to_bytes(prefix)})

    def restore(self, sess: Any, save_path: Path) -> None:
        """Gives the session's variables their values from a checkpoint."""
        if save_path is None or not state_file.checkpoint_exists(save_path):
            raise ValueError(f"The passed save_path is not a valid checkpoint: {save_path!r}")
        self._run(sess, self.saver_def.restore_op_name, save_path)

    def save(self, sess: Any, save_path: Path, global_step: Any = None) -> str:
        """Writes the session's variables, lists the checkpoint as the latest, and returns it."""
        prefix = to_text(save_path)
        if global_step is not None:
            is_in_graph = hasattr(global_step, "graph")
            prefix += f"-{int(sess.run(global_step) if is_in_graph else global_step)}"
        self._run(sess, self.saver_def.save_tensor_name, prefix)
        state_file.record(posixpath.dirname(prefix), [prefix])
        return prefix


def _add_and_report(
    graph: Graph, meta_graph: Any, scope: str | None, confined_to: Any
) -> _Imported:
    imported = add_meta_graph(graph, meta_graph, scope or "", confined_to)
    if imported.missing:
        get_logger().warning(
            "The nodes that depend on these ops, which Rillflow does not implement, were left out "
            "of the graph: %s",
            imported.missing,
        )
    return imported


def import_meta_graph(
    meta_graph_or_file: Any,
    clear_devices: bool = False,
    import_scope: str | None = None,
    **kwargs: Any,
) -> RestoredSaver | None:
    """Adds a `MetaGraphDef`, or a ".meta" file, to the default graph, and returns its saver."""
    from tensorflow.core.protobuf.meta_graph_pb2 import MetaGraphDef

    if executing_eagerly_outside_functions():
        raise RuntimeError("A meta graph can only be imported into a tf.Graph, not in eager mode.")
    if kwargs:
        raise NotImplementedError(f"import_meta_graph does not support {', '.join(kwargs)}.")
    meta_graph = MetaGraphDef()
    if isinstance(meta_graph_or_file, MetaGraphDef):
        meta_graph.CopyFrom(meta_graph_or_file)
    else:
        folder.read_message(to_text(meta_graph_or_file), meta_graph)
    for node in meta_graph.graph_def.node if clear_devices else ():
        node.device = ""
    imported = _add_and_report(get_default_graph(), meta_graph, import_scope, None)
    return (
        RestoredSaver(imported, meta_graph.saver_def) if meta_graph.HasField("saver_def") else None
    )


def load(
    sess: Any,
    tags: Iterable[str],
    export_dir: Path,
    import_scope: str | None = None,
    **saver_kwargs: Any,
) -> Any:
    """Loads a saved model into a session and its graph, and returns the `MetaGraphDef`.

    The model may read only its own folder, unless RILLFLOW_ALLOW_MODEL_IO is 1.
    """
    if saver_kwargs.keys() - {"clear_devices"}:
        raise NotImplementedError(f"Of {', '.join(saver_kwargs)}, only clear_devices is supported.")
    export_dir, confines = to_text(export_dir), LoadOptions()._confines()
    model = folder.read_saved_model(export_dir)
    try:
        meta_graph = choose_meta_graph(model, set(tags))
    except ValueError as error:
        raise RuntimeError(str(error)) from None
    for node in meta_graph.graph_def.node if saver_kwargs.get("clear_devices") else ():
        node.device = ""
    imported = _add_and_report(
        sess.graph, meta_graph, import_scope, export_dir if confines else None
    )
    prefix = folder.variables_prefix(export_dir)
    if meta_graphs.has_saved_state(meta_graph, prefix):
        RestoredSaver(imported, meta_graph.saver_def).restore(sess, prefix)
    paths = meta_graphs.asset_paths(meta_graph, export_dir, confines)
    feeds = {imported[name]: to_bytes(path) for name, path in paths.items()}
    for name in meta_graphs.initializers(meta_graph):
        sess.run(imported[name], feeds)
    return meta_graph


def get_tensor_from_tensor_info(
    tensor_info: Any, graph: Graph | None = None, import_scope: str | None = None
) -> Any:
    """Returns the tensor, or the sparse or ragged one, that a signature's `TensorInfo` names."""
    within, start = graph or get_default_graph(), f"{import_scope}/" if import_scope else ""
    if tensor_info.WhichOneof("encoding") is None:
        raise ValueError("The TensorInfo names no tensor.")
    return meta_graphs.assemble(tensor_info, lambda name: within.get_tensor_by_name(start + name))
