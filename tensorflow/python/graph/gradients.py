"""Differentiating what a graph already holds."""

from __future__ import annotations

from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.name_scope import name_scope
from tensorflow.python.framework.symbolic_tensor import SymbolicTensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tracers import enclosing_tracer_of
from tensorflow.python.gradients.tape import UnconnectedGradients, seeds_for, watched_tensor
from tensorflow.python.graph.operation import graph_views


class AggregationMethod:
    """Ways to sum a tensor's gradients. All mean the same here: a few at a time, as they come."""

    ADD_N = 0
    DEFAULT = ADD_N
    EXPERIMENTAL_TREE = 1
    EXPERIMENTAL_ACCUMULATE_N = 2


def _as_list(items: Any) -> list[Any]:
    return list(items) if isinstance(items, (list, tuple)) else [items]


def _tracer_of(targets: list[Tensor]) -> Any:
    """The targets may lie in a graph around the current one, which then captures what it needs."""
    graphs = {_core.locate(y)[0] for y in targets if isinstance(y, SymbolicTensor)}
    tracer = enclosing_tracer_of(graphs.pop()) if graphs else _core.current_tracer()
    if graphs or tracer is None:
        raise ValueError("The tensors to differentiate must all belong to the current graph.")
    return tracer


def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str | None = "gradients",
    gate_gradients: bool = False,
    aggregation_method: int | None = None,
    stop_gradients: Any = None,
    unconnected_gradients: Any = UnconnectedGradients.NONE,
) -> list[Any]:
    """Adds the gradient of the sum of `ys` with respect to each of `xs` to the current graph.

    `grad_ys` weighs the elements of `ys`, and the tensors in `stop_gradients` count as constants.
    Ops run in program order, so what `gate_gradients` asks for always holds.
    """
    if _core.executing_eagerly():
        raise RuntimeError(
            "tf.gradients is not supported when eager execution is enabled. "
            "Use tf.GradientTape instead."
        )
    if aggregation_method not in (None, 0, 1, 2):
        raise ValueError(f"{aggregation_method!r} is not a tf.AggregationMethod.")
    wants_zeros = UnconnectedGradients(unconnected_gradients) is UnconnectedGradients.ZERO
    xs = _as_list(xs)
    with name_scope(name or "gradients"):
        targets = [convert_to_tensor(y) for y in _as_list(ys)]
        seeds = seeds_for([None] * len(targets) if grad_ys is None else grad_ys, targets)
        if any(seed is None and y.dtype.is_complex for seed, y in zip(seeds, targets)):
            raise TypeError("The gradients of complex tensors need `grad_ys`.")
        tracer = _tracer_of(targets)
        if (view := graph_views.get(tracer.graph)) is not None:
            view._apply_gradient_overrides()
        captured = {outer._id: inner for outer, inner in tracer.captures}

        def inside(items: list[Any]) -> list[Tensor]:
            return [captured.get(x._id, x) for x in map(watched_tensor, items)]

        sources = inside(xs)
        stops = [] if stop_gradients is None else inside(_as_list(stop_gradients))
        tape = _core.tape_of_graph(tracer.graph, sources, stops)
        found = tape.differentiate(inside(targets), seeds, sources)
        return [raw.ZerosLike(x) if g is None and wants_zeros else g for g, x in zip(found, xs)]


def hessians(
    ys: Any,
    xs: Any,
    gate_gradients: bool = False,
    aggregation_method: int | None = None,
    name: str | None = "hessians",
) -> list[Tensor]:
    """Adds the second derivatives of the sum of `ys`, of shape `x.shape + x.shape` for each x."""
    from tensorflow.python.control_flow.sequences import map_fn

    def dense_gradient(y: Any, x: Any, weights: Any = None) -> Tensor:
        (found,) = gradients(y, x, weights, name, gate_gradients, aggregation_method, None, "zero")
        return convert_to_tensor(found)

    def hessian(x: Any) -> Tensor:
        slope = raw.Reshape(dense_gradient(ys, x), [-1])
        size, shape = raw.Size(slope), raw.Shape(x)
        positions = raw.Range(0, size, 1)

        def row(position: Tensor) -> Tensor:
            weights = raw.Cast(raw.Equal(positions, position), DstT=slope.dtype)
            return dense_gradient(slope, x, weights)

        rows = map_fn(row, positions, fn_output_signature=slope.dtype)
        return raw.Reshape(rows, raw.ConcatV2([shape, shape], 0))

    return [hessian(x) for x in _as_list(xs)]
