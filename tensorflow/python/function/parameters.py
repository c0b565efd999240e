"""The parameters of a `tf.function`, and the input signature that fixes the leading ones."""

from __future__ import annotations

import inspect
import types
from collections.abc import Callable
from typing import Any

from tensorflow.python.framework.introspection import signature_of
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.type_spec import TypeSpec
from tensorflow.python.function.arguments import Arguments, leaves

ANY_ARGUMENTS = inspect.signature(lambda *args, **kwargs: None)


def defaults_of(signature: inspect.Signature) -> dict[str, Any]:
    """Returns the default of each parameter that has one."""
    return {p.name: p.default for p in signature.parameters.values() if p.default is not p.empty}


def check_input_signature(function: Any, specs: Any) -> None:
    """Refuses at once what could never be traced, unless `function` may yet become a method."""
    if not isinstance(specs, (list, tuple)) or not all(
        isinstance(spec, TypeSpec) for spec in leaves(specs)
    ):
        raise TypeError(f"input_signature must be a list of (nested) TensorSpecs, not {specs!r}.")
    if not isinstance(function, types.FunctionType) or vars(function):
        return
    code, owner = function.__code__, function.__qualname__.rpartition(".")[0]
    required = code.co_varnames[: code.co_argcount - len(function.__defaults__ or ())]
    is_method = required[:1] == ("self",) or (owner and not owner.endswith("<locals>"))
    if not is_method and len(specs) < len(required):
        raise _no_spec(function.__name__, required[len(specs)])


def _no_spec(function_name: str, parameter: str) -> TypeError:
    return TypeError(f"The input_signature of `{function_name}` has no spec for `{parameter}`.")


class Parameters:
    """Matches the arguments of calls with the parameters of a function, which it does not keep."""

    def __init__(self, name: str, function: Callable[..., Any], specs: Any) -> None:
        self._name, self._specs = name, specs
        try:
            self.signature = signature_of(function)
        except ValueError:  # A built-in that does not describe itself.
            self.signature = ANY_ARGUMENTS
        self.defaults = defaults_of(self.signature)

    def bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
        """Returns a value for each parameter."""
        try:
            return Arguments.of(self.signature.bind(*args, **kwargs))
        except TypeError as error:
            raise TypeError(
                f"Binding inputs to the tf.function `{self._name}` failed: {error}"
            ) from None

    def with_specs(self, arguments: Arguments, check: bool = False) -> Arguments:
        """Puts the input signature in place of the leading arguments."""
        specs = self._specs
        if specs is None:
            return arguments
        if len(specs) > len(arguments.values):
            raise TypeError(
                f"The input_signature of `{self._name}` has {len(specs)} items, but there are only "
                f"{len(arguments.values)} arguments."
            )
        for name in arguments.names[len(specs) :]:
            if name not in self.defaults:
                raise _no_spec(self._name, name)
        for spec, value in zip(leaves(specs), leaves(arguments.values)) if check else ():
            if isinstance(value, (TypeSpec, Tensor)) and not spec.is_compatible_with(value):
                raise TypeError(f"{value!r} does not fit {spec} in the input_signature.")
        values = [*specs, *arguments.values[len(specs) :]]
        return Arguments(arguments.names, values, arguments.positional)
