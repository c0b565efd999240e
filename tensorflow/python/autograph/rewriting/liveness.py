"""Which variables may still be read at each point of a function."""

from __future__ import annotations

import ast
from typing import Any, NamedTuple

from tensorflow.python.autograph.rewriting import names, syntax


class _Targets(NamedTuple):
    """What is live where control can go other than to the next statement."""

    on_break: set[str]
    on_continue: set[str]
    on_error: set[str]


class Liveness:
    """A backward analysis of a function body whose jumps have not been lowered yet.

    Attributes:
      after: For each statement, what is live after it; for a jump, what is live where it lands.
      next_iteration: For each loop, what is live when an iteration starts.
      exhausted: For each loop, what is live when it ends without a `break`.
      captured: For each `if` and loop, what the closures that were made before it may read.
    """

    def __init__(self, body: list[ast.stmt], captures: dict[ast.AST, set[str]]) -> None:
        self.after: dict[ast.AST, set[str]] = {}
        self.next_iteration: dict[ast.AST, set[str]] = {}
        self.exhausted: dict[ast.AST, set[str]] = {}
        self.captured: dict[ast.AST, set[str]] = {}
        self._captures = captures
        self._settling = False
        self._block(body, set(), _Targets(set(), set(), set()))
        self._find_captured(body, set())

    def _find_captured(self, block: list[ast.stmt], captured: set[str]) -> set[str]:
        for node in block:
            self.captured[node] = captured
            inner = syntax.blocks(node)
            for statements in inner:
                captured = self._find_captured(statements, captured)
            for part in () if inner else syntax.walk_scope([node]):
                if isinstance(part, (*syntax.SCOPES, ast.GeneratorExp)):
                    captured = captured | names.free_variables(part)
        return captured

    def _block(self, block: list[ast.stmt], live: set[str], targets: _Targets) -> set[str]:
        for node in reversed(block):
            if isinstance(node, ast.Break):
                live = targets.on_break
            elif isinstance(node, ast.Continue):
                live = targets.on_continue
            elif isinstance(node, ast.Return | ast.Raise):
                live = set()
            self.after[node] = live = live | targets.on_error
            live = self._statement(node, live, targets)
        return live | targets.on_error

    def _statement(self, node: ast.stmt, live: set[str], targets: _Targets) -> set[str]:
        if isinstance(node, ast.If):
            taken = self._block(node.body, live, targets)
            return self._test(node, taken, self._block(node.orelse, live, targets))
        if isinstance(node, syntax.LOOPS):
            return self._loop(node, live, targets)
        if isinstance(node, syntax.TRIES):
            return self._try(node, live, targets)
        if isinstance(node, ast.With):
            return names.Usage(node.items).before(self._block(node.body, live, targets))
        return names.Usage([node]).before(live)

    def _test(self, node: ast.If | ast.While, if_true: set[str], if_false: set[str]) -> set[str]:
        test = node.test
        is_conjunction = isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And)
        all_run = names.Usage(test.values if is_conjunction else [test])  # type: ignore[attr-defined]
        if isinstance(test, ast.Constant) and test.value:
            if_false = set()
        taken = all_run.before(if_true) - self._captures.get(node, set())
        return taken | (if_false - names.Usage([test]).binds)

    def _loop(self, node: ast.For | ast.While, live: set[str], targets: _Targets) -> set[str]:
        exhausted = self.exhausted[node] = self._block(node.orelse, live, targets)

        def through_body(head: set[str]) -> set[str]:
            start = self._block(node.body, head, _Targets(live, head, targets.on_error))
            if isinstance(node, ast.While):
                self.next_iteration[node] = start
                return self._test(node, start, exhausted)
            self.next_iteration[node] = start = names.Usage([node.target]).before(start)
            return start | exhausted

        # One pass finds what is live at the head, and a second records its effect on the body.
        # Inner loops skip their second pass during the first, or the cost would be exponential.
        settling, self._settling = self._settling, True
        head = through_body(set())
        self._settling = settling
        if not settling:
            through_body(head)
        return names.Usage([node.iter]).before(head) if isinstance(node, ast.For) else head

    def _try(self, node: Any, live: set[str], targets: _Targets) -> set[str]:
        cleanup = self._block(node.finalbody, set(), targets)
        jumps = targets.on_break | targets.on_continue if node.finalbody else set()
        self._block(node.finalbody, live | jumps, targets)
        live = live | cleanup
        targets = targets._replace(on_error=cleanup)
        handled = set(cleanup)
        for handler in node.handlers:
            start = self._block(handler.body, live, targets) - {handler.name}
            handled |= names.Usage([handler.type]).before(start)
        live = self._block(node.orelse, live, targets)
        return self._block(node.body, live, targets._replace(on_error=handled))
