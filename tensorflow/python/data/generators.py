"""`Dataset.from_generator`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from tensorflow.python.bindings import _core
from tensorflow.python.data import elements
from tensorflow.python.data.base import build
from tensorflow.python.data.tracing import Traced
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec

if TYPE_CHECKING:
    from tensorflow.python.data.dataset import Dataset

_STATE = TensorSpec([], dtypes.variant)


def _signature(types: Any, shapes: Any, signature: Any) -> Any:
    if signature is not None:
        if types is not None or shapes is not None:
            raise TypeError("`output_signature` replaces `output_types` and `output_shapes`.")
        elements.flat_specs(signature)
        return signature
    if types is None:
        raise TypeError("`from_generator` needs `output_signature`.")
    flat = elements.leaves(types)
    sizes = [None] * len(flat) if shapes is None else elements.leaves_up_to(types, shapes)
    return elements.with_leaves(types, list(map(TensorSpec, sizes, flat)))


def _coerced(value: Any, dtype: dtypes.DType) -> Tensor:
    """Numbers of another dtype are cast, as NumPy would."""
    if isinstance(value, Tensor) and value.dtype == dtype:
        return value
    if dtype == dtypes.string or not dtype.is_numpy_compatible:
        return convert_to_tensor(value, dtype)
    if value is None:
        raise TypeError("None is no tensor.")
    return convert_to_tensor(np.asarray(value, dtype.as_numpy_dtype))


def _encode_leaf(spec: Any, value: Any) -> list[Tensor]:
    if isinstance(spec, TensorSpec):
        value = _coerced(value, spec.dtype)
        if not spec.shape.is_compatible_with(value.shape):
            raise TypeError(
                f"A component has shape {value.shape}, where {spec.shape} was expected."
            )
        return [value]
    if not spec.is_compatible_with(value):
        raise TypeError(f"A component does not fit {spec}.")
    return spec._to_tensor_list(value)


def _python_op(function: Any, inputs: Any, types: Any) -> Any:
    return raw.EagerPyFunc(inputs, "generator", types, _callback=_core.callback(function))


def generated(
    generator: Any, types: Any, shapes: Any, args: Any, signature: Any, name: str | None
) -> Dataset:
    """A pass keeps its Python iterator in a variant, so dropping the pass closes the generator."""
    if not callable(generator):
        raise TypeError(f"`generator` must be callable, but is {generator!r:.200}.")
    spec = _signature(types, shapes, signature)
    specs = elements.leaves(spec)
    arguments = [convert_to_tensor(argument) for argument in (() if args is None else args)]

    def begin(tensors: list[Tensor]) -> list[Tensor]:
        return [_core.callback_to_variant([tensor.numpy() for tensor in tensors])]

    def advance(tensors: list[Tensor]) -> list[Tensor]:
        state = _core.callback_from_variant(tensors[0])
        if len(state) == len(arguments):
            # If the call fails, the pass ends after its error.
            state.append(iter(()))
            state[-1] = iter(generator(*state[:-1]))
        value = next(state[-1])
        try:
            pairs = zip(specs, elements.leaves_up_to(spec, value))
            return [tensor for pair in pairs for tensor in _encode_leaf(*pair)]
        except (TypeError, ValueError) as error:
            raise TypeError(
                f"`generator` yielded {value!r:.300}, which does not fit {spec}: {error}"
            ) from None

    def start() -> Tensor:
        return _python_op(begin, arguments, [dtypes.variant])[0]

    def step(state: Tensor) -> tuple[Tensor, ...]:
        return tuple(_python_op(advance, [state], [s.dtype for s in elements.flat_specs(spec)]))

    functions = {
        "init_func": Traced(start, (), is_users=False),
        "next_func": Traced(step, _STATE, is_users=False),
        "finalize_func": Traced(lambda state: state, _STATE, is_users=False),
    }
    captures = [traced.captures for traced in functions.values()]
    attributes = {key: traced.function for key, traced in functions.items()}
    return build("GeneratorDataset", spec, *captures, name=name, **attributes)
