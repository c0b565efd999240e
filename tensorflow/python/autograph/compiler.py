"""Makes the converted code of a function, and remembers it while the original code lives."""

from __future__ import annotations

import ast
import re
import weakref
from types import CellType, CodeType, FunctionType
from typing import Any

from tensorflow.python.autograph import diagnostics, source
from tensorflow.python.autograph.protocol import PREFIX, RUNTIME
from tensorflow.python.autograph.rewriting import expressions, statements, syntax

_ENTRY = PREFIX + "function"
_GENERATED_SCOPE = re.compile(rf"\.<locals>\.{PREFIX}\w+")
_SUSPENDS = 0x20 | 0x80 | 0x200  # The flags of generators, coroutines and asynchronous generators.

# By the identity of the original, since code from different files can compare equal. A string is
# the reason why there is no converted code.
_cache: dict[int, tuple[weakref.ref[CodeType], CodeType | str]] = {}


class ConversionError(Exception):
    """A function cannot be converted. The message is the reason."""


def converted_tree(function: FunctionType) -> tuple[ast.FunctionDef | ast.Lambda, str | None]:
    """The converted definition, without what was evaluated when it was made, and its class."""
    if function.__code__.co_flags & _SUSPENDS:
        raise ConversionError("it is a generator or a coroutine")
    try:
        definition = source.find_definition(function.__code__, function.__globals__)
        node = syntax.clone(definition.node)
        node.args.defaults = []
        node.args.kw_defaults = [None] * len(node.args.kwonlyargs)
        namer = syntax.Namer(definition.class_name)
        if isinstance(node, ast.Lambda):
            expressions.rewrite_lambda(node, namer)
        else:
            node.decorator_list, node.type_params = [], []
            statements.rewrite_function(node, namer)
        return node, definition.class_name
    except (source.StaleSourceError, syntax.UnsupportedSyntaxError) as error:
        diagnostics.warn_unconverted(function, str(error))
        raise ConversionError(str(error)) from None
    except source.SourceError as error:
        raise ConversionError(str(error)) from None


def converted_code(function: FunctionType) -> CodeType | str:
    """The converted code of `function`, or the reason why it has none."""
    code = function.__code__
    key = id(code)
    if entry := _cache.get(key):
        return entry[1]
    result: CodeType | str
    try:
        result = _compile(function)
    except ConversionError as error:
        result = str(error)
        diagnostics.log(1, lambda: f"{code.co_qualname} is not converted: {result}")
    except RecursionError:
        return "it is nested too deeply"
    forget = _cache.pop
    _cache[key] = weakref.ref(code, lambda _: forget(key, None)), result
    return result


def failure(code: CodeType) -> str | None:
    """Why `code` could not be converted, if that was tried."""
    result = _cache.get(id(code), (None, None))[1]
    return result if isinstance(result, str) else None


def is_converted(code: CodeType) -> bool:
    """Whether `code` is part of a converted function, or of one that had nothing to convert."""
    for original, result in list(_cache.values()):
        if isinstance(result, CodeType):
            running = result if RUNTIME in result.co_freevars else original()
            if running and any(part is code for part in source.nested_code(running)):
                return True
    return False


def instantiate(function: FunctionType, code: CodeType, runtime: Any) -> FunctionType:
    """A function that runs `code` with the globals, closure cells and defaults of `function`."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or ()))
    cells[RUNTIME] = CellType(runtime)
    closure = tuple(cells.get(name) or CellType() for name in code.co_freevars)
    converted = FunctionType(
        code, function.__globals__, function.__name__, function.__defaults__, closure
    )
    converted.__kwdefaults__ = function.__kwdefaults__
    converted.__qualname__ = function.__qualname__
    return converted


def _compile(function: FunctionType) -> CodeType:
    original = function.__code__
    node, class_name = converted_tree(function)
    diagnostics.log(1, lambda: f"Converted {original.co_qualname}")
    diagnostics.log(2, lambda: ast.unparse(ast.fix_missing_locations(node)))
    # The scopes around the definition are never run. They make the compiler treat the same
    # variables as free, and mangle private names in the same way. Their own names, and the
    # function's, must not hide a global.
    statement: ast.stmt
    if isinstance(node, ast.Lambda):
        statement = ast.Expr(node)
    else:
        statement, node.name = node, _ENTRY
    if class_name:
        statement = syntax.define_class("___" + class_name, [statement])
    free = syntax.parameters(dict.fromkeys([*original.co_freevars, RUNTIME]))
    module = ast.Module([syntax.define(PREFIX + "scope", free, [statement])], [])
    ast.fix_missing_locations(module)
    compiled = source.nested_code(source.compile_like(original, module))
    code = next(each for each in compiled if each.co_name in (_ENTRY, "<lambda>"))
    return _rename(code, code.co_qualname, original.co_qualname, original.co_name)


def _rename(code: CodeType, compiled_as: str, qualified_name: str, name: str) -> CodeType:
    """Names generated functions after the user's function that they are a part of."""
    if not code.co_name.startswith(PREFIX):
        name = code.co_name
    constants = tuple(
        _rename(each, compiled_as, qualified_name, name) if isinstance(each, CodeType) else each
        for each in code.co_consts
    )
    qualified = _GENERATED_SCOPE.sub("", code.co_qualname.replace(compiled_as, qualified_name, 1))
    return code.replace(co_name=name, co_qualname=qualified, co_consts=constants)
