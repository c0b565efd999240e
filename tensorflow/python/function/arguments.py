"""The arguments of a call, taken apart into what selects a trace and what feeds it."""

from __future__ import annotations

import collections
import inspect
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import TypeSpec
from tensorflow.python.function.trace_types import (
    Literal,
    container_class,
    container_kind,
    input_type,
)
from tensorflow.python.variables.resource_variable import ResourceVariable


class Arguments:
    """Named values, of which the first `positional` are passed by position."""

    def __init__(self, names: list[str], values: list[Any], positional: int) -> None:
        self.names, self.values, self.positional = names, values, positional

    @classmethod
    def of(cls, bound: inspect.BoundArguments) -> Arguments:
        """Spells out the defaults, `*args` and `**kwargs` of a call."""
        bound.apply_defaults()
        names = []
        for name, parameter in bound.signature.parameters.items():
            if parameter.kind is parameter.VAR_POSITIONAL:
                names += [f"{name}_{i}" for i in range(len(bound.arguments[name]))]
            elif parameter.kind <= parameter.POSITIONAL_OR_KEYWORD:
                names.append(name)
        keywords = sorted(bound.kwargs.items())
        return cls(
            names + [name for name, _ in keywords],
            [*bound.args, *(value for _, value in keywords)],
            len(names),
        )

    def map_leaves(self, replace: Callable[[str, Any], Any]) -> Arguments:
        """Returns arguments with `replace(name, leaf)` in place of each leaf."""
        values = [_map(value, name, replace) for name, value in zip(self.names, self.values)]
        return Arguments(self.names, values, self.positional)

    def variable_handles(self) -> list[int]:
        """Returns the id of the handle of each variable among the leaves."""
        return [leaf.handle._id for leaf in leaves(self.values) if type(leaf) is ResourceVariable]

    def for_call(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Returns `args` and `kwargs`."""
        count = self.positional
        return tuple(self.values[:count]), dict(zip(self.names[count:], self.values[count:]))


def _map(value: Any, name: str, replace: Callable[[str, Any], Any]) -> Any:
    kind = container_kind(value)
    if kind is None:
        return replace(name, value)
    return kind.rebuild(value, [_map(child, name, replace) for child in kind.children(value)])


def leaves(value: Any) -> Iterator[Any]:
    """Yields the leaves of a structure, as tracing sees them."""
    kind = container_kind(value)
    if kind is None:
        yield value
    else:
        for child in kind.children(value):
            yield from leaves(child)


class CallType:
    """The `outline` of some arguments, literals included, and the `types` of their inputs."""

    def __init__(
        self,
        arguments: Arguments,
        specs_are_inputs: bool,
        variables_are_inputs: bool,
        on_death: Callable[[Any], None] | None = None,
    ) -> None:
        self._variables_are_inputs = variables_are_inputs
        self._specs_are_inputs, self._on_death = specs_are_inputs, on_death
        self.types: list[Any] = []
        # For each leaf in order: its Literal, or None if it is an input.
        self.literals: list[Literal | None] = []
        outlines = map(self._outline, arguments.values)
        self.outline = (_core.call_context(), tuple(arguments.names), *outlines)

    def _outline(self, value: Any) -> Hashable:
        kind = container_kind(value)
        if kind is not None:
            extra = value.__tf_flatten__()[0] if hasattr(value, "__tf_flatten__") else None
            cls = container_class(value)
            if issubclass(cls, collections.OrderedDict):
                extra = tuple(value)
            children = tuple(map(self._outline, kind.children(value)))
            return cls, tuple(kind.keys(value)), Literal(extra), children
        trace_type = input_type(value, self._specs_are_inputs)
        if type(value) is ResourceVariable and not self._variables_are_inputs:
            trace_type = None
        literal = Literal(value, self._on_death) if trace_type is None else None
        self.literals.append(literal)
        if literal is None:
            self.types.append(trace_type)
        return literal

    def pattern(self, arguments: Arguments, types: list[Any]) -> Arguments:
        """Returns the arguments with a `Literal` or one of `types` for each leaf."""
        literals, remaining = iter(self.literals), iter(types)
        return arguments.map_leaves(lambda name, leaf: next(literals) or next(remaining))


class Feed:
    """The tensors for a trace's inputs, and the objects that they came from."""

    def __init__(self, pattern: Arguments, arguments: Arguments) -> None:
        self.tensors: list[Tensor] = []
        self.sources: list[Any] = []
        if pattern.names != arguments.names:
            raise TypeError(f"Expected the arguments {pattern.names}, but got {arguments.names}.")
        for name, expected, value in zip(pattern.names, pattern.values, arguments.values):
            self._add(name, expected, value)

    def _add(self, name: str, expected: Any, value: Any) -> None:
        kind = None if isinstance(expected, Literal) else container_kind(expected)
        if kind is None:
            return self._add_leaf(name, expected, value)
        given = container_kind(value)
        if given is None or list(given.keys(value)) != list(kind.keys(expected)):
            raise TypeError(
                f"The argument `{name}` must be like {expected}, but is {value!r:.200}."
            )
        for key, part, child in zip(
            kind.keys(expected), kind.children(expected), given.children(value)
        ):
            self._add(f"{name}[{key!r}]", part, child)

    def _add_leaf(self, name: str, expected: Any, value: Any) -> None:
        if isinstance(expected, Literal):
            if value is not expected and Literal(value) != expected:
                raise TypeError(
                    f"`{name}` was traced as {expected.value!r}, but is {value!r:.200}."
                )
            return
        is_summed_up = hasattr(type(value), "_call_summary")
        self.sources += value._call_summary[1:] if is_summed_up else [value]
        if isinstance(expected, TensorSpec):
            try:
                value = _core.convert(value, None, expected.dtype, None)
            except ValueError as error:
                raise TypeError(f"The argument `{name}` must fit {expected}: {error}") from None
        if isinstance(expected, TypeSpec):
            actual = input_type(value)
            if actual is None or not expected.is_compatible_with(actual):
                raise TypeError(
                    f"The argument `{name}` must fit {expected}, but is {actual or value!r}."
                )
        else:
            value = expected.cast(value, None)
        self.tensors += expected.to_tensors(value)
