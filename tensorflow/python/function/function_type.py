"""The signatures of traced functions, and the class of all that have one."""

from __future__ import annotations

import abc
import inspect
import keyword
import re
from typing import Any

from tensorflow.python.framework.trace_type import TraceType
from tensorflow.python.function.arguments import leaves


def _flat_specs(types: Any) -> list[Any]:
    return [
        spec for leaf in leaves(types) if isinstance(leaf, TraceType) for spec in leaf.flatten()
    ]


def parameter_names(names: list[str]) -> list[str]:
    """Makes distinct identifiers of the names of arguments, which may be any keys of `**kwargs`."""
    found: dict[str, None] = {}
    for name in names:
        if not name.isidentifier():
            name = re.sub(r"\W", "_", name, flags=re.ASCII)
            name = name if name.isidentifier() else f"arg_{name}"
        while name in found or keyword.iskeyword(name):
            name += "_"
        found[name] = None
    return list(found)


class FunctionType(inspect.Signature):
    """A signature whose annotations are the types that a function is traced for."""

    @property
    def output(self) -> Any:
        """The specs of the results, or None if they are not known."""
        return None if self.return_annotation is self.empty else self.return_annotation

    @property
    def flat_inputs(self) -> list[Any]:
        """The spec of each tensor in the arguments."""
        return _flat_specs([parameter.annotation for parameter in self.parameters.values()])

    @property
    def flat_outputs(self) -> list[Any]:
        """The spec of each tensor in the results."""
        return _flat_specs(self.output)


class Callable(abc.ABC):
    """Anything that runs a graph when it is called."""

    @property
    @abc.abstractmethod
    def function_type(self) -> FunctionType:
        """The parameters, annotated with the types that they must have."""

    @abc.abstractmethod
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Runs the graph, or adds a call of it to the one that is being traced."""
