"""Stages of a 3x3 convolution, ReLU and 2x2 max pooling, and then a dense layer."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Callable
from typing import Any

from .network import Network, Shape, dense_shapes, pairs, torch_parameters


@dataclasses.dataclass(frozen=True, kw_only=True)
class Convolutional(Network):
    """`channels` holds the image's and each stage's."""

    side: int
    channels: tuple[int, ...]

    def __str__(self) -> str:
        stages = "-".join(map(str, self.channels[1:]))
        image = "x".join(map(str, self.example_shape))
        return f"3x3 conv + ReLU + pool, {stages} channels, on {image}, batch {self.batch}"

    @property
    def example_shape(self) -> Shape:
        return self.side, self.side, self.channels[0]

    def weight_shapes(self) -> list[Shape]:
        shapes: list[Shape] = []
        for before, after in itertools.pairwise(self.channels):
            shapes += [(3, 3, before, after), (after,)]
        last_side = self.side >> len(self.channels[1:])
        return shapes + dense_shapes(last_side**2 * self.channels[-1], self.classes)

    def multiplications(self) -> tuple[int, int]:
        *filters, dense = map(math.prod, self.weight_shapes()[::2])
        first, *others = (size * (self.side >> stage) ** 2 for stage, size in enumerate(filters))
        return first, sum(others) + dense

    def tensorflow(self, tf: Any, weights: list[Any], x: Any) -> Any:
        for filters, bias in pairs(weights[:-2]):
            x = tf.nn.relu(tf.nn.conv2d(x, filters, strides=1, padding="SAME") + bias)
            x = tf.nn.max_pool2d(x, ksize=2, strides=2, padding="VALID")
        return tf.reshape(x, [self.batch, -1]) @ weights[-2] + weights[-1]

    def layers(self, keras: Any, x: Any) -> Any:
        for channels in self.channels[1:]:
            x = keras.layers.Conv2D(channels, 3, padding="same", activation="relu")(x)
            x = keras.layers.MaxPooling2D()(x)
        return keras.layers.Dense(self.classes)(keras.layers.Flatten()(x))

    def jax(self, jax: Any, weights: list[Any], x: Any) -> Any:
        layout, window = ("NHWC", "HWIO", "NHWC"), (1, 2, 2, 1)
        for filters, bias in pairs(weights[:-2]):
            x = jax.lax.conv_general_dilated(x, filters, (1, 1), "SAME", dimension_numbers=layout)
            x = jax.nn.relu(x + bias)
            x = jax.lax.reduce_window(x, -math.inf, jax.lax.max, window, window, "VALID")
        return x.reshape(self.batch, -1) @ weights[-2] + weights[-1]

    def torch(self, torch: Any, arrays: list[Any]) -> tuple[list[Any], Callable[[Any], Any]]:
        functional = torch.nn.functional
        stages = []
        for filters, bias in pairs(arrays[:-2]):
            filters = torch.tensor(filters).permute(3, 2, 0, 1)
            filters = filters.contiguous(memory_format=torch.channels_last)
            stages.append((torch.nn.Parameter(filters), torch.nn.Parameter(torch.tensor(bias))))
        last = torch_parameters(torch, arrays[-2:])

        def logits(x: Any) -> Any:
            x = x.permute(0, 3, 1, 2)
            for stage in stages:
                x = functional.max_pool2d(functional.conv2d(x, *stage, padding=1).relu_(), 2)
            return functional.linear(x.permute(0, 2, 3, 1).flatten(1), *last)

        return [one for stage in stages for one in stage] + last, logits
