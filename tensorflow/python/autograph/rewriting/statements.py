"""Moves the blocks of `if`, `while` and `for` into functions, which an operator then runs."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Any

from tensorflow.python.autograph import protocol
from tensorflow.python.autograph.rewriting import expressions, jumps, matching, names, syntax
from tensorflow.python.autograph.rewriting.liveness import Liveness


def _reads_any_variable(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name):
        return False
    return node.func.id in (("eval", "exec") if node.args else ("locals", "vars"))


def rewrite_function(node: ast.FunctionDef, namer: syntax.Namer) -> ast.FunctionDef:
    """Converts a function definition in place."""
    docstring = node.body[:1] if ast.get_docstring(node, clean=False) is not None else []
    if body := node.body[len(docstring) :]:
        node.body = docstring + _StatementRewriter(node, namer).rewrite(body)
    return node


class _StatementRewriter(expressions.ExpressionRewriter):
    """Rewrites one function. Its variables stay its own: the blocks share them as closures."""

    def __init__(self, function: ast.FunctionDef, namer: syntax.Namer) -> None:
        super().__init__(function, namer)
        self._globals = names.declared(function.body, ast.Global)
        self._nonlocals = names.declared(function.body, ast.Nonlocal)
        self._parameters = set(names.parameter_names(function.args))
        # What every block must be able to see, whether or not it names it.
        self._exposed: set[str] = set()

    def rewrite(self, body: list[ast.stmt]) -> list[ast.stmt]:
        """Returns the converted body."""
        anchor = body[0]
        if any(map(_reads_any_variable, syntax.walk_scope(body))):
            self._exposed = names.assigned(body) | self._parameters
        captures = matching.lower_matches(body, self.namer)
        self._jumps = jumps.JumpLowering(Liveness(body, captures), self.namer)
        body = self._jumps.lower(body)
        # An annotation makes a variable local without giving it a value.
        variables = names.assigned(body) - self._globals - self._nonlocals - self._parameters
        annotations = [
            syntax.at(
                anchor, ast.AnnAssign(ast.Name(name, ast.Store()), syntax.constant(...), None, 1)
            )
            for name in sorted(variables)
        ]
        return [*self._declarations(anchor, self._nonlocals), *annotations, *self._block(body)]

    def _declarations(self, anchor: ast.AST, shared: set[str]) -> list[ast.stmt]:
        groups = (ast.Global, self._globals), (ast.Nonlocal, shared - self._globals)
        return [syntax.at(anchor, kind(sorted(group))) for kind, group in groups if group]

    def _block(self, block: list[ast.stmt]) -> list[ast.stmt]:
        return self.generic_visit(ast.Module(block, [])).body  # type: ignore[attr-defined]

    def _outline(
        self, anchor: ast.AST, name: str, block: list[ast.stmt], shared: set[str], *parameters: str
    ) -> ast.stmt:
        body = self._declarations(anchor, shared | self._exposed) + self._block(block)
        function = syntax.define(name, syntax.parameters(parameters), body or [ast.Pass()])
        return syntax.at(anchor, function)

    def _statement_state(
        self, node: ast.stmt, parts: Sequence[ast.AST]
    ) -> tuple[set[str], ast.expr]:
        """The variables that `parts` assign, and the state of the statement that they make up."""
        variables = names.assigned(parts)
        needs = self._jumps.needs[node]
        updated = variables & needs.next_iteration
        if updated:
            updated &= names.Usage(parts, ordered=False).reads
        own_flags = self._jumps.local_flags

        def role(name: str) -> str:
            if name in self._jumps.flags:
                # Flags are reset before they are read, if the statement holds their loop.
                return protocol.DEAD if name in inner_flags else protocol.FLAG
            if name in updated:
                return protocol.UPDATED
            if name in needs.always or name in self._globals or name in self._nonlocals:
                return protocol.LIVE
            if name in needs.on_some_paths or name == protocol.RESULT:
                return protocol.PARTIAL
            is_visible = name in needs.captured or name in self._exposed
            return protocol.CAPTURED if is_visible else protocol.DEAD

        inner_flags = set(own_flags.get(node, ()))
        for part in syntax.walk_scope(parts):
            if part in own_flags:
                inner_flags |= own_flags[part] | {self._jumps.stop_flags.get(part, "")}
        state = [(role(name), self.namer.mangle(name)) for name in sorted(variables)]
        state += names.assigned_parts(parts, variables, self.namer)
        return variables, syntax.constant(tuple(state))

    def visit_If(self, node: ast.If) -> list[ast.stmt]:
        shared, state = self._statement_state(node, node.body + node.orelse)
        then, otherwise = self.namer.fresh("then"), self.namer.fresh("else")
        anchor = node.test
        operands = self.condition(node.test), syntax.load(then), syntax.load(otherwise), state
        return [
            self._outline(anchor, then, node.body, shared),
            self._outline(anchor, otherwise, node.orelse, shared),
            syntax.at(anchor, ast.Expr(syntax.call_runtime(anchor, "if_statement", *operands))),
        ]

    def visit_While(self, node: ast.While) -> list[ast.stmt]:
        options = self._take_options(node)
        shared, state = self._statement_state(node, [node.test, *node.body])
        test_state = self.operand_state(node.test)
        test = self.defer(node.test, self.condition)
        call = syntax.call_runtime(node.test, "while_statement", test, test_state)
        return self._loop(node, call, shared, state, options)

    def visit_For(self, node: ast.For) -> list[ast.stmt]:
        options = self._take_options(node)
        item = self.namer.fresh("item")
        node.body.insert(0, syntax.at(node.target, ast.Assign([node.target], syntax.load(item))))
        shared, state = self._statement_state(node, node.body)
        call = syntax.call_runtime(node.iter, "for_statement", self.visit(node.iter))
        return self._loop(node, call, shared, state, options, item)

    def _loop(
        self,
        node: ast.For | ast.While,
        call: ast.Call,
        shared: set[str],
        state: ast.expr,
        options: ast.expr,
        *parameters: str,
    ) -> list[ast.stmt]:
        """Outlines the body, and completes `call` with the arguments that all loops take."""
        body = self.namer.fresh("body")
        stop = syntax.constant(self._jumps.stop_flags.get(node))
        call.args += [syntax.load(body), state, stop, options]
        function = self._outline(call, body, node.body, shared, *parameters)
        return [function, syntax.at(call, ast.Expr(call))]

    def _take_options(self, loop: ast.For | ast.While) -> ast.expr:
        """Removes the loop's `set_loop_options` call, to evaluate its arguments before the loop."""
        options = syntax.call_runtime(loop, "LoopOptions")
        for node in loop.body:
            call = node.value if isinstance(node, ast.Expr) else None
            if isinstance(call, ast.Call) and syntax.last_name(call.func) == "set_loop_options":
                loop.body.remove(node)
                call.func = syntax.at(call.func, options.func)
                return self.defer(call)
        return options.func

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        message = self.defer(syntax.clone(node.msg)) if node.msg else syntax.constant(None)
        node.test = syntax.call_runtime(node.test, "assert_", self.condition(node.test), message)
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        # A variable that is declared nonlocal cannot be annotated.
        if node.value is None:
            return syntax.at(node, ast.Pass())
        return self.visit(ast.copy_location(ast.Assign([node.target], node.value), node))

    def visit_Global(self, node: ast.stmt) -> ast.AST:
        return syntax.at(node, ast.Pass())

    visit_Nonlocal = visit_Global

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        decorators = [getattr(each, "func", each) for each in node.decorator_list]
        if expressions.is_generator(node) or "do_not_convert" in map(syntax.last_name, decorators):
            return node
        self.visit_defaults(node.args)
        return rewrite_function(node, self.namer)

    def _leave(self, node: Any) -> ast.AST:
        return node

    # Methods of a nested class are converted when they are called.
    visit_ClassDef = visit_AsyncFunctionDef = visit_TypeAlias = visit_match_case = _leave
