"""Who takes part: each framework, in each of its modes."""

from __future__ import annotations

import dataclasses


@dataclasses.dataclass(frozen=True)
class Contender:
    """One column of the results.

    Attributes:
      name: Its heading.
      framework: The module to import, and the key of its implementation in a row.
      is_peer: Whether it runs in the peers' environment rather than the wheel's.
      compiled: Whether the framework's optimizing compiler is asked for.
    """

    name: str
    framework: str
    is_peer: bool = True
    compiled: bool = False


RILLFLOW = Contender("Rillflow", "tensorflow", is_peer=False)
NUMPY = Contender("NumPy", "numpy", is_peer=False)
UPSTREAM = Contender("TensorFlow", "tensorflow")
UPSTREAM_XLA = Contender("TensorFlow XLA", "tensorflow", compiled=True)
TORCH = Contender("PyTorch", "torch")
TORCH_COMPILED = Contender("PyTorch compiled", "torch", compiled=True)
JAX = Contender("JAX", "jax")
JAX_JIT = Contender("JAX jit", "jax", compiled=True)

PEERS = (UPSTREAM, UPSTREAM_XLA, TORCH, TORCH_COMPILED, JAX, JAX_JIT)
EVERYONE = (RILLFLOW, *PEERS, NUMPY)
