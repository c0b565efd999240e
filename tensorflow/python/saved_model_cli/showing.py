"""`saved_model_cli show`. It only parses the model's file, and runs nothing of it."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from typing import Any

from tensorflow.python.saved_model import folder, parameters
from tensorflow.python.saved_model_cli import choices
from tensorflow.python.serialization import structures


def _tensor_lines(info: Any) -> Iterator[str]:
    from tensorflow.core.framework.types_pb2 import DataType

    sizes = ", ".join(str(dim.size) for dim in info.tensor_shape.dim)
    yield f"    dtype: {DataType.Name(info.dtype)}"
    yield f"    shape: {'unknown_rank' if info.tensor_shape.unknown_rank else f'({sizes})'}"
    yield f"    name: {info.name}"


def _describe_signature(signature: Any) -> str:
    lines = []
    for side, infos in (("input", signature.inputs), ("output", signature.outputs)):
        lines.append(f"The given SavedModel SignatureDef contains the following {side}(s):")
        for key in sorted(infos):
            lines.append(f"  {side}s['{key}'] tensor_info:")
            lines += ("  " + line for line in _tensor_lines(infos[key]))
    return "\n".join([*lines, f"Method name is: {signature.method_name}"])


def _show_ops(meta_graph: Any) -> None:
    tags, ops = meta_graph.meta_info_def.tags, choices.as_set(choices.ops_of(meta_graph))
    print(f"The MetaGraph with tag set {list(tags)} contains the following ops: {ops}")


def _show_functions(objects: Any) -> None:
    print("\nConcrete Functions:")
    for child in sorted(objects.nodes[0].children, key=lambda child: child.local_name):
        node = objects.nodes[child.node_id] if 0 <= child.node_id < len(objects.nodes) else None
        if node is None or not node.function.concrete_functions:
            continue
        print(f"  Function Name: '{child.local_name}'")
        names = list(parameters.read(node.function.function_spec).parameters)
        for number, name in enumerate(node.function.concrete_functions, 1):
            print(f"    Option #{number}\n      Callable with:")
            saved = objects.concrete_functions[name].canonicalized_input_signature
            args, kwargs = structures.decode(saved)
            labels = names + [""] * len(args)
            for position, (label, value) in enumerate([*zip(labels, args), *kwargs.items()], 1):
                print(f"        Argument #{position}\n          {label}: {value!r}")


def _show_all(model: Any) -> None:
    for meta_graph in sorted(model.meta_graphs, key=lambda graph: list(graph.meta_info_def.tags)):
        tags = ", ".join(meta_graph.meta_info_def.tags)
        print(f"\nMetaGraphDef with tag-set: '{tags}' contains the following SignatureDefs:")
        for key, signature in sorted(meta_graph.signature_def.items()):
            print(f"\nsignature_def['{key}']:")
            print(textwrap.indent(_describe_signature(signature), "  "))
        _show_ops(meta_graph)
        if meta_graph.object_graph_def.nodes:
            _show_functions(meta_graph.object_graph_def)


def show(arguments: Any) -> None:
    """Prints the tag sets, one graph's signatures or ops, one signature, or all of these."""
    model = folder.read_saved_model(arguments.dir)
    if arguments.all:
        _show_all(model)
    elif arguments.tag_set is None:
        if arguments.list_ops:
            print("--list_ops needs --tag_set or --all.")
        print("The given SavedModel contains the following tag-sets:")
        for tags in sorted(sorted(graph.meta_info_def.tags) for graph in model.meta_graphs):
            print(repr(", ".join(tags)))
    else:
        meta_graph = choices.meta_graph_of(model, arguments.tag_set)
        if arguments.list_ops:
            _show_ops(meta_graph)
        if arguments.signature_def is not None:
            print(_describe_signature(choices.signature_of(meta_graph, arguments.signature_def)))
            return
        print("The given SavedModel MetaGraphDef contains SignatureDefs with the following keys:")
        for key in sorted(meta_graph.signature_def):
            print(f'SignatureDef key: "{key}"')
