"""`saved_model_cli scan`. It only parses the model's file, and runs nothing of it."""

from __future__ import annotations

from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.older_models.pruning import missing_ops
from tensorflow.python.saved_model import folder
from tensorflow.python.saved_model_cli import choices

_USUAL_DENYLIST = "PrintV2,ReadFile,WriteFile"


def _does_io(op: str) -> bool:
    # An op's first version, which is rewritten as the graph is read, does what the second does.
    return any(
        _core.find_op(name) and _core.describe_op(name)["does_io"] for name in (op, f"{op}V2")
    )


def scan(arguments: Any) -> None:
    """Prints each graph's ops that are on the deny list, that are missing, and that do I/O."""
    model = folder.read_saved_model(arguments.dir)
    tag_set = arguments.tag_set
    denylist = set((arguments.op_denylist or _USUAL_DENYLIST).split(","))
    for graph in model.meta_graphs if tag_set is None else [choices.meta_graph_of(model, tag_set)]:
        ops, subject = (
            choices.ops_of(graph),
            f"MetaGraph with tag set {list(graph.meta_info_def.tags)}",
        )
        if denied := ops & denylist:
            print(f"{subject} contains the following denylisted ops: {choices.as_set(denied)}")
        else:
            kind = "denylisted" if arguments.op_denylist else "default denylisted"
            print(f"{subject} does not contain the {kind} ops: {choices.as_set(denylist)}")
        missing = ", ".join(sorted(missing_ops(graph.graph_def)))
        print(f"  Ops that Rillflow does not implement: {missing or 'none'}")
        with_io = ", ".join(sorted(filter(_does_io, ops)))
        print(f"  Ops that do I/O or call Python: {with_io or 'none'}")
