"""What a `MetaGraphDef` says about its graph: variables, assets and how to initialize it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.checkpoint.state_file import checkpoint_exists
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.graph.collections import GraphKeys
from tensorflow.python.older_models.pruning import node_name
from tensorflow.python.saved_model import constants, folder
from tensorflow.python.serialization import structures

VARIABLE_OPS = ("VarHandleOp", "Variable", "VariableV2")
VARIABLE_COLLECTIONS = (
    GraphKeys.GLOBAL_VARIABLES,
    GraphKeys.LOCAL_VARIABLES,
    GraphKeys.TRAINABLE_VARIABLES,
)


def _collection(meta_graph: Any, key: str, kind: str) -> list[Any]:
    found = meta_graph.collection_def.get(key)
    return list(getattr(found, kind).value) if found else []


def handle_name(node: Any) -> str:
    """Returns the tensor that has a variable's handle, once its graph has been read."""
    return f"{node.name}:0" if node.op == "VarHandleOp" else f"{node.name}/_handle:0"


def variable_type(node: Any) -> tuple[dtypes.DType, TensorShape]:
    """Returns the dtype and the shape that a variable's node declares."""
    shape = TensorShape(node.attr["shape"].shape)
    is_unknown = node.op == "Variable" and shape.rank == 0
    return dtypes.as_dtype(node.attr["dtype"].type), TensorShape(None) if is_unknown else shape


def listed_variables(meta_graph: Any, key: str) -> dict[str, Any]:
    """Returns the `VariableDef`s of a collection, by the names of their nodes."""
    from tensorflow.core.framework.variable_pb2 import VariableDef

    protos = map(VariableDef.FromString, _collection(meta_graph, key, "bytes_list"))
    return {node_name(proto.variable_name): proto for proto in protos}


def has_saved_state(meta_graph: Any, prefix: str) -> bool:
    """Whether to run the graph's saver. A graph without variables may have one but no files."""
    has_variables = any(node.op in VARIABLE_OPS for node in meta_graph.graph_def.node)
    return bool(meta_graph.saver_def.restore_op_name) and (
        has_variables or checkpoint_exists(prefix)
    )


def asset_paths(meta_graph: Any, export_dir: str, confines: bool) -> dict[str, str]:
    """Returns the path to feed to each tensor that names an asset."""
    from tensorflow.core.protobuf.meta_graph_pb2 import AssetFileDef

    packed = _collection(meta_graph, constants.ASSETS_KEY, "any_list")
    assets = meta_graph.asset_file_def or [AssetFileDef.FromString(each.value) for each in packed]
    return {
        asset.tensor_info.name: folder.asset_path(export_dir, asset.filename, confines)
        for asset in assets
    }


def initializers(meta_graph: Any) -> list[str]:
    """Returns the operations to run once the variables are restored."""
    key = constants.INIT_OP_SIGNATURE_KEY
    if key in meta_graph.signature_def:
        return [node_name(info.name) for info in meta_graph.signature_def[key].outputs.values()]
    for key in (constants.MAIN_OP_KEY, "legacy_init_op"):
        if names := _collection(meta_graph, key, "node_list"):
            return list(map(node_name, names))
    return []


def components(info: Any) -> dict[str, tuple[str, dtypes.DType, TensorShape]]:
    """Returns the tensors of a `TensorInfo` in order, by what to add to its key for each."""
    if info.HasField("composite_tensor"):
        parts = (
            part for each in info.composite_tensor.components for part in components(each).values()
        )
        return {f"_component_{number}": part for number, part in enumerate(parts)}
    dtype, shape = dtypes.as_dtype(info.dtype), TensorShape(info.tensor_shape)
    if not info.HasField("coo_sparse"):
        return {"": (info.name, dtype, shape)}
    sparse, rank = info.coo_sparse, shape.rank
    return {
        "_indices": (sparse.indices_tensor_name, dtypes.int64, TensorShape([None, rank])),
        "_values": (sparse.values_tensor_name, dtype, TensorShape([None])),
        "_dense_shape": (sparse.dense_shape_tensor_name, dtypes.int64, TensorShape([rank])),
    }


def tensor_names(info: Any) -> list[str]:
    """Returns the names in a `TensorInfo`. One without a dtype is that of an operation."""
    if info.HasField("name"):
        return [info.name]
    return [name for name, _, _ in components(info).values()]


def assemble(info: Any, find: Callable[[str], Any]) -> Any:
    """Returns the value that a `TensorInfo` describes, given its tensors by name."""
    if info.HasField("composite_tensor"):
        spec = structures.spec_from_proto(info.composite_tensor.type_spec)
        return spec.from_tensors(assemble(each, find) for each in info.composite_tensor.components)
    if not info.HasField("coo_sparse"):
        return find(info.name)
    from tensorflow.python.sparse.sparse_tensor import SparseTensor

    return SparseTensor(*(find(name) for name, _, _ in components(info).values()))
