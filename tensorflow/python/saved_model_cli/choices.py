"""The graph and the signature that the command line names."""

from __future__ import annotations

from typing import Any

from tensorflow.python.graph.protos import all_nodes
from tensorflow.python.saved_model.loading import choose_meta_graph


def meta_graph_of(model: Any, tag_set: str) -> Any:
    """Returns the graph that has just these tags, which have commas between them."""
    return choose_meta_graph(model, {tag for tag in tag_set.split(",") if tag})


def signature_of(meta_graph: Any, key: str) -> Any:
    """Returns a `SignatureDef`."""
    if key not in meta_graph.signature_def:
        raise ValueError(f"There is no signature {key!r} among {sorted(meta_graph.signature_def)}.")
    return meta_graph.signature_def[key]


def ops_of(meta_graph: Any) -> set[str]:
    """Returns the ops of the graph and of its functions."""
    functions = {function.signature.name for function in meta_graph.graph_def.library.function}
    return {node.op for node in all_nodes(meta_graph.graph_def)} - functions


def as_set(names: set[str]) -> str:
    """Spells a set as Python does, but sorted."""
    return "{" + ", ".join(map(repr, sorted(names))) + "}"
