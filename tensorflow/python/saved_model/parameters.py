"""The parameters of a Python function as a `FunctionSpec` message."""

from __future__ import annotations

import inspect
from typing import Any

from tensorflow.python.function.parameters import ANY_ARGUMENTS, defaults_of
from tensorflow.python.serialization import structures

_Parameter = inspect.Parameter


def of_trace(trace: Any) -> inspect.Signature | None:
    """Returns the parameters of a concrete function, or None if their names are no identifiers."""
    names, positional = trace._pattern.names, trace._pattern.positional
    required = [i for i, name in enumerate(names[:positional]) if name not in trace._defaults]
    defaults = {name: trace._defaults[name] for name in names if name in trace._defaults}
    try:
        return inspect.Signature(
            [
                _Parameter(
                    name,
                    _Parameter.POSITIONAL_OR_KEYWORD if i < positional else _Parameter.KEYWORD_ONLY,
                    default=_Parameter.empty
                    if i <= max(required, default=-1)
                    else defaults.get(name, _Parameter.empty),
                )
                for i, name in enumerate(names)
            ]
        )
    except ValueError:
        return None


def write(signature: inspect.Signature, input_signature: Any, proto: Any) -> None:
    """Fills a `FunctionSpec`. A default that it cannot hold becomes None."""

    def named(*kinds: Any) -> list[str]:
        return [p.name for p in signature.parameters.values() if p.kind in kinds]

    defaults = {
        name: default if structures.can_encode(default) else None
        for name, default in defaults_of(signature).items()
    }
    positional = named(_Parameter.POSITIONAL_ONLY, _Parameter.POSITIONAL_OR_KEYWORD)
    keywords = named(_Parameter.KEYWORD_ONLY)
    spec = inspect.FullArgSpec(
        args=positional,
        varargs=next(iter(named(_Parameter.VAR_POSITIONAL)), None),
        varkw=next(iter(named(_Parameter.VAR_KEYWORD)), None),
        defaults=tuple(defaults[name] for name in positional if name in defaults) or None,
        kwonlyargs=keywords,
        kwonlydefaults={name: defaults[name] for name in keywords if name in defaults} or None,
        annotations={},
    )
    proto.fullargspec.CopyFrom(structures.encode(spec))
    proto.input_signature.CopyFrom(structures.encode(input_signature))


def read(proto: Any) -> inspect.Signature:
    """Returns the parameters in a `FunctionSpec`, or any if it has none that Python accepts."""
    spec = structures.decode(proto.fullargspec)
    try:
        names = list(spec.args)[1 if proto.is_method else 0 :]
        defaults = dict(zip(reversed(names), reversed(spec.defaults or ())))
        defaults |= spec.kwonlydefaults or {}
        kinds = [
            *((name, _Parameter.POSITIONAL_OR_KEYWORD) for name in names),
            (spec.varargs, _Parameter.VAR_POSITIONAL),
            *((name, _Parameter.KEYWORD_ONLY) for name in spec.kwonlyargs or ()),
            (spec.varkw, _Parameter.VAR_KEYWORD),
        ]
        return inspect.Signature(
            [
                _Parameter(name, kind, default=defaults.get(name, _Parameter.empty))
                for name, kind in kinds
                if name
            ]
        )
    except (AttributeError, TypeError, ValueError):
        return ANY_ARGUMENTS
