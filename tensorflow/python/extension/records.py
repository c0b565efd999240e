"""What extension types and their specs share: fields that are set once, by the constructor."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, Self

from tensorflow.python.extension import fields

# Present while a constructor runs.
_BUILDING = "_tf_extension_type_building"


class Record:
    """An immutable object with the attributes that `_tf_extension_type_fields` lists."""

    _tf_extension_type_is_spec = False

    @classmethod
    def _tf_extension_type_fields(cls) -> tuple[fields.Field, ...]:
        raise NotImplementedError

    def _tf_extension_type_items(self) -> dict[str, Any]:
        return {field.name: vars(self)[field.name] for field in self._tf_extension_type_fields()}

    @classmethod
    def _tf_extension_type_of(cls, items: Any) -> Self:
        """Makes an instance without running a constructor."""
        record = object.__new__(cls)
        vars(record).update(items)
        return record

    def __validate__(self) -> None:
        """Runs after the constructor. A subclass may check its fields here."""

    def _tf_extension_type_require_mutable(self, name: str) -> None:
        is_field = any(field.name == name for field in self._tf_extension_type_fields())
        if not (is_field and _BUILDING in vars(self)):
            raise AttributeError(
                f"Cannot mutate attribute `{name}` outside the custom constructor of "
                f"{type(self).__name__}, or unless it is a field."
            )

    def __setattr__(self, name: str, value: Any) -> None:
        self._tf_extension_type_require_mutable(name)
        vars(self)[name] = value

    def __delattr__(self, name: str) -> None:
        self._tf_extension_type_require_mutable(name)
        del vars(self)[name]

    def __repr__(self) -> str:
        items = self._tf_extension_type_items().items()
        return f"{type(self).__qualname__}({', '.join(f'{k}={v!r}' for k, v in items)})"


def _finish(record: Record) -> None:
    state, for_spec = vars(record), record._tf_extension_type_is_spec
    for name, kind, default in record._tf_extension_type_fields():
        if name not in state and (for_spec or default is fields.NO_DEFAULT):
            raise ValueError(f"Missing required fields: {name!r}")
        state[name] = fields.convert(state.get(name, default), kind, name, for_spec)
    record.__validate__()


def wrap_constructor(init: Callable[..., None]) -> Callable[..., None]:
    """Lets `init` set the fields, which are converted and validated when the outermost one ends."""

    @functools.wraps(init)
    def construct(self: Record, /, *args: Any, **kwargs: Any) -> None:
        state = vars(self)
        is_outermost = _BUILDING not in state
        state[_BUILDING] = True
        init(self, *args, **kwargs)
        if is_outermost:
            del state[_BUILDING]
            _finish(self)

    return construct


def default_constructor(own_fields: tuple[fields.Field, ...]) -> Callable[..., None]:
    """A constructor with an argument for each field."""
    kind: Any = inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters, has_default = [inspect.Parameter("self", kind)], False
    for name, annotation, default in own_fields:
        if default is not fields.NO_DEFAULT:
            has_default = True
        elif has_default:
            kind = inspect.Parameter.KEYWORD_ONLY
        default = inspect.Parameter.empty if default is fields.NO_DEFAULT else default
        parameters.append(inspect.Parameter(name, kind, default=default, annotation=annotation))
    signature = inspect.Signature(parameters)

    def __init__(self: Record, /, *args: Any, **kwargs: Any) -> None:
        bound = signature.bind(self, *args, **kwargs)
        bound.apply_defaults()
        vars(self).update(list(bound.arguments.items())[1:])

    vars(__init__)["__signature__"] = signature
    return wrap_constructor(__init__)
