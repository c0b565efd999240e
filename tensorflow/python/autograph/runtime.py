"""The object through which converted code reaches the operators and converts what it calls."""

from __future__ import annotations

import functools
from types import CodeType, FunctionType, MethodType
from typing import Any

from tensorflow.python.autograph import compiler, directives, libraries, operators, overloads
from tensorflow.python.autograph.protocol import RUNTIME


def _misplaced_loop_options(*args: Any, **kwargs: Any) -> None:
    raise ValueError(
        "set_loop_options must be called once, under that name, as the first statement of the "
        "loop that it applies to."
    )


class Runtime:
    """The operators, under one choice of options."""

    and_ = staticmethod(operators.and_)
    assert_ = staticmethod(operators.assert_)
    assign = staticmethod(operators.assign)
    for_statement = staticmethod(operators.for_statement)
    if_expression = staticmethod(operators.if_expression)
    if_statement = staticmethod(operators.if_statement)
    not_ = staticmethod(operators.not_)
    or_ = staticmethod(operators.or_)
    truth = staticmethod(operators.truth)
    while_statement = staticmethod(operators.while_statement)
    without_generated_names = staticmethod(operators.without_generated_names)
    LoopOptions = directives.LoopOptions

    def __init__(self, recursive: bool, stages_print: bool) -> None:
        self._recursive = recursive
        replaced = overloads.OVERLOADS | {directives.set_loop_options: _misplaced_loop_options}
        if stages_print:
            replaced |= overloads.STAGED_PRINT
        # By identity, since a callable need not be hashable.
        self._overloads = {id(original): overload for original, overload in replaced.items()}

    def callee(self, target: Any) -> Any:
        """What converted code calls in place of `target`."""
        if overload := self._overloads.get(id(target)):
            return overload
        return self.convert(target, libraries.is_library) if self._recursive else target

    def convert(self, target: Any, is_skipped: Any) -> Any:
        """Converts any callable, unless `is_skipped` holds for the name of its module."""
        kind = type(target)
        if kind is FunctionType:
            return self._convert_function(target, is_skipped)
        if kind is MethodType:
            return self._convert_method(target, target.__func__, target.__self__, is_skipped)
        if kind is functools.partial:
            function = self.convert(target.func, is_skipped)
            if function is not target.func:
                return functools.partial(function, *target.args, **target.keywords)
        elif not issubclass(kind, type):
            for base in kind.__mro__:
                if type(call := vars(base).get("__call__")) is FunctionType:
                    return self._convert_method(target, call, target, is_skipped)
                if call is not None:
                    break
        return target

    def _convert_method(self, target: Any, function: Any, owner: Any, is_skipped: Any) -> Any:
        converted = self.convert(function, is_skipped)
        return target if converted is function else MethodType(converted, owner)

    def _convert_function(self, function: FunctionType, is_skipped: Any) -> Any:
        # A library's wrapper takes the `__module__` of the user's function, and so is converted.
        # That is how conversion reaches the function inside.
        module = function.__module__
        if (
            (isinstance(module, str) and is_skipped(module))
            or directives.UNCONVERTED_MARK in function.__dict__
            or RUNTIME in function.__code__.co_freevars
        ):
            return function
        code = compiler.converted_code(function)
        if isinstance(code, CodeType) and RUNTIME in code.co_freevars:
            return compiler.instantiate(function, code, self)
        return function
