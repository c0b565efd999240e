"""`tf.saved_model.save`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tensorflow import version
from tensorflow.core.framework.graph_debug_info_pb2 import GraphDebugInfo
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow.python.bindings import _core
from tensorflow.python.checkpoint import saving as checkpoints
from tensorflow.python.devices.placement import on_device
from tensorflow.python.distribute import scopes
from tensorflow.python.files import gfile
from tensorflow.python.files.paths import Path, to_text
from tensorflow.python.framework.trace_state import inside_function
from tensorflow.python.function.concrete_function import ConcreteFunction
from tensorflow.python.function.function import Function
from tensorflow.python.graph import protos
from tensorflow.python.saved_model import constants, fingerprints, folder, state_functions
from tensorflow.python.saved_model.contents import Contents, saved_traces
from tensorflow.python.saved_model.object_writer import ObjectWriter
from tensorflow.python.saved_model.options import SaveOptions
from tensorflow.python.saved_model.serving_graph import ServingGraph
from tensorflow.python.trackable.base import Trackable

# The oldest version of the format that has functions as they are written here.
_OLDEST_READER = 12


def _strip_assertions(graph_def: Any) -> None:
    for node in protos.all_nodes(graph_def):
        if node.op == "Assert":
            node.op = "NoOp"
            node.attr.clear()
            node.input[:] = [name for name in node.input if name.startswith("^")]


def _require_namespaces(op_names: list[str], allowed: list[str] | None) -> None:
    foreign = [n for n in op_names if ">" in n and n.partition(">")[0] not in (allowed or ())]
    if foreign and allowed is not None:
        raise ValueError(f"The ops {foreign} are in none of the allowed namespaces, {allowed}.")


def _aliased_traces(alias: str, functions: Any) -> list[ConcreteFunction]:
    if isinstance(functions, Function):
        return saved_traces(functions)
    traces = functions if isinstance(functions, list) else [functions]
    if not all(isinstance(trace, ConcreteFunction) for trace in traces):
        raise TypeError(f"The alias {alias!r} must be for traced functions, not {functions!r}.")
    return traces


def _debug_info(traces: Mapping[str, ConcreteFunction]) -> bytes:
    info = GraphDebugInfo()
    files: dict[str, int] = {}
    for name, trace in traces.items():
        for operation in trace.graph.get_operations():
            for frame in operation.traceback:
                index = files.setdefault(frame.filename, len(files))
                frames = info.traces[f"{operation.name}@{name}"].file_line_cols
                frames.add(file_index=index, line=frame.lineno, func=frame.name)
    info.files.extend(files)
    return info.SerializeToString(deterministic=True)


def _write_meta_graph(contents: Contents, meta_graph: Any, options: SaveOptions) -> ObjectWriter:
    library = _core.GraphWriter(
        strips_defaults=True,
        adds_shapes=True,
        saves_gradients=bool(options.experimental_custom_gradients),
    )
    serving = ServingGraph(contents, meta_graph)
    objects = ObjectWriter(contents, serving, library, meta_graph, options)
    objects.write_objects()
    info = meta_graph.meta_info_def
    for alias, functions in options.function_aliases.items():
        for trace in _aliased_traces(alias, functions):
            info.function_aliases[objects.add_trace(trace)] = alias
    objects.write_gradients()
    for key, trace in contents.signatures.items():
        serving.add_signature(key, trace)
    serving.add_initializer()
    if not options.experimental_skip_saver:
        serving.add_saver(*state_functions.of_graph(contents.new_graph))
    library.add_nodes(serving.graph._native, 0, serving.graph.version, False)
    graph_def = meta_graph.graph_def
    graph_def.ParseFromString(library.serialize())
    graph_def.versions.min_consumer = _OLDEST_READER
    if options.experimental_debug_stripper:
        _strip_assertions(graph_def)
    op_names = sorted({node.op for node in protos.all_nodes(graph_def)})
    _require_namespaces(op_names, options.namespace_whitelist)
    info.stripped_op_list.op.extend(map(protos.op_def, op_names))
    info.tags.extend([constants.SERVING, *(options.extra_tags or ())])
    info.tensorflow_version, info.tensorflow_git_version = version.VERSION, version.GIT_VERSION
    info.stripped_default_attrs = True
    return objects


def save(
    obj: Any, export_dir: Path, signatures: Any = None, options: SaveOptions | None = None
) -> None:
    """Writes a trackable object, with its variables and traced functions, as a SavedModel.

    `signatures` is a function, or a dictionary of them, for servers to call. Each must be concrete
    or have an input signature. A model in `export_dir` stays whole until the new one is.
    """
    if inside_function():
        raise AssertionError("A model cannot be saved from inside a tf.function.")
    if not isinstance(obj, Trackable):
        raise ValueError(
            f"Only a `Trackable` object, such as a `tf.Module`, can be saved, but this is {obj!r}."
        )
    options = options or SaveOptions()
    model = saved_model_pb2.SavedModel()
    model.saved_model_schema_version = constants.SAVED_MODEL_SCHEMA_VERSION
    with _core.TraceScope(None), scopes.exporting():
        contents = Contents(obj, signatures)
        objects = _write_meta_graph(contents, model.meta_graphs.add(), options)
        with folder.replacing(to_text(export_dir)) as draft:
            _write_files(draft, model, contents, objects, options)


def _write_files(
    draft: str, model: Any, contents: Contents, objects: ObjectWriter, options: SaveOptions
) -> None:
    for name in (constants.VARIABLES_DIRECTORY, constants.ASSETS_DIRECTORY):
        gfile.makedirs(gfile.join(draft, name))
    with on_device(options.experimental_io_device):
        prefix = folder.variables_prefix(draft)
        checkpoints.write(prefix, contents.graph, options.experimental_sharding_callback)
    for name, path in objects.assets.items():
        gfile.copy(path, gfile.join(draft, constants.ASSETS_DIRECTORY, name))
    serialized = model.SerializeToString(deterministic=True)
    files = {
        constants.SAVED_MODEL_FILENAME_PB: serialized,
        constants.FINGERPRINT_FILENAME: fingerprints.serialized_fingerprint(
            model, serialized, draft
        ),
    }
    if options.save_debug_info:
        name = f"{constants.DEBUG_DIRECTORY}/{constants.DEBUG_INFO_FILENAME_PB}"
        files[name] = _debug_info(objects.traces)
    for name, payload in files.items():
        folder.write_bytes(gfile.join(draft, name), payload)
