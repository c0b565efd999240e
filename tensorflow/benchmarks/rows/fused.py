"""Rows that only a compiler makes fast: a chain of row reductions, and a long loop of tiny ops."""

from __future__ import annotations

import importlib
from functools import partial
from typing import Any

from ..contenders import JAX_JIT, ONNX_RUNTIME, OPTIMIZED, TORCH, UPSTREAM, UPSTREAM_XLA
from ..row import Mode, Steady, Work
from ..targets import Lead, MemoryUnderPeer
from .arrays import normal
from .sessions import session_work

_EPSILON = 1e-5


def _normalize_tensorflow(tf: Any, mode: Mode, *arrays: Any) -> Work:
    def normalize(x: Any, scale: Any, shift: Any) -> Any:
        mean = tf.reduce_mean(x, axis=-1, keepdims=True)
        variance = tf.reduce_mean(tf.square(x - mean), axis=-1, keepdims=True)
        return tf.nn.softmax((x - mean) / tf.sqrt(variance + _EPSILON) * scale + shift)

    return mode.compile(normalize), *map(tf.constant, arrays)


def _normalize_torch(torch: Any, mode: Mode, *arrays: Any) -> Work:
    def normalize(x: Any, scale: Any, shift: Any) -> Any:
        return torch.nn.functional.layer_norm(x, scale.shape, scale, shift, _EPSILON).softmax(-1)

    return mode.compile(normalize), *map(torch.tensor, arrays)


def _normalize_jax(jax: Any, mode: Mode, *arrays: Any) -> Work:
    def normalize(x: Any, scale: Any, shift: Any) -> Any:
        return jax.nn.softmax(jax.nn.standardize(x, epsilon=_EPSILON) * scale + shift)

    return mode.compile(normalize), *map(jax.numpy.array, arrays)


def _normalize_onnx(runtime: Any, mode: Mode, *arrays: Any) -> Work:
    rows, width = arrays[0].shape
    model = importlib.import_module("onnx.parser").parse_model(f"""
        <ir_version: 10, opset_import: ["": 20]>
        normalize (float[{rows}, {width}] x, float[{width}] scale, float[{width}] shift)
            => (float[{rows}, {width}] y) {{
          normalized = LayerNormalization<epsilon = {_EPSILON:f}>(x, scale, shift)
          y = Softmax(normalized)
        }}""")
    return session_work(runtime, model.SerializeToString(), *arrays)


def _normalization(name: str, rows: int, width: int) -> Steady:
    return Steady(
        name=name,
        title=f"layer normalization written out, then softmax, {rows}x{width}",
        inputs=lambda: normal((rows, width), (width,), (width,)),
        code={
            "tensorflow": _normalize_tensorflow,
            "torch": _normalize_torch,
            "jax": _normalize_jax,
            "onnxruntime": _normalize_onnx,
        },
        peers=[*OPTIMIZED, ONNX_RUNTIME],
        # For each element: 7 to normalize, and 4 for the softmax besides 14 for its exponential.
        flops=25 * rows * width,
        bytes=2 * 4 * rows * width,
        targets=[Lead(1.3), MemoryUnderPeer()],
    )


def _advance(namespace: Any, x: Any) -> Any:
    return namespace.tanh(x * 0.99 + 0.01)


def _loop_tensorflow(steps: int, tf: Any, mode: Mode, start: Any) -> Work:
    def loop(x: Any) -> Any:
        for _ in tf.range(steps):
            x = _advance(tf, x)
        return x

    return mode.compile(loop), tf.constant(start)


def _loop_torch(steps: int, torch: Any, mode: Mode, start: Any) -> Work:
    def loop(x: Any) -> Any:
        for _ in range(steps):
            x = _advance(torch, x)
        return x

    return loop, torch.tensor(start)


def _loop_jax(steps: int, jax: Any, mode: Mode, start: Any) -> Work:
    def loop(x: Any) -> Any:
        return jax.lax.fori_loop(0, steps, lambda _, x: _advance(jax.numpy, x), x)

    return mode.compile(loop), jax.numpy.array(start)


def _loop(name: str, steps: int, size: int) -> Steady:
    loops = {"tensorflow": _loop_tensorflow, "torch": _loop_torch, "jax": _loop_jax}
    return Steady(
        name=name,
        title=f"a step of a {steps:,}-step loop over a {size}-element tensor",
        inputs=lambda: normal((size,)),
        code={framework: partial(loop, steps) for framework, loop in loops.items()},
        # torch.compile would unroll the loop.
        peers=[UPSTREAM, UPSTREAM_XLA, TORCH, JAX_JIT],
        steps=steps,
        targets=[Lead(1)],
    )


ROWS = (
    _normalization("layer_norm", 4096, 768),
    _normalization("odd_layer_norm", 3001, 1003),
    _loop("tiny_loop", 10_000, 4),
    _loop("odd_tiny_loop", 7001, 7),
)
