"""A model of `keras.applications`, and its export as a list of plain layers."""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import math
import os
import pickle
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

# Its "kind", its "name", the names of its "inputs", and the settings of that kind.
Layer = dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Application:
    """One architecture, for square images."""

    name: str
    side: int

    def path(self, suffix: str) -> Path:
        """Where an export is kept between runs. The name changes with this folder's code."""
        sources = b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))
        version = hashlib.sha256(sources).hexdigest()[:8]
        return Path(os.environ["BENCHMARK_FOLDER"], f"{self.name}-{self.side}-{version}{suffix}")

    def export(self, tf: Any) -> None:
        """Writes the layers, one after another so that a reader need not hold them all."""
        path = self.path(".layers")
        if not path.exists():
            with open(path.with_suffix(".partial"), "wb") as file:
                for layer in _layers(keras_model(tf.keras, self)):
                    pickle.dump(layer, file)
            path.with_suffix(".partial").replace(path)

    def layers(self) -> Iterator[Layer]:
        """Reads what `export` wrote."""
        with open(self.path(".layers"), "rb") as file:
            while file.peek(1):
                yield pickle.load(file)

    def count(self, batch: int) -> dict[str, float]:
        """The arithmetic of the products, and the bytes of their weights and of the images."""
        sizes = [(one["kernel"].size, one["positions"]) for one in self.layers() if "kernel" in one]
        return {
            "flops": 2 * batch * sum(size * positions for size, positions in sizes),
            "bytes": 4 * (sum(size for size, _ in sizes) + batch * 3 * self.side**2),
        }


@functools.lru_cache(maxsize=1)
def keras_model(keras: Any, application: Application) -> Any:
    """Builds the model, with seeded weights under which the activations keep their scale."""
    build = getattr(keras.applications, application.name)
    shape = (application.side, application.side, 3)
    model = build(weights=None, input_shape=shape, classifier_activation=None)
    generator = np.random.default_rng(0)
    for weight in model.weights:
        size = tuple(weight.shape)
        if weight.name in ("gamma", "moving_variance"):
            weight.assign(generator.uniform(0.5, 1, size))
        else:
            inputs = math.prod(size[:2] if size[-1] == 1 else size[:-1])
            scale = (1.5 / inputs) ** 0.5 if len(size) > 1 else 0.1
            weight.assign(generator.standard_normal(size, np.float32) * scale)
    return model


def _product(layer: Any, normalization: Any) -> Layer:
    """A dense layer or a convolution, with the normalization that follows it folded in."""
    kernel, *rest = layer.get_weights()
    settings: Layer = {"kind": "Dense", "positions": math.prod(layer.output.shape[1:-1])}
    if kernel.ndim == 4:
        kernel = kernel.reshape(*kernel.shape[:2], -1, layer.output.shape[-1])
        groups = layer.input.shape[-1] // kernel.shape[2]
        settings |= {"kind": "Conv", "strides": layer.strides, "padding": 0, "groups": groups}
    bias = rest[0] if rest else np.zeros(kernel.shape[-1], np.float32)
    if normalization is not None:
        gamma, beta, mean, variance = normalization.get_weights()
        scale = gamma / np.sqrt(variance + normalization.epsilon)
        kernel, bias = kernel * scale, (bias - mean) * scale + beta
    return settings | {"kernel": kernel, "bias": bias}


def _same_padding(layer: Any) -> tuple[tuple[int, int], ...]:
    reach = (layer.output.shape[1] - 1) * layer.strides[0] + layer.kernel_size[0]
    total = max(reach - layer.input.shape[1], 0)
    return ((total // 2, total - total // 2),) * 2


def _layers(model: Any) -> Iterator[Layer]:
    names = {model.input.name: "images"}
    kinds = {layer.name: type(layer).__name__ for layer in model.layers}
    normalizations = {
        layer.input.name: layer
        for layer in model.layers
        if kinds[layer.name] == "BatchNormalization"
    }
    for layer in model.layers[1:]:
        kind = kinds[layer.name]
        inputs = [names[one.name] for one in (layer.input if kind == "Add" else [layer.input])]
        names[layer.output.name] = inputs[0] if kind == "BatchNormalization" else layer.name
        settings: Layer = {"kind": kind, "name": layer.name, "inputs": inputs}
        if getattr(layer, "padding", None) == "same":
            padding = {"kind": "ZeroPadding2D", "name": f"{layer.name}_same", "inputs": inputs}
            yield padding | {"padding": _same_padding(layer)}
            settings["inputs"] = [padding["name"]]
        if kind in ("Conv2D", "DepthwiseConv2D", "Dense"):
            settings |= _product(layer, normalizations.get(layer.output.name))
        elif kind in ("Activation", "ReLU"):
            settings |= {"kind": "ReLU", "limit": getattr(layer, "max_value", None)}
        elif kind == "ZeroPadding2D":
            settings["padding"] = layer.padding
        elif kind == "MaxPooling2D":
            settings |= {"window": layer.pool_size, "strides": layer.strides}
        if kind != "BatchNormalization":
            yield settings


def run_layers(layers: list[Layer], kinds: Mapping[str, Callable[..., Any]], images: Any) -> Any:
    """Applies each layer as `kinds[kind](layer, *inputs)`, and drops each value after its use."""
    last_user = {name: layer["name"] for layer in layers for name in layer["inputs"]}
    values = {"images": images}
    for layer in layers:
        inputs = [
            values.pop(name) if last_user[name] == layer["name"] else values[name]
            for name in layer["inputs"]
        ]
        values[layer["name"]] = kinds[layer["kind"]](layer, *inputs)
    return values[layers[-1]["name"]]
