"""Rows for a training step: written by hand, and through Keras's `fit`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ..contenders import BY_HAND, OPTIMIZED, UPSTREAM
from ..row import Steady
from ..targets import Lead, MemoryUnderPeer, TimeAtMost
from . import adam
from .networks.convolutional import Convolutional
from .networks.network import Network
from .networks.perceptron import Perceptron
from .networks.recurrent import Recurrent
from .networks.transformer import Transformer

CNN = Convolutional(side=32, channels=(3, 32, 64, 128), batch=64)

# The lead to reach, the steps in an epoch, the network, and the network at odd sizes.
_TRAININGS: dict[str, tuple[float, int, Network, Network]] = {
    "mlp": (
        1.25,
        200,
        Perceptron(widths=(784, 512, 512), batch=128),
        Perceptron(widths=(613, 437, 301, 259), classes=13, batch=101),
    ),
    "cnn": (
        1.5,
        25,
        CNN,
        Convolutional(side=37, channels=(3, 27, 53, 91), classes=13, batch=45),
    ),
    "transformer": (
        1.25,
        8,
        Transformer(depth=2, width=256, heads=4, hidden=1024, length=128, batch=8),
        Transformer(depth=3, width=185, heads=5, hidden=601, length=99, classes=13, batch=7),
    ),
    "lstm": (
        1.5,
        80,
        Recurrent(features=64, units=128, length=50, batch=32),
        Recurrent(features=45, units=151, length=37, classes=13, batch=27),
    ),
}


def _rows(prefix: str, name: str, lead: float, steps: int, network: Network) -> Iterator[Steady]:
    yield Steady(
        name=f"{prefix}adam_{name}",
        title=f"Adam step, {network}",
        inputs=network.inputs,
        code={
            "tensorflow": partial(adam.tensorflow, network),
            "torch": partial(adam.pytorch, network),
            "jax": partial(adam.jax, network),
        },
        peers=OPTIMIZED,
        # Its optimizers load this on first use.
        imports={"torch": "torch._dynamo"},
        flops=network.flops,
        bytes=network.bytes,
        targets=[Lead(lead), MemoryUnderPeer()],
        tolerance=2e-3,
    )
    yield Steady(
        name=f"{prefix}fit_{name}",
        title=f"a step of Keras's `fit`, {network}",
        inputs=partial(network.inputs, steps),
        code={
            "tensorflow": partial(adam.epoch_of_fit, network),
            BY_HAND.implementation: partial(adam.epoch_by_hand, network),
        },
        peers=[UPSTREAM, BY_HAND],
        steps=steps,
        calls_before_comparing=1,
        flops=network.flops,
        bytes=network.bytes,
        targets=[TimeAtMost(1.15, of=BY_HAND)],
        tolerance=2e-2,
    )


ROWS = tuple(
    row
    for name, (lead, steps, *networks) in _TRAININGS.items()
    for prefix, network in zip(("", "odd_"), networks)
    for row in _rows(prefix, name, lead, steps, network)
)
