"""Which variables, attributes and items a piece of code reads and assigns."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from typing import Any

from tensorflow.python.autograph import protocol
from tensorflow.python.autograph.rewriting import syntax

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

Path = tuple[Any, ...]


def _bound_by(node: ast.AST) -> str | None:
    """The variable that a node other than a `Name` binds."""
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    if isinstance(node, ast.MatchMapping):
        return node.rest
    if isinstance(node, (*syntax.SCOPES, ast.ExceptHandler, ast.MatchAs, ast.MatchStar)):
        return getattr(node, "name", None)
    return None


def assigned(nodes: Iterable[ast.AST]) -> set[str]:
    """The variables of the current scope that `nodes` may bind or delete."""
    names = set()
    private: set[ast.AST] = set()
    for node in syntax.walk_scope(nodes):
        if isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load) and node not in private:
                names.add(node.id)
        elif isinstance(node, ast.comprehension):
            private.update(ast.walk(node.target))
        elif name := _bound_by(node):
            names.add(name)
    return names


def parameter_names(arguments: ast.arguments) -> list[str]:
    """The names of all parameters, positional ones first."""
    rest = [arguments.vararg, *arguments.kwonlyargs, arguments.kwarg]
    return [each.arg for each in (*arguments.posonlyargs, *arguments.args, *rest) if each]


def declared(body: Iterable[ast.AST], kind: type[ast.Global | ast.Nonlocal]) -> set[str]:
    """The names in the `global` or the `nonlocal` statements of a scope."""
    nodes = syntax.walk_scope(body)
    return {name for node in nodes if isinstance(node, kind) for name in node.names}


def free_variables(node: Any) -> set[str]:
    """The outer variables that a function, class or generator expression may read later."""
    if isinstance(node, ast.GeneratorExp):
        return Usage([node]).reads
    body = node.body if isinstance(node.body, list) else [node.body]
    reads = Usage(body, ordered=False).reads
    if isinstance(node, ast.ClassDef):
        return reads
    local = assigned(body).union(parameter_names(node.args)) - declared(body, ast.Nonlocal)
    return reads - local


class Usage:
    """What straight-line code reads before binding it, and what it is sure to bind."""

    def __init__(self, nodes: Iterable[ast.AST | None], ordered: bool = True) -> None:
        self.reads: set[str] = set()
        self.binds: set[str] = set()
        self._ordered = ordered
        self._visit_all(nodes)

    def before(self, live: set[str]) -> set[str]:
        """The variables that are live before the code, given those that are live after it."""
        return (live - self.binds) | self.reads

    def _read(self, names: Iterable[str]) -> None:
        self.reads.update(name for name in names if not (self._ordered and name in self.binds))

    def _visit_all(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in nodes:
            if node is not None:
                self._visit(node)

    def _visit_conditional(self, nodes: Iterable[ast.AST]) -> None:
        certain = set(self.binds)
        self._visit_all(nodes)
        self.binds = certain

    def _visit(self, node: ast.AST) -> None:
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Load):
                self._read([node.id])
            else:
                self.binds.add(node.id)
        elif isinstance(node, ast.Assign):
            self._visit_all([node.value, *node.targets])
        elif isinstance(node, ast.AugAssign | ast.AnnAssign | ast.NamedExpr):
            if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                self._read([node.target.id])
            if node.value:
                self._visit_all([node.value, node.target])
        elif isinstance(node, ast.BoolOp):
            self._visit(node.values[0])
            self._visit_conditional(node.values[1:])
        elif isinstance(node, ast.IfExp):
            self._visit(node.test)
            self._visit_conditional([node.body])
            self._visit_conditional([node.orelse])
        elif isinstance(node, _COMPREHENSIONS):
            self._visit_comprehension(node)
        elif isinstance(node, ast.match_case):
            self._visit_conditional([node.pattern])
            self._visit_all([node.guard, *node.body])
        else:
            is_scope = isinstance(node, syntax.SCOPES)
            self._visit_all(syntax.header(node) if is_scope else ast.iter_child_nodes(node))
            if name := _bound_by(node):
                self.binds.add(name)
            if is_scope:
                self._read(free_variables(node))

    def _visit_comprehension(self, node: Any) -> None:
        parts: list[ast.AST] = []
        for generator in node.generators:
            parts += [generator.iter, generator.target, *generator.ifs]
        parts += [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        self._read(Usage(parts).reads)


def assigned_parts(
    nodes: Sequence[ast.AST], variables: set[str], namer: syntax.Namer
) -> list[Path]:
    """The attributes and items that `nodes` assign, as entries of a statement's state.

    `variables` are those that `nodes` assign. A path through one of them has no fixed meaning.
    """
    paths = {
        path: None
        for node in syntax.walk_scope(nodes)
        if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store)
        if (path := _path(node, variables, namer))
    }
    whole = {path[1:] for path in paths if path[0] == protocol.LIVE}

    def is_covered(path: Path) -> bool:
        longest = len(path) + (path[0] == protocol.ENTRIES)
        return any(path[1:end] in whole for end in range(2, longest))

    return sorted((path for path in paths if not is_covered(path)), key=repr)


def _path(node: ast.expr, variables: set[str], namer: syntax.Namer) -> Path | None:
    role = protocol.LIVE
    steps: list[tuple[str, Any]] = []
    while isinstance(node, ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Attribute):
            steps.append((protocol.ATTRIBUTE, namer.mangle(node.attr)))
        elif isinstance(node.slice, ast.Constant):
            steps.append((protocol.ITEM, node.slice.value))
        elif isinstance(node.slice, ast.Name) and node.slice.id not in variables:
            steps.append((protocol.ITEM_AT_VARIABLE, namer.mangle(node.slice.id)))
        else:
            role, steps = protocol.ENTRIES, []
        node = node.value
    if not isinstance(node, ast.Name) or node.id in variables:
        return None
    return (role, namer.mangle(node.id), *reversed(steps))
