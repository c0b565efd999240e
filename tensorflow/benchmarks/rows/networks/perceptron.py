"""Dense layers with ReLU between them."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable
from typing import Any

from .network import Network, Shape, dense_shapes, pairs, torch_parameters


def _logits(relu: Callable[[Any], Any], weights: list[Any], x: Any) -> Any:
    for kernel, bias in pairs(weights[:-2]):
        x = relu(x @ kernel + bias)
    return x @ weights[-2] + weights[-1]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Perceptron(Network):
    """`widths` holds the input's and the hidden layers'."""

    widths: tuple[int, ...]

    def __str__(self) -> str:
        return f"MLP {'-'.join(map(str, self.widths))}-{self.classes}, batch {self.batch}"

    @property
    def example_shape(self) -> Shape:
        return self.widths[:1]

    def weight_shapes(self) -> list[Shape]:
        return dense_shapes(*self.widths, self.classes)

    def multiplications(self) -> tuple[int, int]:
        first, *others = map(math.prod, self.weight_shapes()[::2])
        return first, sum(others)

    def tensorflow(self, tf: Any, weights: list[Any], x: Any) -> Any:
        return _logits(tf.nn.relu, weights, x)

    def layers(self, keras: Any, x: Any) -> Any:
        for width in self.widths[1:]:
            x = keras.layers.Dense(width, activation="relu")(x)
        return keras.layers.Dense(self.classes)(x)

    def jax(self, jax: Any, weights: list[Any], x: Any) -> Any:
        return _logits(jax.nn.relu, weights, x)

    def torch(self, torch: Any, arrays: list[Any]) -> tuple[list[Any], Callable[[Any], Any]]:
        parameters = torch_parameters(torch, arrays)
        *hidden, last = pairs(parameters)
        linear = torch.nn.functional.linear

        def logits(x: Any) -> Any:
            for layer in hidden:
                x = linear(x, *layer).relu_()
            return linear(x, *last)

        return parameters, logits
