"""The entry points of AutoGraph."""

from __future__ import annotations

import ast
import functools
import sys
from collections.abc import Callable
from types import FrameType, FunctionType, MethodType
from typing import Any

from tensorflow.python.autograph import compiler, libraries
from tensorflow.python.autograph.directives import Feature
from tensorflow.python.autograph.protocol import RUNTIME
from tensorflow.python.autograph.runtime import Runtime

_cached_runtime = functools.cache(Runtime)


def _runtime(recursive: bool, features: Any) -> Runtime:
    if not isinstance(features, list | tuple | set | frozenset):
        features = () if features is None else (features,)
    chosen = {Feature(each) for each in features}
    for feature in chosen & {Feature.LISTS, Feature.NAME_SCOPES}:
        raise NotImplementedError(
            f"The AutoGraph option {feature} is not supported. Use tf.TensorArray for lists that "
            "grow in a loop, and tf.name_scope for names."
        )
    return _cached_runtime(bool(recursive), bool(chosen & {Feature.ALL, Feature.BUILTIN_FUNCTIONS}))


def convert(fn: Callable[..., Any], optional_features: Any = None) -> Callable[..., Any]:
    """Returns a callable that does what `fn` does, but can branch and loop on symbolic tensors.

    What cannot be converted, such as a function without source, comes back as it is. The result
    holds on to `fn`'s closure and to the object of a method, so keep it only while tracing.
    """
    return _runtime(True, optional_features).convert(fn, libraries.is_foundation)


def convert_callback(fn: Callable[..., Any]) -> Callable[..., Any]:
    """Like `convert`, for a function that an op such as `map_fn` calls: libraries are skipped."""
    return _runtime(True, None).callee(fn)


def explain_unconverted() -> str:
    """Says why the code that is now asking for a symbolic tensor's value was not converted."""
    frame: FrameType | None = sys._getframe(1)
    while frame and libraries.is_foundation(str(frame.f_globals.get("__name__"))):
        frame = frame.f_back
    if frame is None:
        return ""
    code = frame.f_code
    if compiler.is_converted(code):
        return (
            f"AutoGraph converted {code.co_qualname}, but comprehensions, unpacking, `in`, `zip` "
            "and so on need Python values. Use an `if` or `for` statement, or ops like tf.unstack."
        )
    reason = compiler.failure(code) or (
        "conversion is turned off there, or it is library code or was called by some"
    )
    return (
        f"AutoGraph did not convert {code.co_qualname}, because {reason}. Use tf.cond or "
        "tf.while_loop there, or define it in a file and decorate it with tf.function."
    )


def _function_of(entity: Any) -> FunctionType:
    function = entity.__func__ if isinstance(entity, MethodType) else entity
    if not isinstance(function, FunctionType):
        raise compiler.ConversionError(
            f"Cannot convert {entity!r}: it is not a Python function or method. For a "
            "tf.function, pass its `python_function`."
        )
    return function


def to_graph(
    entity: Any, recursive: bool = True, experimental_optional_features: Any = None
) -> Callable[..., Any]:
    """Converts a function, and with `recursive` those that it calls, without tracing it.

    The result for a method takes the object as its first argument.
    """
    runtime = _runtime(recursive, experimental_optional_features)
    function = _function_of(entity)
    if RUNTIME in function.__code__.co_freevars:
        return function
    code = compiler.converted_code(function)
    if isinstance(code, str):
        raise compiler.ConversionError(f"Cannot convert {function.__qualname__}: {code}.")
    return compiler.instantiate(function, code, runtime)


def to_code(entity: Any, recursive: bool = True, experimental_optional_features: Any = None) -> str:
    """Returns the source code of what `to_graph` makes."""
    to_graph(entity, recursive, experimental_optional_features)
    tree, _ = compiler.converted_tree(_function_of(entity))
    return ast.unparse(ast.fix_missing_locations(tree)) + "\n"
