"""The global seed, and how it and an op's own seed choose the op's stream."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework.tracers import enclosing_tracers

if TYPE_CHECKING:
    import random

_LARGEST_SEED = 2**31 - 1
# Stands in for the global seed where only the op has one.
_DEFAULT_GLOBAL_SEED = 87654321

_global_seed: int | None = None
# Makes up the seeds of eager ops that have none. It exists while there is a global seed.
_op_seeds: random.Random
_demands_seeds = False


def set_seed(seed: int | None) -> None:
    """Sets the global seed, or with None removes it, and restarts the streams of eager ops.

    A random op gives the same numbers on every run if there is a global seed, a seed of its own, or
    both. Calls with the same pair go on along one stream: in eager mode each pair has one, and in a
    traced function each op does. Inside such a function, this seeds only the rest of the function.
    """
    global _global_seed, _op_seeds
    seed = None if seed is None else int(seed)
    tracer = _core.current_tracer()
    if tracer is not None:
        tracer.seed = seed
        return
    if seed is not None:
        import random

        _op_seeds = random.Random(seed)
    _global_seed = seed
    _core.clear_kernel_states()


def enable_op_determinism() -> None:
    """Makes unseeded random numbers an error, and has GPUs, like CPUs, repeat their bits."""
    global _demands_seeds
    _demands_seeds = True
    _core.set_deterministic(True)


def disable_op_determinism() -> None:
    """Allows unseeded random numbers again."""
    global _demands_seeds
    _demands_seeds = False
    _core.set_deterministic(False)


def is_op_determinism_enabled() -> bool:
    """Whether unseeded random numbers are an error."""
    return _demands_seeds


def check_unseeded(what: str) -> None:
    """Raises unless `what` may take its seed from the operating system."""
    if _demands_seeds:
        raise RuntimeError(f"{what} needs a seed, since op determinism is enabled.")


def _seed_in_force() -> int | None:
    return next((t.seed for t in enclosing_tracers() if hasattr(t, "seed")), _global_seed)


def seed_attributes(op_seed: int | None) -> dict[str, Any]:
    """The attributes of a random op whose own seed is `op_seed`."""
    tracer = _core.current_tracer()
    global_seed = _global_seed if tracer is None else _seed_in_force()
    attributes: dict[str, Any] = {}
    if op_seed is None:
        if global_seed is None:
            check_unseeded("A random op")
            return attributes
        if tracer is None:
            op_seed = _op_seeds.randint(0, _LARGEST_SEED)
            attributes["_single_use"] = True
        else:
            # The ops of a graph are numbered from 0, as its repeated names are.
            op_seed = int(tracer.graph.unique_name("OpSeed").partition("_")[2] or 0)
    first = _DEFAULT_GLOBAL_SEED if global_seed is None else global_seed % _LARGEST_SEED
    second = int(op_seed) % _LARGEST_SEED
    # Two zeros would ask for an unseeded stream.
    attributes.update(seed=first, seed2=second if first or second else _LARGEST_SEED)
    return attributes
