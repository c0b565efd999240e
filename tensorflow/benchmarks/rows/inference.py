"""Rows for Keras's image classifiers."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..contenders import ONNX_RUNTIME, OPTIMIZED, TORCH, UPSTREAM
from ..row import Mode, Steady, Work
from ..targets import Lead, MemoryUnderPeer
from .arrays import normal
from .vision import peers
from .vision.application import Application, keras_model


def _row(name: str, application: Application, batch: int) -> Steady:
    def tensorflow(tf: Any, mode: Mode, images: Any) -> Work:
        model = keras_model(tf.keras, application)
        return mode.compile(lambda x: model(x, training=False)), tf.constant(images)

    def export(tf: Any) -> dict[str, float]:
        application.export(tf)
        return application.count(batch)

    side = application.side
    return Steady(
        name=name,
        title=f"Keras {application.name}, {side}x{side}, batch {batch}",
        inputs=lambda: normal((batch, side, side, 3)),
        code={
            "tensorflow": tensorflow,
            "torch": partial(peers.pytorch, application),
            "jax": partial(peers.jax, application),
            "onnxruntime": partial(peers.onnx, application),
        },
        peers=[*OPTIMIZED, ONNX_RUNTIME],
        imports={"tensorflow": "keras"},
        exports={UPSTREAM: export, TORCH: partial(peers.export_onnx, application, batch)},
        calls_before_comparing=1,
        targets=[Lead(1.1), MemoryUnderPeer()],
    )


ROWS = tuple(
    _row(f"{prefix}{name}{suffix}", Application(application, side), batch)
    for name, application in (("resnet", "ResNet50"), ("mobilenet", "MobileNetV2"))
    for prefix, side, batches in (("", 224, (1, 32)), ("odd_", 191, (1, 11)))
    for suffix, batch in zip(("", "_batch"), batches)
)
