"""`tf.while_loop`."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

from tensorflow.python.control_flow import leaves
from tensorflow.python.control_flow.conditionals import require_callable
from tensorflow.python.control_flow.looping import LoopVariable, stage_loop
from tensorflow.python.framework import context, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.name_scope import name_scope
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.structure import nest


def while_loop(
    cond: Callable[..., Any],
    body: Callable[..., Any],
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    maximum_iterations: Any = None,
    name: str | None = None,
) -> Any:
    """Repeats `loop_vars = body(*loop_vars)` while `cond(*loop_vars)` holds, and returns them.

    In a graph a variable keeps its dtype, and its shape unless `shape_invariants` gives a looser
    one. Iterations run one after another whatever `parallel_iterations` allows, and `swap_memory`
    has no effect on results. Without `back_prop`, no gradient flows through them.
    """
    require_callable(cond, "cond")
    require_callable(body, "body")
    if not isinstance(loop_vars, list | tuple):
        raise TypeError(f"while_loop: `loop_vars` must be a list or tuple, but is {loop_vars!r}.")
    if not loop_vars:
        raise ValueError("while_loop: `loop_vars` must not be empty.")
    if parallel_iterations < 1:
        raise TypeError("while_loop: `parallel_iterations` must be a positive integer.")
    if maximum_iterations is not None and convert_to_tensor(maximum_iterations).ndim:
        raise ValueError(f"while_loop: maximum_iterations is not a scalar: {maximum_iterations}.")

    def step(values: Any) -> Any:
        result = body(*values)
        # The body of a loop with one variable may return it bare.
        is_bare = len(loop_vars) == 1 and leaves.is_nested_alike(loop_vars[0], result, False)
        return [result] if is_bare else result

    if context.executing_eagerly():
        final = _run(cond, step, loop_vars, maximum_iterations)
    else:
        with name_scope(name or "while"):
            _, (final,) = stage_loop(
                lambda values: cond(*values[0]),
                lambda _, values: [step(values[0])],
                [LoopVariable("loop_vars", loop_vars, shape_invariants)],
                "pass shape_invariants to tf.while_loop",
                maximum_iterations,
                parallel_iterations,
            )
    return final if back_prop else nest.map_structure(_stop_gradient, final, expand_composites=True)


def _run(cond: Any, step: Any, loop_vars: Any, maximum_iterations: Any) -> Any:
    values = loop_vars
    for _ in itertools.count() if maximum_iterations is None else range(int(maximum_iterations)):
        if not cond(*values):
            break
        values = step(values)
        if not leaves.is_nested_alike(loop_vars, values, check_types=False):
            raise leaves.StructureError(
                f"while_loop: `loop_vars` is nested as {leaves.outline(loop_vars)}, but the body "
                f"returned {leaves.outline(values)}."
            )
    return nest.pack_sequence_as(
        loop_vars, [leaves.to_graph_value(v) for v in nest.flatten(values)]
    )


def _stop_gradient(leaf: Any) -> Any:
    return raw.StopGradient(leaf) if isinstance(leaf, Tensor) else leaf
