"""Who takes part: each framework, in each of its modes."""

from __future__ import annotations

import dataclasses


@dataclasses.dataclass(frozen=True)
class Contender:
    """One column of the results.

    Attributes:
      name: Its heading.
      framework: The module to import.
      is_peer: Whether it runs in the peers' environment rather than the wheel's.
      compiled: Whether the framework's optimizing compiler is asked for.
      variant: Names other code than the framework's usual one.
    """

    name: str
    framework: str
    is_peer: bool = True
    compiled: bool = False
    variant: str = ""

    @property
    def implementation(self) -> str:
        """The key of its code in a row."""
        return self.variant or self.framework


RILLFLOW = Contender("Rillflow", "tensorflow", is_peer=False)
BY_HAND = Contender("Rillflow by hand", "tensorflow", is_peer=False, variant="by_hand")
ONE_WORKER = Contender("Rillflow, one worker", "tensorflow", is_peer=False, variant="one_worker")
NUMPY = Contender("NumPy", "numpy", is_peer=False)
UPSTREAM = Contender("TensorFlow", "tensorflow")
UPSTREAM_XLA = Contender("TensorFlow XLA", "tensorflow", compiled=True)
TORCH = Contender("PyTorch", "torch")
TORCH_COMPILED = Contender("PyTorch compiled", "torch", compiled=True)
JAX = Contender("JAX", "jax")
JAX_JIT = Contender("JAX jit", "jax", compiled=True)
ONNX_RUNTIME = Contender("ONNX Runtime", "onnxruntime")

FRAMEWORKS = (UPSTREAM, UPSTREAM_XLA, TORCH, TORCH_COMPILED, JAX, JAX_JIT)
# Nobody runs a whole model in JAX without compiling it.
OPTIMIZED = tuple(who for who in FRAMEWORKS if who != JAX)
PEERS = (*FRAMEWORKS, ONNX_RUNTIME)
EVERYONE = (RILLFLOW, BY_HAND, ONE_WORKER, *PEERS, NUMPY)
