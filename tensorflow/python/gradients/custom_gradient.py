"""Functions that bring their own gradients."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.framework.introspection import signature_of
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.gradients import composites
from tensorflow.python.gradients.tape import watched_tensor
from tensorflow.python.structure import nest
from tensorflow.python.variables.resource_variable import is_resource_variable, variables_of


@contextlib.contextmanager
def watching_variables() -> Iterator[list[Any]]:
    """Gives a list that, after the block, holds the trainable variables that it used."""
    watcher = _core.new_variable_watcher()
    variables: list[Any] = []
    watcher.start()
    try:
        yield variables
    finally:
        watcher.stop()
    variables += variables_of(_core.watched_handles(watcher))


def _takes_variables(function: Callable[..., Any]) -> bool:
    parameters = signature_of(function).parameters.values()
    return any(p.name == "variables" or p.kind is p.VAR_KEYWORD for p in parameters)


def _call(f: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    with watching_variables() as used:
        result, grad_fn = f(*args, **kwargs)
    flat_args = composites.parts_of(nest.flatten(args))
    passed = {id(x) for x in nest.flatten((args, kwargs))}
    variables = [v for v in used if id(v) not in passed]
    if variables and not _takes_variables(grad_fn):
        raise TypeError(
            "The gradient function of a tf.custom_gradient must take the keyword argument "
            f"`variables`, since the function uses {[v.name for v in variables]}."
        )
    linked = [
        i for i, x in enumerate(flat_args) if isinstance(x, Tensor) or is_resource_variable(x)
    ]
    sources = [watched_tensor(x) for x in [flat_args[i] for i in linked] + variables]
    flat_result = composites.parts_of(nest.flatten(result))
    arguments, results = (composites.outline(nest.flatten(each)) for each in (args, result))
    count, argument_count = len(flat_result), len(arguments)

    def backward(upstream: list[Any], inputs: list[Tensor], outputs: list[Tensor]) -> list[Any]:
        given = [raw.ZerosLike(y) if g is None else g for g, y in zip(upstream, outputs[:count])]
        given = composites.assemble(results, iter(given))
        gradients, of_variables = (
            grad_fn(*given, variables=variables) if variables else (grad_fn(*given), [])
        )
        gradients, of_variables = nest.flatten(gradients), list(of_variables)
        if len(gradients) != argument_count or len(of_variables) != len(variables):
            raise ValueError(
                f"The gradient function of a tf.custom_gradient must return {argument_count} "
                f"gradients for the arguments and {len(variables)} for the variables, but "
                f"returned {len(gradients)} and {len(of_variables)}."
            )
        gradients = composites.parts_of_gradients(arguments, gradients)
        return [None] * count + [gradients[i] for i in linked] + of_variables

    # The one op takes the sources too, so that their gradients bypass the ops inside `f`.
    outputs = raw.IdentityN(flat_result + sources, _gradient=_core.python_gradient(backward))
    return nest.pack_sequence_as(result, composites.assemble(results, iter(outputs)))


class _CustomGradient:
    """As a method, it leaves `self` out of the arguments that get gradients."""

    def __init__(self, f: Callable[..., Any]) -> None:
        functools.update_wrapper(self, f)
        self._function = f

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _call(self._function, args, kwargs)

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        return (
            self if instance is None else _CustomGradient(self._function.__get__(instance, owner))
        )


def custom_gradient(f: Callable[..., Any] | None = None) -> Any:
    """Decorates `f(*x)`, which returns its result and a function for its gradient.

    That function takes the gradients of the result and returns those of `x`. If `f` reads trainable
    variables, it also takes `variables=`, and returns their gradients as a second item.
    """
    return custom_gradient if f is None else _CustomGradient(f)


def grad_pass_through(f: Callable[..., Any]) -> Callable[..., Any]:
    """Returns `f` with the gradient of the identity."""

    def gradient(*upstream: Any, variables: Any = None) -> Any:
        return upstream if variables is None else (upstream, [None] * len(variables))

    @functools.wraps(f)
    def with_gradient(*args: Any, **kwargs: Any) -> Any:
        return f(*args, **kwargs), gradient

    return custom_gradient(with_gradient)
