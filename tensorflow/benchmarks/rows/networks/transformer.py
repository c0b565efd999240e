"""Transformer encoder blocks, and a dense layer on the mean over positions."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .network import Network, Shape, dense_shapes, pairs, torch_parameters

_EPSILON = 1e-5
# Query, key, value, output, a normalization, two dense layers, and a normalization.
_LAYERS_IN_A_BLOCK = 8


def _blocks(weights: list[Any], size: int = _LAYERS_IN_A_BLOCK) -> list[list[tuple[Any, Any]]]:
    layers = pairs(weights[:-2])
    return [layers[start : start + size] for start in range(0, len(layers), size)]


def _dense(x: Any, layer: tuple[Any, Any]) -> Any:
    return x @ layer[0] + layer[1]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Transformer(Network):
    """Reads `length` vectors of `width` numbers. Each sum is followed by a normalization."""

    depth: int
    width: int
    heads: int
    hidden: int
    length: int

    def __str__(self) -> str:
        sizes = f"width {self.width}, {self.heads} heads, length {self.length}"
        return f"{self.depth}-layer transformer, {sizes}, batch {self.batch}"

    @property
    def example_shape(self) -> Shape:
        return self.length, self.width

    @property
    def _by_head(self) -> Shape:
        return self.batch, self.length, self.heads, self.width // self.heads

    def weight_shapes(self) -> list[Shape]:
        width = self.width
        normalization: list[Shape] = [(width,), (width,)]
        attention = 4 * dense_shapes(width, width)
        block = attention + normalization + dense_shapes(width, self.hidden, width) + normalization
        return self.depth * block + dense_shapes(width, self.classes)

    def inputs(self, steps: int = 1) -> list[Any]:
        arrays = super().inputs(steps)
        for block in _blocks(arrays[2:]):
            for scale, _ in (block[4], block[7]):
                scale += 1
        return arrays

    def multiplications(self) -> tuple[int, int]:
        block = self.length * self.width * (4 * self.width + 2 * self.length + 2 * self.hidden)
        first = 3 * self.length * self.width**2
        return first, self.depth * block - first + self.width * self.classes

    def tensorflow(self, tf: Any, weights: list[Any], x: Any) -> Any:
        def split_heads(x: Any) -> Any:
            return tf.transpose(tf.reshape(x, self._by_head), [0, 2, 1, 3])

        def normalize(x: Any, scale: Any, shift: Any) -> Any:
            mean, variance = tf.nn.moments(x, axes=[-1], keepdims=True)
            return (x - mean) * tf.math.rsqrt(variance + _EPSILON) * scale + shift

        for *projections, output, first_norm, expand, contract, second_norm in _blocks(weights):
            query, key, value = [split_heads(_dense(x, layer)) for layer in projections]
            scores = tf.matmul(query, key, transpose_b=True) / math.sqrt(self._by_head[-1])
            attended = tf.transpose(tf.nn.softmax(scores) @ value, [0, 2, 1, 3])
            x = normalize(x + _dense(tf.reshape(attended, x.shape), output), *first_norm)
            x = normalize(x + _dense(tf.nn.relu(_dense(x, expand)), contract), *second_norm)
        return tf.reduce_mean(x, axis=1) @ weights[-2] + weights[-1]

    def layers(self, keras: Any, x: Any) -> Any:
        layers = keras.layers
        for _ in range(self.depth):
            attended = layers.MultiHeadAttention(self.heads, self._by_head[-1])(x, x)
            x = layers.LayerNormalization(epsilon=_EPSILON)(x + attended)
            expanded = layers.Dense(self.hidden, activation="relu")(x)
            x = layers.LayerNormalization(epsilon=_EPSILON)(x + layers.Dense(self.width)(expanded))
        return layers.Dense(self.classes)(layers.GlobalAveragePooling1D()(x))

    def jax(self, jax: Any, weights: list[Any], x: Any) -> Any:
        def normalize(x: Any, scale: Any, shift: Any) -> Any:
            return jax.nn.standardize(x, epsilon=_EPSILON) * scale + shift

        # XLA's products are faster on matrices than on batches of them.
        x = x.reshape(-1, self.width)
        for *projections, output, first_norm, expand, contract, second_norm in _blocks(weights):
            heads = [_dense(x, layer).reshape(self._by_head) for layer in projections]
            attended = jax.nn.dot_product_attention(*heads).reshape(x.shape)
            x = normalize(x + _dense(attended, output), *first_norm)
            x = normalize(x + _dense(jax.nn.relu(_dense(x, expand)), contract), *second_norm)
        return x.reshape(self.batch, self.length, -1).mean(1) @ weights[-2] + weights[-1]

    def torch(self, torch: Any, arrays: list[Any]) -> tuple[list[Any], Callable[[Any], Any]]:
        functional = torch.nn.functional
        linear = functional.linear
        # One projection for the query, key and value, as `torch.nn.MultiheadAttention` has.
        merged = []
        for block in _blocks(arrays):
            merged += [np.concatenate(parts, axis=-1) for parts in zip(*block[:3])]
            merged += [array for layer in block[3:] for array in layer]
        parameters = torch_parameters(torch, merged + arrays[-2:])
        blocks = _blocks(parameters, _LAYERS_IN_A_BLOCK - 2)
        by_head = (self.batch, self.length, 3, *self._by_head[2:])

        def logits(x: Any) -> Any:
            for projection, output, first_norm, expand, contract, second_norm in blocks:
                query, key, value = linear(x, *projection).view(by_head).permute(2, 0, 3, 1, 4)
                attended = functional.scaled_dot_product_attention(query, key, value)
                x = x + linear(attended.transpose(1, 2).flatten(2), *output)
                x = functional.layer_norm(x, x.shape[-1:], *first_norm, _EPSILON)
                x = x + linear(linear(x, *expand).relu(), *contract)
                x = functional.layer_norm(x, x.shape[-1:], *second_norm, _EPSILON)
            return linear(x.mean(1), *parameters[-2:])

        return parameters, logits
