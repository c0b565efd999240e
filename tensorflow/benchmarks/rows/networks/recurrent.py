"""An LSTM, and a dense layer on its last output."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

from .network import Network, Shape, dense_shapes, torch_parameters


@dataclasses.dataclass(frozen=True, kw_only=True)
class Recurrent(Network):
    """Reads `length` steps of `features` numbers."""

    features: int
    units: int
    length: int

    def __str__(self) -> str:
        sizes = f"{self.features} inputs, {self.units} units, {self.length} steps"
        return f"LSTM, {sizes}, batch {self.batch}"

    @property
    def example_shape(self) -> Shape:
        return self.length, self.features

    def weight_shapes(self) -> list[Shape]:
        gates = 4 * self.units
        cell = [(self.features, gates), *dense_shapes(self.units, gates)]
        return cell + dense_shapes(self.units, self.classes)

    def multiplications(self) -> tuple[int, int]:
        gates = self.length * 4 * self.units
        return gates * self.features, (gates + self.classes) * self.units

    def tensorflow(self, tf: Any, weights: list[Any], x: Any) -> Any:
        kernel, recurrent_kernel, bias, last_kernel, last_bias = weights
        output = tf.zeros([self.batch, self.units])
        cell = tf.zeros([self.batch, self.units])
        for step in tf.range(self.length):
            gates = x[:, step] @ kernel + output @ recurrent_kernel + bias
            admit, keep, candidate, emit = tf.split(gates, 4, axis=1)
            cell = tf.sigmoid(keep) * cell + tf.sigmoid(admit) * tf.tanh(candidate)
            output = tf.sigmoid(emit) * tf.tanh(cell)
        return output @ last_kernel + last_bias

    def layers(self, keras: Any, x: Any) -> Any:
        return keras.layers.Dense(self.classes)(keras.layers.LSTM(self.units)(x))

    def jax(self, jax: Any, weights: list[Any], x: Any) -> Any:
        kernel, recurrent_kernel, bias, last_kernel, last_bias = weights
        jnp, sigmoid = jax.numpy, jax.nn.sigmoid

        def advance(state: Any, projected: Any) -> Any:
            output, cell = state
            admit, keep, candidate, emit = jnp.split(projected + output @ recurrent_kernel, 4, 1)
            cell = sigmoid(keep) * cell + sigmoid(admit) * jnp.tanh(candidate)
            return (sigmoid(emit) * jnp.tanh(cell), cell), None

        zeros = jnp.zeros((self.batch, self.units))
        (output, _), _ = jax.lax.scan(advance, (zeros, zeros), x.swapaxes(0, 1) @ kernel + bias)
        return output @ last_kernel + last_bias

    def torch(self, torch: Any, arrays: list[Any]) -> tuple[list[Any], Callable[[Any], Any]]:
        parameters = torch_parameters(torch, arrays)
        lstm = torch.nn.LSTM(self.features, self.units, batch_first=True)
        lstm.weight_ih_l0, lstm.weight_hh_l0, lstm.bias_ih_l0, *last = parameters
        # The module has a second bias, which the others lack.
        lstm.bias_hh_l0.requires_grad_(False).zero_()

        def logits(x: Any) -> Any:
            _, (output, _) = lstm(x)
            return torch.nn.functional.linear(output[0], *last)

        return parameters, logits
