"""Finds the syntax tree that a code object was compiled from."""

from __future__ import annotations
import __future__

import ast
import functools
import inspect
import linecache
import os
import threading
import warnings
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

# Two threads that overlap in `catch_warnings` would leave every warning ignored for good.
_filters_lock = threading.RLock()
os.register_at_fork(
    before=_filters_lock.acquire,
    after_in_parent=_filters_lock.release,
    after_in_child=_filters_lock.release,
)


class SourceError(Exception):
    """The source of a function is not available."""


class StaleSourceError(SourceError):
    """The file of a function no longer holds the code that is running."""


class Definition(NamedTuple):
    """A function's tree, which is shared and must not be changed, and the class around it."""

    node: ast.FunctionDef | ast.Lambda
    class_name: str | None


def find_definition(code: CodeType, module_globals: dict[str, Any]) -> Definition:
    """Returns the definition of `code`, having checked that it compiles to that very code."""
    try:
        return _find_in_text(code, _read(code, module_globals))
    except StaleSourceError:
        # After a module is reloaded, it is the cached text that is out of date.
        linecache.checkcache(code.co_filename)
        return _find_in_text(code, _read(code, module_globals))


def compile_like(code: CodeType, tree: ast.Module) -> CodeType:
    """Compiles `tree` with the file name and the future imports of `code`."""
    return _compile(tree, code.co_filename, _future_flags(code))


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """Yields `code` and all the code objects within it, outer ones first."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def _future_flags(code: CodeType) -> int:
    return code.co_flags & __future__.annotations.compiler_flag


def _compile(source: str | ast.Module, filename: str, flags: int) -> Any:
    # Python has already warned about this text once.
    with _filters_lock, warnings.catch_warnings(action="ignore"):
        return compile(source, filename, "exec", flags, dont_inherit=True)


def _read(code: CodeType, module_globals: dict[str, Any]) -> str:
    lines = linecache.getlines(code.co_filename, module_globals)
    if not lines and hasattr(linecache, "_getlines_from_code"):
        lines = linecache._getlines_from_code(code)  # The interactive prompt, from Python 3.13.
    if not lines:
        raise SourceError(f"its source code ({code.co_filename}) is not available")
    return "".join(line if line.endswith("\n") else line + "\n" for line in lines)


@functools.lru_cache(maxsize=16)
def _parse_file(text: str, filename: str, flags: int) -> tuple[ast.Module, CodeType]:
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    return _compile(text, filename, flags | ast.PyCF_ONLY_AST), _compile(text, filename, flags)


def _find_in_text(code: CodeType, text: str) -> Definition:
    stale = StaleSourceError(f"{code.co_filename} has changed since the function was defined")
    flags = _future_flags(code)
    try:
        tree, module_code = _parse_file(text, code.co_filename, flags)
    except (SyntaxError, ValueError):
        raise stale from None
    statements = [node for node in tree.body if _spans(node, code.co_firstlineno)]
    candidates = [found for node in statements for found in _definitions(node, code, None)]
    if not candidates:
        raise stale
    if not _holds(module_code, code):
        # Notebooks compile a cell one statement at a time, which gives other instructions.
        flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        if not _holds(_compile(ast.Module(statements, []), code.co_filename, flags), code):
            raise stale
    return candidates[0] if len(candidates) == 1 else _choose_by_columns(candidates, code)


def _first_line(node: Any) -> int:
    decorators = getattr(node, "decorator_list", None)
    return (decorators[0] if decorators else node).lineno


def _spans(node: Any, line: int) -> bool:
    return not isinstance(node, ast.stmt) or _first_line(node) <= line <= (node.end_lineno or line)


def _definitions(node: ast.AST, code: CodeType, class_name: str | None) -> Iterator[Definition]:
    """Yields the definitions with the name and first line of `code`, inner ones first."""
    for child in ast.iter_child_nodes(node):
        if _spans(child, code.co_firstlineno):
            inner = node.name if isinstance(node, ast.ClassDef) and child in node.body else None
            yield from _definitions(child, code, inner or class_name)
    if (
        isinstance(node, ast.FunctionDef | ast.Lambda)
        and getattr(node, "name", "<lambda>") == code.co_name
        and _first_line(node) == code.co_firstlineno
    ):
        yield Definition(node, class_name)


def _holds(module_code: CodeType, code: CodeType) -> bool:
    """Whether `code` is among the functions of a freshly compiled module."""
    namesakes = [
        other
        for other in nested_code(module_code)
        if other.co_firstlineno == code.co_firstlineno and other.co_name == code.co_name
    ]
    # The flags of *args and **kwargs cannot be given to code that lacks them.
    starred = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
    alike = [other for other in namesakes if not (other.co_flags ^ code.co_flags) & starred]
    if any(other.replace(co_flags=code.co_flags) == code for other in alike):
        return True
    # An import hook that instruments code, as pytest's does, adds names that no source can spell.
    # The instructions then differ, and only the names are left to compare.
    names = _names(code)
    instrumented = any(name.startswith("@") for name in names)
    return instrumented and any(_names(other) <= names for other in namesakes)


def _names(code: CodeType) -> set[str]:
    return {name for part in nested_code(code) for name in part.co_names + part.co_varnames}


def _choose_by_columns(candidates: list[Definition], code: CodeType) -> Definition:
    """Of several lambdas on a line, the innermost whose body holds the instructions of `code`."""
    spans = [
        ((line, column), (end_line, end_column))
        for line, end_line, column, end_column in code.co_positions()
        if end_column
    ]

    def instructions_within(candidate: Definition) -> int:
        body: Any = candidate.node.body
        if isinstance(body, list):
            return 0
        first, last = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
        return sum(first <= start and end <= last for start, end in spans)

    best = max(candidates, key=instructions_within)
    if not instructions_within(best):
        raise SourceError("it cannot be told apart from the other lambdas on its line")
    return best
