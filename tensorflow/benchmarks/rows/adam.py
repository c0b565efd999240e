"""A step of Adam on a classifier's cross-entropy, in each framework."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..row import Mode, Work
from .networks.network import Network

_RATE, _BETA_1, _BETA_2, _EPSILON = 1e-3, 0.9, 0.999, 1e-7


def tensorflow(
    network: Network,
    tf: Any,
    mode: Mode,
    batch: Any,
    labels: Any,
    *arrays: Any,
    combine: Any = list,
) -> Work:
    """The step, with the optimizer written by hand. `combine` gets the list of gradients."""
    weights = [tf.Variable(array) for array in arrays]
    means = [tf.Variable(tf.zeros_like(weight)) for weight in weights]
    squares = [tf.Variable(tf.zeros_like(weight)) for weight in weights]
    count = tf.Variable(0.0)

    def step(x: Any, y: Any) -> Any:
        with tf.GradientTape() as tape:
            logits = network.tensorflow(tf, weights, x)
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y, logits))
        gradients = combine(tape.gradient(loss, weights))
        count.assign_add(1.0)
        rate = _RATE * tf.sqrt(1 - _BETA_2**count) / (1 - _BETA_1**count)
        for weight, gradient, mean, square in zip(weights, gradients, means, squares):
            mean.assign(_BETA_1 * mean + (1 - _BETA_1) * gradient)
            square.assign(_BETA_2 * square + (1 - _BETA_2) * tf.square(gradient))
            weight.assign_sub(rate * mean / (tf.sqrt(square) + _EPSILON))
        return loss

    return mode.compile(step), tf.constant(batch), tf.constant(labels)


def epoch_by_hand(network: Network, tf: Any, mode: Mode, x: Any, y: Any, *arrays: Any) -> Work:
    """That step on each batch in turn. The batches are tensors already."""
    steps = len(x) // network.batch
    step, *_ = tensorflow(network, tf, mode, x[:0], y[:0], *arrays)
    batches = list(zip(*(map(tf.constant, np.split(array, steps)) for array in (x, y))))
    return (lambda: np.mean([step(*batch) for batch in batches]),)


def epoch_of_fit(network: Network, tf: Any, mode: Mode, x: Any, y: Any, *arrays: Any) -> Work:
    """The same epoch through Keras, from NumPy arrays and with a metric."""
    keras = tf.keras
    example = keras.Input(network.example_shape)
    model = keras.Model(example, network.layers(keras, example))
    model.set_weights([one.reshape(old.shape) for one, old in zip(arrays, model.weights)])
    model.compile(
        keras.optimizers.Adam(_RATE, _BETA_1, _BETA_2, _EPSILON),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True),
        metrics=["accuracy"],
        jit_compile=mode.compiled,
    )
    return (lambda: model.fit(x, y, network.batch, shuffle=False, verbose=0).history["loss"][0],)


def pytorch(
    network: Network, torch: Any, mode: Mode, batch: Any, labels: Any, *arrays: Any
) -> Work:
    """The step, with the fused optimizer, which is faster than a compiled one."""
    parameters, logits = network.torch(torch, list(arrays))
    optimizer = torch.optim.Adam(parameters, _RATE, (_BETA_1, _BETA_2), _EPSILON, fused=True)
    loss_of = mode.compile(lambda x, y: torch.nn.functional.cross_entropy(logits(x), y))

    def step(x: Any, y: Any) -> Any:
        optimizer.zero_grad()
        loss = loss_of(x, y)
        loss.backward()
        optimizer.step()
        return loss

    return step, torch.tensor(batch), torch.tensor(labels).long()


def jax(network: Network, jax: Any, mode: Mode, batch: Any, labels: Any, *arrays: Any) -> Work:
    """The step as one compiled function, which reuses its state's buffers."""
    jnp, each = jax.numpy, jax.tree.map
    state = [[make(one) for one in arrays] for make in (jnp.array, jnp.zeros_like, jnp.zeros_like)]
    state.append(jnp.zeros(()))

    def loss_of(weights: Any, x: Any, y: Any) -> Any:
        scores = jax.nn.log_softmax(network.jax(jax, weights, x))
        return -jnp.take_along_axis(scores, y[:, None], axis=1).mean()

    def update(state: Any, x: Any, y: Any) -> Any:
        weights, means, squares, count = state
        loss, gradients = jax.value_and_grad(loss_of)(weights, x, y)
        count += 1
        rate = _RATE * jnp.sqrt(1 - _BETA_2**count) / (1 - _BETA_1**count)
        means = each(lambda old, new: _BETA_1 * old + (1 - _BETA_1) * new, means, gradients)
        squares = each(lambda old, new: _BETA_2 * old + (1 - _BETA_2) * new**2, squares, gradients)
        changes = each(lambda m, v: rate * m / (jnp.sqrt(v) + _EPSILON), means, squares)
        return loss, [each(jnp.subtract, weights, changes), means, squares, count]

    run = jax.jit(update, donate_argnums=0)

    def step(x: Any, y: Any) -> Any:
        loss, state[:] = run(state, x, y)
        return loss

    return step, jnp.array(batch), jnp.array(labels)
