"""Runs an exported model in PyTorch, JAX and ONNX Runtime."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ...row import Mode, Work
from ..sessions import session_work
from .application import Application, Layer, run_layers


def _absorb_padding(layers: Iterable[Layer]) -> Iterable[Layer]:
    """Leaves padding that is the same on all sides to the next window, which needs no copy for it.

    Pooling pads with minus infinity, which after a ReLU is as good as zero.
    """
    absorbed: dict[str, Layer] = {}
    for layer in layers:
        if layer["kind"] == "ZeroPadding2D" and np.ptp(layer["padding"]) == 0:
            absorbed[layer["name"]] = {"inputs": layer["inputs"], "padding": layer["padding"][0][0]}
        else:
            yield layer | absorbed.get(layer["inputs"][0], {})


def _torch_module(torch: Any, application: Application) -> Any:
    functional = torch.nn.functional
    layers, weights = [], torch.nn.ParameterDict()
    for layer in _absorb_padding(application.layers()):
        if "kernel" in layer:
            kernel = torch.tensor(layer.pop("kernel"))
            if kernel.ndim == 4:
                kernel = kernel.permute(3, 2, 0, 1).clone(memory_format=torch.channels_last)
            weights[layer["name"]] = kernel
            weights[layer["name"] + "_bias"] = torch.tensor(layer.pop("bias"))
        layers.append(layer)

    def convolve(layer: Layer, x: Any) -> Any:
        kernel, bias = weights[layer["name"]], weights[layer["name"] + "_bias"]
        settings = layer["strides"], layer["padding"], 1, layer["groups"]
        return functional.conv2d(x, kernel, bias, *settings)

    kinds: dict[str, Callable[..., Any]] = {
        "Conv": convolve,
        "Dense": lambda one, x: torch.addmm(
            weights[one["name"] + "_bias"], x, weights[one["name"]]
        ),
        "ReLU": lambda one, x: (
            functional.hardtanh_(x, 0, one["limit"]) if one["limit"] else x.relu_()
        ),
        "Add": lambda one, shortcut, x: x.add_(shortcut),
        "ZeroPadding2D": lambda one, x: functional.pad(x, one["padding"][1] + one["padding"][0]),
        "MaxPooling2D": lambda one, x: functional.max_pool2d(
            x, one["window"], one["strides"], one.get("padding", 0)
        ),
        "GlobalAveragePooling2D": lambda one, x: functional.adaptive_avg_pool2d(x, 1).flatten(1),
    }
    methods = {"forward": lambda self, images: run_layers(layers, kinds, images)}
    module = type(application.name, (torch.nn.Module,), methods)()
    module.weights = weights
    return module.eval().requires_grad_(False)


def pytorch(application: Application, torch: Any, mode: Mode, images: Any) -> Work:
    """With the channels last. The compiler may treat the weights as constants, and pack them."""
    module = _torch_module(torch, application)
    if mode.compiled:
        module = torch.compile(module, dynamic=False, options={"freezing": True})
    return torch.no_grad()(module.__call__), torch.tensor(images).permute(0, 3, 1, 2)


def export_onnx(application: Application, batch: int, torch: Any) -> None:
    """Exports PyTorch's module, whose graph has no transposes for ONNX Runtime to remove."""
    path = application.path(f"-{batch}.onnx")
    if not path.exists():
        images = torch.zeros(batch, 3, application.side, application.side)
        partial = path.with_suffix(".partial")
        torch.onnx.export(_torch_module(torch, application), (images,), partial, dynamo=False)
        partial.replace(path)


def onnx(application: Application, runtime: Any, mode: Mode, images: Any) -> Work:
    """With the channels first, as ONNX has them."""
    path = application.path(f"-{len(images)}.onnx")
    return session_work(runtime, str(path), np.ascontiguousarray(images.transpose(0, 3, 1, 2)))


def jax(application: Application, jax: Any, mode: Mode, images: Any) -> Work:
    """As one compiled function of the weights and the images."""
    jnp, lax = jax.numpy, jax.lax
    layers = list(_absorb_padding(application.layers()))
    weights = [
        {key: jnp.array(layer.pop(key)) for key in ("kernel", "bias") if key in layer}
        for layer in layers
    ]

    def convolve(layer: Layer, x: Any) -> Any:
        return layer["bias"] + lax.conv_general_dilated(
            x,
            layer["kernel"],
            layer["strides"],
            [(layer["padding"],) * 2] * 2,
            dimension_numbers=("NHWC", "HWIO", "NHWC"),
            feature_group_count=layer["groups"],
        )

    def pool(layer: Layer, x: Any) -> Any:
        padding = [(size, size) for size in (0, *[layer.get("padding", 0)] * 2, 0)]
        window, strides = (1, *layer["window"], 1), (1, *layer["strides"], 1)
        return lax.reduce_window(x, -math.inf, lax.max, window, strides, padding)

    kinds: dict[str, Callable[..., Any]] = {
        "Conv": convolve,
        "Dense": lambda one, x: x @ one["kernel"] + one["bias"],
        "ReLU": lambda one, x: jnp.clip(x, 0, one["limit"]),
        "Add": lambda one, shortcut, x: shortcut + x,
        "ZeroPadding2D": lambda one, x: jnp.pad(x, [(0, 0), *one["padding"], (0, 0)]),
        "MaxPooling2D": pool,
        "GlobalAveragePooling2D": lambda one, x: x.mean((1, 2)),
    }

    def classify(weights: list[Layer], images: Any) -> Any:
        return run_layers([one | own for one, own in zip(layers, weights)], kinds, images)

    return mode.compile(classify), weights, jnp.array(images)
