"""Rewrites calls, and the expressions that take the truth of a value."""

from __future__ import annotations

import ast
from typing import Any

from tensorflow.python.autograph import protocol
from tensorflow.python.autograph.rewriting import names, syntax


class ExpressionRewriter(ast.NodeTransformer):
    """Rewrites the expressions of one function or lambda.

    An operand that may not be evaluated moves into a lambda.
    """

    def __init__(self, function: ast.FunctionDef | ast.Lambda, namer: syntax.Namer) -> None:
        self.namer = namer
        positional = function.args.posonlyargs + function.args.args
        self._first_parameter = positional[0].arg if positional else None
        self._is_lambda = isinstance(function, ast.Lambda)
        self._moved = False

    def condition(self, node: ast.expr) -> ast.expr:
        """Rewrites an expression of which only the truth matters."""
        if isinstance(node, ast.BoolOp) and self._can_move(node):
            return self._boolean(node, node.values, self.condition)
        return syntax.call_runtime(node, "truth", self.visit(node))

    def defer(self, node: ast.expr, rewrite: Any = None, *parameters: str) -> ast.expr:
        """Rewrites `node` into a lambda."""
        moved, self._moved = self._moved, True
        body = (rewrite or self.visit)(node)
        self._moved = moved
        return syntax.at(node, syntax.deferred(body, *parameters))

    def _can_move(self, node: ast.expr) -> bool:
        # A lambda has no statement with which to declare the target of a moved `:=`.
        return not (self._is_lambda and names.assigned([node]))

    def operand_state(self, *operands: ast.expr) -> ast.expr:
        """The state of operands that may not be evaluated: the targets of their `:=`."""
        variables = sorted(names.assigned(operands))
        return syntax.constant(tuple((protocol.PARTIAL, self.namer.mangle(v)) for v in variables))

    def _boolean(self, node: ast.BoolOp, values: list[ast.expr], rewrite: Any) -> ast.expr:
        if len(values) == 1:
            return rewrite(values[0])
        state = self.operand_state(*values[1:])
        first = rewrite(values[0])
        rest = self.defer(values[1], lambda _: self._boolean(node, values[1:], rewrite))
        operator = "and_" if isinstance(node.op, ast.And) else "or_"
        return syntax.call_runtime(node, operator, first, rest, state)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        if not self._can_move(node):
            return self.generic_visit(node)
        return self._boolean(node, node.values, self.visit)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not):
            return syntax.call_runtime(node, "not_", self.condition(node.operand))
        return self.generic_visit(node)

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        if not self._can_move(node):
            return self.generic_visit(node)
        state = self.operand_state(node.body, node.orelse)
        operands = self.condition(node.test), self.defer(node.body), self.defer(node.orelse)
        return syntax.call_runtime(node, "if_expression", *operands, state)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if len(node.ops) == 1 or not self._can_move(node):
            return self.generic_visit(node)
        # `a < b < c` is `(lambda x, y: x < y and y < c)(a, b)`, which evaluates `b` once.
        left, middle = self.namer.fresh("left"), self.namer.fresh("middle")
        first = ast.Compare(syntax.load(left), node.ops[:1], [syntax.load(middle)])
        rest = ast.Compare(syntax.load(middle), node.ops[1:], node.comparators[1:])
        both = ast.BoolOp(ast.And(), [syntax.at(node, first), syntax.at(node, rest)])
        chain = syntax.deferred(self.visit(syntax.at(node, both)), left, middle)
        operands = [self.visit(node.left), self.visit(node.comparators[0])]
        return syntax.at(node, ast.Call(chain, operands, []))

    def visit_ListComp(self, node: Any) -> ast.AST:
        if not any(map(_makes_closure, ast.walk(node))) or not self._can_move(node):
            return self.generic_visit(node)
        # From Python 3.12 a comprehension shares its frame, and a variable of it that a closure
        # reads overwrites a nonlocal one of the same name. A lambda gives it a frame again.
        name = self.namer.fresh("items")
        items, node.generators[0].iter = self.visit(node.generators[0].iter), syntax.load(name)
        return syntax.at(node, ast.Call(self.defer(node, self.generic_visit, name), [items], []))

    visit_SetComp = visit_DictComp = visit_ListComp

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.AST:
        if not self._moved:
            return self.generic_visit(node)
        name = node.target.id
        scope, stored_name = syntax.deferred(syntax.load(name)), self.namer.mangle(name)
        value = self.visit(node.value)
        return syntax.call_runtime(node, "assign", scope, syntax.constant(stored_name), value)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = node.func.id if isinstance(node.func, ast.Name) else None
        if name == "super" and not node.args and self._first_parameter:
            # Without arguments it would look for them in the frame of a generated function.
            node.args = [syntax.load("__class__"), syntax.load(self._first_parameter)]
        elif name in ("locals", "vars") and not node.args:
            return syntax.call_runtime(node, "without_generated_names", node)
        else:
            # The call itself stays in this frame, so it adds nothing to tracebacks.
            node.func = syntax.call_runtime(node.func, "callee", node.func)
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        self.visit_defaults(node.args)
        return node if is_generator(node) else rewrite_lambda(node, self.namer)

    def visit_defaults(self, arguments: ast.arguments) -> None:
        """Rewrites the default values of a nested function."""
        arguments.defaults = [self.visit(value) for value in arguments.defaults]
        arguments.kw_defaults = [value and self.visit(value) for value in arguments.kw_defaults]

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return node


def _makes_closure(node: ast.AST) -> bool:
    is_chain = isinstance(node, ast.Compare) and len(node.ops) > 1
    return is_chain or isinstance(node, ast.BoolOp | ast.IfExp | ast.Lambda | ast.GeneratorExp)


def is_generator(node: ast.FunctionDef | ast.Lambda) -> bool:
    """Whether the function yields."""
    body = node.body if isinstance(node.body, list) else [node.body]
    return any(isinstance(part, ast.Yield | ast.YieldFrom) for part in syntax.walk_scope(body))


def rewrite_lambda(node: ast.Lambda, namer: syntax.Namer) -> ast.Lambda:
    """Converts a lambda in place."""
    node.body = ExpressionRewriter(node, namer).visit(node.body)
    return node
