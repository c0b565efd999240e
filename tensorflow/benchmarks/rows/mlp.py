"""A step of plain gradient descent on a ReLU network with a cross-entropy loss."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..row import Implementation, Mode, Work

_RATE = 0.05


def inputs(widths: Sequence[int], batch: int) -> list[Any]:
    """Returns a batch, its labels, and then each layer's weights and bias."""
    generator = np.random.default_rng(0)
    arrays = [
        generator.standard_normal((batch, widths[0]), np.float32),
        generator.integers(widths[-1], size=batch, dtype=np.int32),
    ]
    for before, after in itertools.pairwise(widths):
        weights = generator.standard_normal((before, after), np.float32) * (2 / before) ** 0.5
        arrays += [weights, np.zeros(after, np.float32)]
    return arrays


def _tensorflow(tf: Any, mode: Mode, batch: Any, labels: Any, *arrays: Any) -> Work:
    variables = [tf.Variable(array) for array in arrays]
    *hidden, last = zip(variables[::2], variables[1::2])

    def step(x: Any, y: Any) -> Any:
        with tf.GradientTape() as tape:
            for weights, bias in hidden:
                x = tf.nn.relu(x @ weights + bias)
            logits = x @ last[0] + last[1]
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y, logits))
        for variable, gradient in zip(variables, tape.gradient(loss, variables)):
            variable.assign_sub(_RATE * gradient)
        return loss

    return mode.compile(step), tf.constant(batch), tf.constant(labels)


def _torch(torch: Any, mode: Mode, batch: Any, labels: Any, *arrays: Any) -> Work:
    parameters = [torch.tensor(array, requires_grad=not mode.compiled) for array in arrays]

    def loss_of(parameters: list[Any], x: Any, y: Any) -> Any:
        for index in range(0, len(parameters) - 2, 2):
            x = torch.addmm(parameters[index + 1], x, parameters[index]).relu_()
        return torch.nn.functional.cross_entropy(torch.addmm(parameters[-1], x, parameters[-2]), y)

    def step(x: Any, y: Any) -> Any:
        # torch.func lets the compiler take the whole step as one graph, but is slow without it.
        if mode.compiled:
            gradients, loss = torch.func.grad_and_value(loss_of)(parameters, x, y)
        else:
            loss = loss_of(parameters, x, y)
            gradients = torch.autograd.grad(loss, parameters)
        with torch.no_grad():
            torch._foreach_add_(parameters, gradients, alpha=-_RATE)
        return loss

    return mode.compile(step), torch.tensor(batch), torch.tensor(labels).long()


def _jax(jax: Any, mode: Mode, batch: Any, labels: Any, *arrays: Any) -> Work:
    jnp = jax.numpy
    state = [jnp.array(array) for array in arrays]

    def loss_of(parameters: list[Any], x: Any, y: Any) -> Any:
        for weights, bias in zip(parameters[:-2:2], parameters[1::2]):
            x = jax.nn.relu(x @ weights + bias)
        scores = jax.nn.log_softmax(x @ parameters[-2] + parameters[-1])
        return -jnp.take_along_axis(scores, y[:, None], axis=1).mean()

    def update(parameters: list[Any], x: Any, y: Any) -> Any:
        loss, gradients = jax.value_and_grad(loss_of)(parameters, x, y)
        return loss, [value - _RATE * gradient for value, gradient in zip(parameters, gradients)]

    run = jax.jit(update, donate_argnums=0) if mode.compiled else update

    def step(x: Any, y: Any) -> Any:
        loss, state[:] = run(state, x, y)
        return loss

    return step, jnp.array(batch), jnp.array(labels)


SGD_STEP: dict[str, Implementation] = {"tensorflow": _tensorflow, "torch": _torch, "jax": _jax}
