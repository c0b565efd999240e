"""Rows that Rillflow runs in a `tf.function`."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from ..contenders import JAX_JIT, TORCH_COMPILED, UPSTREAM, UPSTREAM_XLA
from ..row import FirstCall, Mode, Steady, Work
from ..targets import Lead, Target, TimeAtMost
from . import mlp
from .arrays import doubling, expression, normal


def _gelu(namespace: Any) -> Callable[..., Any]:
    scale = math.sqrt(2 / math.pi)

    def gelu(x: Any) -> Any:
        return 0.5 * x * (1.0 + namespace.tanh(scale * (x + 0.044715 * x * x * x)))

    return gelu


def _jacobian_inputs() -> list[Any]:
    x, first, second = normal((256,), (256, 256), (256, 256))
    return [x, first / 16, second / 16]


def _jacobian_tensorflow(tf: Any, mode: Mode, *arrays: Any) -> Work:
    def jacobian(x: Any, first: Any, second: Any) -> Any:
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.reshape(tf.tanh(tf.reshape(x, [1, -1]) @ first) @ second, [-1])
        return tape.jacobian(y, x)

    return mode.compile(jacobian), *map(tf.constant, arrays)


def _jacobian_torch(torch: Any, mode: Mode, *arrays: Any) -> Work:
    jacobian = torch.func.jacrev(lambda x, first, second: torch.tanh(x @ first) @ second)
    return mode.compile(jacobian), *map(torch.tensor, arrays)


def _jacobian_jax(jax: Any, mode: Mode, *arrays: Any) -> Work:
    jacobian = jax.jacrev(lambda x, first, second: jax.numpy.tanh(x @ first) @ second)
    return mode.compile(jacobian), *map(jax.numpy.array, arrays)


def _tracing(nodes: int, *targets: Target) -> FirstCall:
    """A chain in which each op needs the one before, so that no node can be folded away."""

    def build(namespace: Any) -> Callable[..., Any]:
        def chain(x: Any) -> Any:
            y = x
            for _ in range(nodes // 2):
                y = namespace.tanh(y) + x
            return y

        return chain

    return FirstCall(
        name=f"trace_{nodes}",
        title=f"tracing and compiling {nodes:,} nodes",
        inputs=lambda: normal((4,)),
        code=expression(build),
        peers=[UPSTREAM],
        # What a process pays only once would hide how the time grows.
        fresh_process=False,
        targets=targets,
    )


ROWS = (
    Steady(
        name="function_call",
        title="calling a one-op function",
        inputs=lambda: normal((4,)),
        code=expression(doubling),
        # Without their compilers PyTorch and JAX have no function to call: that is the row `add`.
        peers=[UPSTREAM, UPSTREAM_XLA, TORCH_COMPILED, JAX_JIT],
        targets=[Lead(3)],
    ),
    Steady(
        name="gelu",
        title="tanh-GELU written out in elementwise ops, 4096x768",
        inputs=lambda: normal((4096, 768)),
        code=expression(_gelu),
        targets=[Lead(1, over=(UPSTREAM_XLA, JAX_JIT), label="XLA")],
    ),
    Steady(
        name="jacobian",
        title="the 256x256 Jacobian of a two-layer MLP",
        inputs=_jacobian_inputs,
        code={"tensorflow": _jacobian_tensorflow, "torch": _jacobian_torch, "jax": _jacobian_jax},
        targets=[Lead(2, over=(UPSTREAM, UPSTREAM_XLA), label="TensorFlow")],
    ),
    FirstCall(
        name="first_step",
        title="first call of an MLP training step, tracing included",
        inputs=lambda: mlp.inputs((64, 64, 64, 10), batch=32),
        code=mlp.SGD_STEP,
        peers=[UPSTREAM, JAX_JIT],
        targets=[Lead(5, over=(UPSTREAM,), label="TensorFlow")],
    ),
    _tracing(1000),
    # Linear growth gives 10 and quadratic 100. The margin is for caches and for noise.
    _tracing(10000, TimeAtMost(15, row="trace_1000")),
)
