"""Traces of saving and restoring, for readers that do not have the objects' classes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from tensorflow.python.checkpoint import object_state, saving
from tensorflow.python.checkpoint.object_graph import ObjectGraph
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.function.concrete_function import ConcreteFunction
from tensorflow.python.function.function import Function

_TEXT = TensorSpec([], dtypes.string)


def _trace(function: Callable[..., Any], *specs: Any) -> ConcreteFunction:
    return Function(function, autograph=False).get_concrete_function(*specs)


def _flat_state(obj: Any) -> dict[str, Any]:
    return {
        name + suffix: convert_to_tensor(tensor)
        for name, tensors in object_state.attributes_of(obj).items()
        for suffix, tensor in tensors.items()
    }


def _spec_like(tensor: Any) -> TensorSpec:
    return TensorSpec(None, tensor.dtype)


def of_object(obj: Any) -> tuple[str, ConcreteFunction, ConcreteFunction]:
    """Returns the name and the pair of functions that `restored_objects.add_state` takes."""
    name = object_state.common_name(obj)
    keys: list[str] = []

    def save_fn() -> dict[str, Any]:
        return _flat_state(obj)

    def restore_fn(restored_tensors: dict[str, Any]) -> int:
        object_state.restore_state(obj, restored_tensors)
        return 1

    def save_rows(checkpoint_key: Any) -> list[dict[str, Any]]:
        state = _flat_state(obj)
        keys.extend(state)
        return [
            {"name": checkpoint_key + key.removeprefix(name), "slice_spec": "", "tensor": tensor}
            for key, tensor in state.items()
        ]

    def restore_rows(*restored_tensors: Any) -> int:
        return restore_fn(dict(zip(keys, restored_tensors)))

    if name:
        save = _trace(save_rows, _TEXT)
        specs = [_spec_like(row["tensor"]) for row in save.structured_outputs]
        return name, save, _trace(restore_rows, *specs)
    save = _trace(save_fn)
    by_key = {key: _spec_like(tensor) for key, tensor in save.structured_outputs.items()}
    return name, save, _trace(restore_fn, by_key)


def of_graph(new_graph: Callable[[], ObjectGraph]) -> tuple[ConcreteFunction, ConcreteFunction]:
    """Returns functions that write and read the whole checkpoint at a prefix, and return that."""
    rows: list[tuple[str, Any, str, Any]] = []

    def traced_save(file_prefix: Any) -> Any:
        graph = new_graph()
        saving.write(file_prefix, graph)
        for key, number, name, tensor in graph.entries():
            if not isinstance(obj := graph.nodes[number], object_state.PythonState):
                start = object_state.common_name(obj)
                rows.append((key, obj, name if name == start else start + name, tensor.dtype))
        return file_prefix

    def traced_restore(file_prefix: Any) -> Any:
        if not rows:
            return file_prefix
        keys, owners, names, types = map(list, zip(*rows))
        states: dict[int, dict[str, Any]] = defaultdict(dict)
        tensors = raw.RestoreV2(file_prefix, keys, [""] * len(keys), types)
        for obj, name, tensor in zip(owners, names, tensors):
            states[id(obj)][name] = tensor
        for number, obj in {id(obj): obj for obj in owners}.items():
            object_state.restore_state(obj, states[number])
        return file_prefix

    return _trace(traced_save, _TEXT), _trace(traced_restore, _TEXT)
