"""Sends calls of public functions to the handlers of ragged, sparse and extension types.

A function costs nothing extra until it has a handler. Then its code is replaced in place, so
that references that were taken earlier dispatch too, and it stays an ordinary function.
"""

from __future__ import annotations

import functools
import inspect
import types
from collections.abc import Callable
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework.composite_tensor import CompositeTensor

Api = Callable[..., Any]

_passes_instance = _core.passes_instance


class _Dispatcher:
    """The handlers of one function, the latest first."""

    def __init__(self, original: Api) -> None:
        self.original = original
        self.handlers: list[tuple[type, Api, bool]] = []
        # A base of all the handlers' kinds.
        self.base: type = CompositeTensor

    def call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        for kind, handler, _ in self.handlers:
            if _passes_instance(args, kwargs, kind):
                result = handler(*args, **kwargs)
                if result is not NotImplemented:
                    return result
        return self.original(*args, **kwargs)


# This runs with the globals of the function that it replaces, so it may use none.
def _dispatching(*args: Any, _dispatcher: _Dispatcher, _passes: Api, **kwargs: Any) -> Any:
    if _passes(args, kwargs, _dispatcher.base):
        return _dispatcher.call(args, kwargs)
    return _dispatcher.original(*args, **kwargs)


def _existing_dispatcher(api: Api) -> _Dispatcher | None:
    return (getattr(api, "__kwdefaults__", None) or {}).get("_dispatcher")


def _attach_dispatcher(api: Api) -> _Dispatcher:
    if not isinstance(api, types.FunctionType) or api.__closure__:
        raise ValueError(f"{api!r} does not support dispatch.")
    original = types.FunctionType(api.__code__, api.__globals__, api.__name__, api.__defaults__)
    original.__kwdefaults__ = api.__kwdefaults__
    functools.update_wrapper(original, api)
    del original.__wrapped__  # type: ignore[attr-defined]
    dispatcher = _Dispatcher(original)
    vars(api).update(__signature__=inspect.signature(original), __wrapped__=original)
    # In this order, a call on another thread is right at every step.
    hidden = {"_dispatcher": dispatcher, "_passes": _passes_instance}
    api.__kwdefaults__ = {**(api.__kwdefaults__ or {}), **hidden}
    api.__code__ = _dispatching.__code__
    api.__defaults__ = None
    return dispatcher


def register(api: Api, kind: type, handler: Api, is_users: bool = False) -> None:
    """Sends calls of `api` that pass an instance of `kind`, alone or in a list, to `handler`.

    The handler gets the arguments as they were given, and may return NotImplemented to pass.
    Users' handlers are tried before the library's own.
    """
    dispatcher = _existing_dispatcher(api) or _attach_dispatcher(api)
    handlers = [(kind, handler, is_users), *dispatcher.handlers]
    dispatcher.handlers = sorted(handlers, key=lambda entry: not entry[2])
    if not issubclass(kind, dispatcher.base):
        dispatcher.base = object


def unregister(api: Api, handler: Api) -> None:
    """Removes a handler of `api`."""
    if dispatcher := _existing_dispatcher(api):
        dispatcher.handlers = [entry for entry in dispatcher.handlers if entry[1] is not handler]


def plain(api: Api) -> Api:
    """Returns a function that does what `api` does without any handler, now or later."""
    return (_existing_dispatcher(api) or _attach_dispatcher(api)).original


def split_arguments(
    api: Api, position: int, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], Any, tuple[Any, ...], dict[str, Any]]:
    """Sorts a call's arguments into those before `position`, that one, later ones, and keywords.

    Those up to `position` are found whether they were given by position or by keyword.
    """
    if len(args) <= position:
        names, kwargs = plain(api).__code__.co_varnames[len(args) : position + 1], dict(kwargs)
        if missing := [name for name in names if name not in kwargs]:
            raise TypeError(f"{api.__name__}() is missing the argument {missing[0]!r}.")
        args = (*args, *(kwargs.pop(name) for name in names))
    return args[:position], args[position], args[position + 1 :], kwargs


def unary_elementwise_apis() -> list[Api]:
    """Returns the functions whose result depends on their first argument element by element."""
    from tensorflow.python.framework import elementwise_apis

    return elementwise_apis.resolve(elementwise_apis.UNARY)


def binary_elementwise_apis() -> list[Api]:
    """Returns the functions that broadcast their first two arguments and pair the elements."""
    from tensorflow.python.framework import elementwise_apis

    return elementwise_apis.resolve(elementwise_apis.BINARY)
