"""Rows for Keras's image classifiers."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..contenders import UPSTREAM, UPSTREAM_XLA
from ..row import Mode, Steady, Work
from ..targets import Lead
from .arrays import normal


def _model(keras: Any, application: str, side: int) -> Any:
    build = getattr(keras.applications, application)
    model = build(weights=None, input_shape=(side, side, 3), classifier_activation=None)
    generator = np.random.default_rng(0)
    for weight in model.weights:
        shape = tuple(weight.shape)
        if weight.name in ("gamma", "moving_variance"):
            weight.assign(generator.uniform(0.5, 1, shape))
        else:
            inputs = math.prod(shape[:2] if shape[-1] == 1 else shape[:-1])
            scale = (1.5 / inputs) ** 0.5 if len(shape) > 1 else 0.1
            weight.assign(generator.standard_normal(shape, np.float32) * scale)
    return model


def _row(name: str, application: str, side: int, batch: int) -> Steady:
    def tensorflow(tf: Any, mode: Mode, images: Any) -> Work:
        model = _model(tf.keras, application, side)
        return mode.compile(lambda x: model(x, training=False)), tf.constant(images)

    return Steady(
        name=name,
        title=f"Keras {application}, {side}x{side}, batch {batch}",
        inputs=lambda: normal((batch, side, side, 3)),
        code={"tensorflow": tensorflow},
        peers=[UPSTREAM, UPSTREAM_XLA],
        targets=[Lead(1.1)],
    )


ROWS = tuple(
    _row(f"{prefix}{name}{suffix}", application, side, batch)
    for name, application in (("resnet", "ResNet50"), ("mobilenet", "MobileNetV2"))
    for prefix, side, batches in (("", 224, (1, 32)), ("odd_", 191, (1, 11)))
    for suffix, batch in zip(("", "_batch"), batches)
)
