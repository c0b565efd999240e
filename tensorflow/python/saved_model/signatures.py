"""Signatures: functions from named tensors to named tensors, which any server can call."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import TypeSpec
from tensorflow.python.function.arguments import Arguments, leaves
from tensorflow.python.function.concrete_function import ConcreteFunction
from tensorflow.python.function.function import Function
from tensorflow.python.function.results import Results
from tensorflow.python.saved_model import constants
from tensorflow.python.trackable.base import SaveType, Trackable
from tensorflow.python.variables.variable_spec import VariableSpec


class SignatureMap(Trackable, Mapping[str, Any]):
    """The signatures of a model by name, which cannot be changed."""

    _object_identifier = "signature_map"

    def __init__(self, signatures: Mapping[str, Any] | None = None) -> None:
        self._signatures = dict(signatures or {})

    def __getitem__(self, key: str) -> Any:
        return self._signatures[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._signatures)

    def __len__(self) -> int:
        return len(self._signatures)

    def __repr__(self) -> str:
        return f"_SignatureMap({self._signatures})"

    def _add_trackable_child(self, name: str, value: Any) -> None:
        self._signatures[name] = value

    def _trackable_children(
        self, save_type: str = SaveType.CHECKPOINT, cache: Any = None, **kwargs: Any
    ) -> dict[str, Any]:
        return dict(self._signatures) if save_type == SaveType.SAVEDMODEL else {}


def _only_trace(function: Any) -> ConcreteFunction | None:
    if isinstance(function, Function) and function.input_signature is not None:
        return function.get_concrete_function()
    return function if isinstance(function, ConcreteFunction) else None


def _named_outputs(outputs: Any, key: str) -> dict[str, Any]:
    if hasattr(outputs, "_asdict"):
        outputs = outputs._asdict()
    elif not isinstance(outputs, Mapping):
        items = outputs if isinstance(outputs, (list, tuple)) else [outputs]
        outputs = {f"output_{i}": item for i, item in enumerate(items)}
    for name, value in outputs.items():
        if not isinstance(name, str) or not isinstance(value, (Tensor, CompositeTensor, TypeSpec)):
            raise ValueError(
                f"The signature {key!r} must return a tensor, a sequence of tensors or a "
                f"dictionary from strings to tensors, but has {value!r:.200} under {name!r}."
            )
    return dict(outputs)


def _can_serve(trace: ConcreteFunction) -> bool:
    try:
        return bool(_named_outputs(trace.structured_outputs, ""))
    except ValueError:
        return False


def _default(root: Any, children: Mapping[str, Any]) -> Any:
    """Keras has a function for this. Otherwise it is the only one that could serve."""
    with contextlib.suppress(TypeError):  # Keras cannot make it for a model that takes `*inputs`.
        if (own := getattr(root, "_default_save_signature", None)) is not None:
            return own
    traces = [_only_trace(child) for child in children.values()]
    candidates = [trace for trace in traces if trace is not None and _can_serve(trace)]
    return candidates[0] if len(candidates) == 1 else children.get("signatures", {})


def _is_signature(trace: ConcreteFunction) -> bool:
    pattern = trace._pattern
    return (
        pattern.positional == 0
        and pattern.names == trace._arg_keywords
        and isinstance(trace.structured_outputs, dict)
        and all(isinstance(value, TensorSpec) for value in pattern.values)
    )


def _defaults(trace: ConcreteFunction) -> dict[str, Tensor]:
    """Returns the defaults of the parameters that are one tensor, by that tensor's keyword."""
    defaults, keywords = {}, iter(trace._arg_keywords)
    for name, value in zip(trace._pattern.names, trace._pattern.values):
        specs = [s for leaf in leaves(value) if isinstance(leaf, TypeSpec) for s in leaf.flatten()]
        own = [next(keywords) for _ in specs]
        if isinstance(value, TensorSpec) and trace._defaults.get(name) is not None:
            defaults[own[0]] = _core.convert(trace._defaults[name], None, value.dtype, None)
    return defaults


def _as_signature(key: str, function: Any) -> ConcreteFunction:
    trace = _only_trace(function)
    if trace is None:
        raise ValueError(
            f"The signature {key!r} must be a concrete function, or a tf.function with an "
            f"input_signature, but is {function!r}."
        )
    if any(isinstance(leaf, VariableSpec) for leaf in leaves(trace._pattern.values)):
        raise ValueError(f"The signature {key!r} takes a tf.Variable, which no server can pass.")
    _named_outputs(trace.structured_outputs, key)
    if _is_signature(trace):
        return trace
    keywords = trace._arg_keywords
    specs = {k: TensorSpec(x.shape, x.dtype, k) for k, x in zip(keywords, trace.inputs)}
    names = sorted(specs)
    tracer = _core.Tracer(f"signature_wrapper_{key}")
    with _core.TraceScope(tracer):
        inputs = {
            name: tracer.add_input(specs[name].dtype, specs[name].shape, name) for name in names
        }
        results = Results(_named_outputs(trace._call_flat([inputs[k] for k in keywords]), key))
    pattern = Arguments(names, [specs[name] for name in names], 0)
    return ConcreteFunction(tracer, pattern, results, _defaults(trace))


def canonical(signatures: Any, root: Any, children: Mapping[str, Any]) -> SignatureMap:
    """Returns the signatures to save, given those that the user chose or else the root's own."""
    if not isinstance(children.get("signatures", SignatureMap()), SignatureMap):
        raise ValueError(
            f"Exporting the object {root} which has an attribute named 'signatures'. A loaded "
            "model has its signatures under that name, so please rename it."
        )
    if signatures is None:
        signatures = _default(root, children)
    if not isinstance(signatures, Mapping):
        signatures = {constants.DEFAULT_SERVING_SIGNATURE_DEF_KEY: signatures}
    return SignatureMap({key: _as_signature(key, value) for key, value in signatures.items()})
