"""Builders for generated syntax, which takes its position from the user's code."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from tensorflow.python.autograph.protocol import PREFIX, RUNTIME

Node = TypeVar("Node", bound=ast.AST)

SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
LOOPS = (ast.For, ast.While)
TRIES = (ast.Try, ast.TryStar)


class UnsupportedSyntaxError(Exception):
    """The function uses a construct whose meaning conversion would change."""


class Namer:
    """Makes up names, and spells private ones as the compiler does inside `class_name`."""

    def __init__(self, class_name: str | None) -> None:
        self._class_name = (class_name or "").lstrip("_")
        self._numbers = itertools.count(1)

    def fresh(self, purpose: str) -> str:
        """A name that is used nowhere else in the function."""
        return f"{PREFIX}{purpose}_{next(self._numbers)}"

    def mangle(self, name: str) -> str:
        """The name under which a variable or attribute is stored."""
        if self._class_name and name.startswith("__") and not name.endswith("__"):
            return f"_{self._class_name}{name}"
        return name


def clone(value: Any) -> Any:
    """Copies a tree, several times faster than `copy.deepcopy`."""
    if isinstance(value, list):
        return [clone(item) for item in value]
    if not isinstance(value, ast.AST) or not value._fields:
        return value
    copy = type(value).__new__(type(value))
    copy.__dict__.update({field: clone(item) for field, item in value.__dict__.items()})
    return copy


def walk_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Yields the nodes that run in the same scope as `nodes`, in no particular order."""
    pending = list(nodes)
    while pending:
        node = pending.pop()
        yield node
        pending.extend(header(node) if isinstance(node, SCOPES) else ast.iter_child_nodes(node))


def header(node: Any) -> list[ast.expr]:
    """The parts of a function or class definition that are evaluated where it stands."""
    if isinstance(node, ast.ClassDef):
        return [*node.decorator_list, *node.bases, *(keyword.value for keyword in node.keywords)]
    defaults = [value for value in node.args.defaults + node.args.kw_defaults if value]
    return getattr(node, "decorator_list", []) + defaults


def blocks(node: Any) -> list[list[ast.stmt]]:
    """The lists of statements directly inside a statement, unless it opens a scope."""
    if isinstance(node, (ast.If, *LOOPS)):
        return [node.body, node.orelse]
    if isinstance(node, TRIES):
        return [node.body, *(each.body for each in node.handlers), node.orelse, node.finalbody]
    if isinstance(node, ast.Match):
        return [case.body for case in node.cases]
    return [node.body] if isinstance(node, ast.With) else []


def last_name(node: ast.expr) -> str | None:
    """`c` for the expression `a.b.c` or `c`."""
    return getattr(node, "attr", None) or getattr(node, "id", None)


def at(anchor: Any, node: Node) -> Node:
    """Places `node` on the first line of `anchor`. Its new children inherit the position."""
    end = anchor.end_col_offset if anchor.end_lineno == anchor.lineno else anchor.col_offset
    node.__dict__.update(
        lineno=anchor.lineno,
        end_lineno=anchor.lineno,
        col_offset=anchor.col_offset,
        end_col_offset=end,
    )
    return node


def constant(value: Any) -> ast.expr:
    """A literal, which may be a nested tuple."""
    return ast.Constant(value)


def load(name: str) -> ast.expr:
    """Reads a variable."""
    return ast.Name(name, ast.Load())


def assign(anchor: ast.AST, name: str, value: ast.expr) -> ast.stmt:
    """`name = value`."""
    return at(anchor, ast.Assign([ast.Name(name, ast.Store())], value))


def call_runtime(anchor: ast.AST, operator: str, *arguments: ast.expr) -> ast.Call:
    """Calls one of the operators that converted code is given."""
    callee = ast.Attribute(load(RUNTIME), operator, ast.Load())
    return at(anchor, ast.Call(callee, list(arguments), []))


def parameters(names: Iterable[str]) -> ast.arguments:
    """A list of plain parameters."""
    return ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])


def deferred(body: ast.expr, *names: str) -> ast.expr:
    """`lambda names: body`."""
    return ast.Lambda(parameters(names), body)


def define(name: str, arguments: ast.arguments, body: list[ast.stmt]) -> ast.stmt:
    """A function definition."""
    return _definition(ast.FunctionDef, name=name, args=arguments, body=body)


def define_class(name: str, body: list[ast.stmt]) -> ast.stmt:
    """A class definition."""
    return _definition(ast.ClassDef, name=name, bases=[], keywords=[], body=body)


def _definition(kind: Any, **fields: Any) -> ast.stmt:
    if "type_params" in kind._fields:
        fields["type_params"] = []
    return kind(decorator_list=[], **fields)
