"""`tf.py_function` and `tf.numpy_function`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tensorflow.python.bindings import _core
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import TypeSpec
from tensorflow.python.gradients.tape import GradientTape
from tensorflow.python.graph.operation import last_operation

FlatFunction = Callable[[list[Tensor]], list[Tensor]]


def _is_list(value: Any) -> bool:
    return isinstance(value, (list, tuple))


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if _is_list(value) else [value]


def _like(Tout: Any, results: list[Any]) -> Any:
    """One result for one type, and in a graph the operation where there is none."""
    if not results and not _core.executing_eagerly():
        return last_operation()
    return results if _is_list(Tout) else results[0]


def _decorated(wrap: Callable[..., Any], func: Any, inp: Any, Tout: Any) -> Any:
    """Serves the calls that lack `inp`, where `wrap(function, inputs)` makes the op."""
    if Tout is None:
        raise TypeError("Missing required argument: 'Tout'.")
    if func is None:
        if inp is not None:
            raise TypeError(
                "A decorator takes no `inp`: pass the inputs to the decorated function."
            )
        return lambda function: _decorated(wrap, function, None, Tout)
    if not callable(func):
        raise ValueError(f"`func` must be callable, but is {func!r}.")
    if inp is not None:
        return wrap(func, list(inp))

    def call(*args: Any) -> Any:
        return wrap(func, list(args))

    functools.update_wrapper(call, func)
    return call


def _apply(
    op: Any, function: FlatFunction, token: str, inputs: list[Any], types: list[Any], **kwargs: Any
) -> list[Tensor]:
    return op(inputs, token, types, _callback=_core.callback(function), **kwargs)


def _token(func: Any) -> str:
    return getattr(func, "__name__", type(func).__name__)


def _inexact_places(items: Sequence[dtypes.DType]) -> list[int]:
    return [i for i, dtype in enumerate(items) if dtype.is_floating or dtype.is_complex]


def _apply_differentiably(
    function: FlatFunction, token: str, inputs: list[Tensor], types: list[Any], name: str | None
) -> list[Tensor]:
    """An extra output carries each run's own tape to its gradient, so the function runs once."""
    sources, targets = _inexact_places([x.dtype for x in inputs]), _inexact_places(types)
    if not sources or not targets:
        nothing = _core.python_gradient(lambda upstream, inputs, outputs: [None] * len(inputs))
        return _apply(raw.EagerPyFunc, function, token, inputs, types, name=name, _gradient=nothing)

    def forward(values: list[Tensor]) -> list[Tensor]:
        watched = [values[i] for i in sources]
        with GradientTape(persistent=True, watch_accessed_variables=False) as tape:
            tape.watch(watched)
            results = function(values)

        def pull_back(seeds: list[Tensor]) -> list[Tensor]:
            return tape.gradient([results[i] for i in targets], watched, seeds, "zero")

        return [*results, _core.callback_to_variant(pull_back)]

    def run_pull_back(values: list[Tensor]) -> list[Tensor]:
        return _core.callback_from_variant(values[0])(values[1:])

    def backward(upstream: list[Any], values: list[Tensor], outputs: list[Tensor]) -> list[Any]:
        seeds = [raw.ZerosLike(outputs[i]) if upstream[i] is None else upstream[i] for i in targets]
        wanted = [values[i].dtype for i in sources]
        found = _apply(raw.EagerPyFunc, run_pull_back, token, [outputs[-1], *seeds], wanted)
        gradients: list[Any] = [None] * len(values)
        for i, gradient in zip(sources, found):
            gradient.set_shape(values[i].shape)
            gradients[i] = gradient
        return gradients

    options = {"name": name, "_gradient": _core.python_gradient(backward)}
    return _apply(raw.EagerPyFunc, forward, token, inputs, [*types, dtypes.variant], **options)[:-1]


def _eager_function_op(func: Callable[..., Any], inp: list[Any], Tout: Any, name: Any) -> Any:
    values = [x if isinstance(x, CompositeTensor) else convert_to_tensor(x) for x in inp]
    input_specs = [
        x._type_spec if isinstance(x, CompositeTensor) else TensorSpec(None, x.dtype)
        for x in values
    ]
    specs = [t if isinstance(t, TypeSpec) else TensorSpec(None, t) for t in _listed(Tout)]

    def flat(specs: list[TypeSpec], values: list[Any]) -> list[Tensor]:
        return [tensor for spec, x in zip(specs, values) for tensor in spec.to_tensors(x)]

    def packed(specs: list[TypeSpec], tensors: list[Tensor]) -> list[Any]:
        remaining = iter(tensors)
        return [spec.from_tensors(remaining) for spec in specs]

    def function(tensors: list[Tensor]) -> list[Tensor]:
        returned = _listed(func(*packed(input_specs, tensors)))
        if len(returned) != len(specs):
            raise ValueError(f"It returned {len(returned)} values, but Tout has {len(specs)}.")
        for i, spec in enumerate(specs):
            if isinstance(spec, TensorSpec):
                returned[i] = convert_to_tensor(returned[i], spec.dtype)
            if not spec.is_compatible_with(returned[i]):
                raise ValueError(f"It returned {returned[i]!r}, which does not fit {spec}.")
        return flat(specs, returned)

    parts = [part for spec in specs for part in spec.flatten()]
    types = [part.dtype for part in parts]
    outputs = _apply_differentiably(function, _token(func), flat(input_specs, values), types, name)
    for output, part in zip(outputs, parts):
        output.set_shape(part.shape)
    return _like(Tout, packed(specs, outputs))


def py_function(func: Any = None, inp: Any = None, Tout: Any = None, name: Any = None) -> Any:
    """Makes an op that runs `func` eagerly on the tensors `inp`, even inside a graph.

    `Tout` is a dtype or a spec, or a list of them. Gradients flow to `inp`. Without `inp`, this is
    a decorator. An exception becomes the `tf.errors` class that suits it.
    """
    return _decorated(functools.partial(_eager_function_op, Tout=Tout, name=name), func, inp, Tout)


def _from_numpy(value: Any) -> Tensor:
    """Python numbers get NumPy's dtypes, and strings keep their trailing zero bytes."""
    return convert_to_tensor(value if isinstance(value, (str, bytes)) else np.asarray(value))


def _numpy_function_op(
    func: Callable[..., Any], inp: list[Any], Tout: Any, stateful: bool, name: Any
) -> Any:
    if _core.executing_eagerly():
        arrays = [np.array(x) for x in inp]
        results = [None if x is None else _from_numpy(x) for x in _listed(func(*arrays))]
        return results[0] if len(results) == 1 else results

    types = [dtypes.as_dtype(dtype) for dtype in _listed(Tout)]

    def function(tensors: list[Tensor]) -> list[Tensor]:
        return [_from_numpy(x) for x in _listed(func(*(tensor.numpy() for tensor in tensors)))]

    op = raw.PyFunc if stateful else raw.PyFuncStateless
    return _like(Tout, _apply(op, function, _token(func), inp, types, name=name))


def numpy_function(
    func: Any = None, inp: Any = None, Tout: Any = None, stateful: bool = True, name: Any = None
) -> Any:
    """Makes an op that runs `func` on `inp` as NumPy arrays. It has no gradient.

    In a graph the results must have the dtypes `Tout`, and unless the op is `stateful` it is
    dropped if they are not used. Without `inp`, this is a decorator.
    """
    wrap = functools.partial(_numpy_function_op, Tout=Tout, stateful=stateful, name=name)
    return _decorated(wrap, func, inp, Tout)
