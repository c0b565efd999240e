"""Compares gradients and forward-mode products with finite differences along random directions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import tensorflow as tf
from tensorflow.python.testing.batching_check import check_batching
from tensorflow.python.testing.tracing import trace

_STEP = 1e-6

Function = Callable[..., list[Any]]


def _is_smooth(value: Any) -> bool:
    return tf.as_dtype(value.dtype) in (tf.float64, tf.complex128)


def _random_like(value: Any, generator: np.random.Generator) -> Any:
    real, imaginary = generator.uniform(-1, 1, (2, *value.shape))
    return np.asarray(real + 1j * imaginary if tf.as_dtype(value.dtype).is_complex else real)


def _inner(left: Sequence[Any], right: Sequence[Any]) -> float:
    return sum(np.vdot(np.asarray(a), np.asarray(b)).real for a, b in zip(left, right, strict=True))


def _compare(results: list[Any], expected: list[Any], how: str) -> None:
    for got, want in zip(results, expected, strict=True):
        assert got.shape == want.shape, how
        np.testing.assert_allclose(got, want, rtol=1e-9, atol=1e-9, err_msg=how)


def _gradient_function(function: Function, count: int) -> Function:
    """Takes the `count` inputs and then a weight per smooth output, so that both are varied."""

    def gradient(*tensors: Any) -> list[Any]:
        sources = [x for x in tensors[:count] if _is_smooth(x)]
        with tf.GradientTape() as tape:
            tape.watch(sources)
            targets = [y for y in function(*tensors[:count]) if _is_smooth(y)]
        gradients = tape.gradient(targets, sources, list(tensors[count:]), "zero")
        return [tf.convert_to_tensor(g) for g in gradients]

    return gradient


def check_gradients(
    function: Function, arrays: Sequence[Any], order: int, knowledge: Sequence[str] = ()
) -> None:
    """Checks the gradients of `function`, a list of tensors from tensors, up to `order`.

    Only float64 and complex128 values count. The first gradient is also traced with each of the
    levels of `knowledge`, and then vectorized.
    """

    def evaluate(inputs: Sequence[Any]) -> list[Any]:
        return [y for y in function(*map(tf.constant, inputs)) if _is_smooth(y)]

    generator = np.random.default_rng(order)
    sources = [x for x in arrays if _is_smooth(x)]
    weights = [_random_like(y, generator) for y in evaluate(arrays)] if sources else []
    if not weights:
        return
    gradient = _gradient_function(function, len(arrays))
    tensors = [tf.constant(x) for x in (*arrays, *weights)]
    gradients = gradient(*tensors)
    assert [(g.dtype, g.shape) for g in gradients] == [(x.dtype, x.shape) for x in sources]

    for varied, analytic in zip([i for i, x in enumerate(arrays) if _is_smooth(x)], gradients):
        direction = _random_like(arrays[varied], generator)
        ends = [
            evaluate([x + step * direction if i == varied else x for i, x in enumerate(arrays)])
            for step in (_STEP, -_STEP)
        ]
        slopes = [(np.asarray(a) - np.asarray(b)) / (2 * _STEP) for a, b in zip(*ends)]
        with tf.autodiff.ForwardAccumulator(tensors[varied], direction) as accumulator:
            outputs = [y for y in function(*tensors[: len(arrays)]) if _is_smooth(y)]
        tangents = accumulator.jvp(outputs, "zero")
        assert [t.shape for t in tangents] == [y.shape for y in outputs]
        np.testing.assert_allclose(
            [_inner([analytic], [direction]), _inner(weights, tangents)],
            _inner(weights, slopes),
            rtol=1e-5,
            atol=1e-6 * max(1.0, np.sqrt(direction.size)),
            equal_nan=False,
            err_msg=f"reverse and forward for input {varied}, with {order} order(s) left to check",
        )
    for level in knowledge:
        results = trace(gradient, tensors, level).run(tensors)
        _compare(results, gradients, f"the traced gradient, knowing {level}")
    if knowledge:
        # A Jacobian batches the weights alone.
        of_weights = tuple(range(len(arrays), len(tensors)))
        check_batching(gradient, [*arrays, *weights], _compare, "rank" in knowledge, [of_weights])
    if order > 1:
        check_gradients(gradient, [*arrays, *weights], order - 1)
