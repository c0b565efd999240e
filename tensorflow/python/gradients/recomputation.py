"""`tf.recompute_grad`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.framework.context import executing_eagerly
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.gradients.custom_gradient import watching_variables
from tensorflow.python.gradients.tape import GradientTape
from tensorflow.python.structure import nest


def _unrelated_copy(x: Tensor) -> Tensor:
    """The compiler cannot see through this op, so it does not merge the two runs of a function."""
    return raw.Identity(x) if executing_eagerly() else raw.PlaceholderWithDefault(x, shape=x.shape)


def _replaced(structure: Any, tensors: list[Tensor]) -> Any:
    """Puts `tensors` in place of those of the structure."""
    supply = iter(tensors)
    flat = nest.flatten(structure, expand_composites=True)
    flat = [next(supply) if isinstance(x, Tensor) else x for x in flat]
    return nest.pack_sequence_as(structure, flat, expand_composites=True)


def _tensors(structure: Any) -> list[Tensor]:
    return [x for x in nest.flatten(structure, expand_composites=True) if isinstance(x, Tensor)]


def recompute_grad(f: Callable[..., Any]) -> Callable[..., Any]:
    """Returns `f` with a gradient that runs it again, so that no tape keeps its intermediates.

    Gradients reach its tensor arguments and the trainable variables that it reads. Its effects
    happen again and its random ops draw anew, so dropout inside it should be stateless.
    """

    @functools.wraps(f)
    def recomputing(*args: Any, **kwargs: Any) -> Any:
        recorders = _core.recorders()
        _core.set_recorders([])
        try:
            with watching_variables() as variables:
                result = f(*args, **kwargs)
        finally:
            _core.set_recorders(recorders)
        arguments, results = _tensors((args, kwargs)), _tensors(result)
        count = len(results)
        if not count:
            return result

        def backward(upstream: list[Any], inputs: list[Tensor], outputs: list[Tensor]) -> list[Any]:
            copies = [_unrelated_copy(x) for x in inputs[count : count + len(arguments)]]
            with GradientTape() as tape:
                tape.watch(copies)
                again_args, again_kwargs = _replaced((args, kwargs), copies)
                again = _tensors(f(*again_args, **again_kwargs))
            reached = [i for i in range(count) if upstream[i] is not None]
            targets, seeds = [again[i] for i in reached], [upstream[i] for i in reached]
            return [None] * count + tape.gradient(targets, copies + variables, seeds)

        linked = results + arguments + [variable.handle for variable in variables]
        outputs = raw.IdentityN(linked, _gradient=_core.python_gradient(backward))
        return _replaced(result, outputs[:count])

    return recomputing
