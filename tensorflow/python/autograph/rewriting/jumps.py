"""Replaces `break`, `continue` and `return` by flags, so that blocks can become functions."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tensorflow.python.autograph.protocol import PREFIX, RESULT
from tensorflow.python.autograph.rewriting import syntax
from tensorflow.python.autograph.rewriting.liveness import Liveness

_RETURNED = PREFIX + "returned"
_JUMPS = (ast.Break, ast.Continue, ast.Return)


class Needs(NamedTuple):
    """The variables that are read after an `if` or a loop."""

    always: set[str]
    on_some_paths: set[str]
    captured: set[str]
    next_iteration: frozenset[str] = frozenset()


class _Loop(NamedTuple):
    stop: str  # No further iteration runs.
    skip: str  # The rest of this iteration does not run. Without a `continue`, it is `stop`.


def _escaping(block: Sequence[ast.stmt], kinds: Any = _JUMPS) -> Iterator[ast.stmt]:
    """Yields the jumps that leave `block`."""
    for node in block:
        if isinstance(node, kinds):
            yield node
        for inner in syntax.blocks(node):
            if isinstance(node, syntax.LOOPS) and inner is node.body:
                yield from (
                    jump for jump in _escaping(inner, ast.Return) if isinstance(jump, kinds)
                )
            else:
                yield from _escaping(inner, kinds)


def _always_jumps(block: list[ast.stmt]) -> bool:
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return _always_jumps(last.body) and _always_jumps(last.orelse)
    return isinstance(last, _JUMPS)


def _set(anchor: ast.AST, flags: Sequence[str], value: bool) -> list[ast.stmt]:
    return [syntax.assign(anchor, flag, syntax.constant(value)) for flag in dict.fromkeys(flags)]


class JumpLowering:
    """Lowers the jumps of one function.

    Attributes:
      needs: What is read after each `if` and loop of the result.
      stop_flags: For each loop that can end early, the flag that ends it.
      flags: The names of all flags.
      local_flags: For each loop, the flags that mean nothing once an iteration is over.
    """

    def __init__(self, liveness: Liveness, namer: syntax.Namer) -> None:
        self.needs: dict[ast.AST, Needs] = {}
        self.stop_flags: dict[ast.AST, str] = {}
        self.flags = {_RETURNED}
        self.local_flags: dict[ast.AST, set[str]] = {}
        self._liveness = liveness
        self._namer = namer
        self._loops: list[_Loop] = []

    def lower(self, body: list[ast.stmt]) -> list[ast.stmt]:
        """Returns the body of the function with no jump but a final `return`."""
        last = body[-1]
        if all(jump is last for jump in _escaping(body)):
            if isinstance(last, ast.Return):
                return [*self._block(body[:-1]), last]
            return self._block(body)
        if not _always_jumps(body):
            body = [*body, syntax.at(last, ast.Return(None))]
            self._liveness.after[body[-1]] = self._liveness.captured[body[-1]] = set()
        result = syntax.at(last, ast.Return(syntax.load(RESULT)))
        return [*_set(body[0], [_RETURNED], False), *self._block(body), result]

    def _flags_set_by(self, jump: ast.stmt) -> list[str]:
        if isinstance(jump, ast.Return):
            return [_RETURNED, *(flag for loop in self._loops for flag in loop)]
        return list(self._loops[-1]) if isinstance(jump, ast.Break) else [self._loops[-1].skip]

    def _needs_after(self, block: list[ast.stmt]) -> Needs:
        after = self._liveness.after
        at_targets = set().union(*(after[jump] for jump in _escaping(block)))
        return Needs(after[block[-1]], at_targets, self._liveness.captured[block[0]])

    def _unless(self, flag: str, block: list[ast.stmt]) -> list[ast.stmt]:
        """Runs `block` unless `flag` is set."""
        if not block:
            return []
        needs = self._needs_after(block)
        # Setting the flag again tells a staged branch that it is the one that has jumped.
        guard = ast.If(syntax.load(flag), _set(block[0], [flag], True), self._block(block))
        self.needs[guard] = needs
        syntax.at(block[0], guard.test)
        return [syntax.at(block[0], guard)]

    def _unless_jumped(self, block: list[ast.stmt]) -> list[ast.stmt]:
        return self._unless(self._loops[-1].skip if self._loops else _RETURNED, block)

    def _block(self, block: list[ast.stmt]) -> list[ast.stmt]:
        lowered: list[ast.stmt] = []
        for index, node in enumerate(block):
            if not any(_escaping([node])):
                lowered += self._statement(node)
                continue
            rest = block[index + 1 :]
            if isinstance(node, ast.If) and _always_jumps(node.body) != _always_jumps(node.orelse):
                # The rest belongs to the branch that goes on, which saves a second conditional.
                needs = self._needs_after(block[index:])
                (node.orelse if _always_jumps(node.body) else node.body).extend(rest)
                return [*lowered, self._if(node, needs)]
            return lowered + self._statement(node) + self._unless_jumped(rest)
        return lowered

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        if isinstance(node, _JUMPS):
            flags = _set(node, self._flags_set_by(node), True)
            if isinstance(node, ast.Return):
                return [syntax.assign(node, RESULT, node.value or syntax.constant(None)), *flags]
            return flags
        if isinstance(node, ast.If):
            return [self._if(node, self._needs_after([node]))]
        if isinstance(node, syntax.LOOPS):
            return self._loop(node)
        if isinstance(node, syntax.TRIES):
            self._try(node)
        elif isinstance(node, ast.With):
            node.body = self._block(node.body)
        return [node]

    def _if(self, node: ast.If, needs: Needs) -> ast.stmt:
        self.needs[node] = needs
        node.body, node.orelse = self._block(node.body), self._block(node.orelse)
        return node

    def _loop(self, node: ast.For | ast.While) -> list[ast.stmt]:
        kinds = {type(jump) for jump in _escaping(node.body)}
        stop = self._namer.fresh("stop")
        loop = _Loop(stop, self._namer.fresh("skip") if ast.Continue in kinds else stop)
        self.flags.update(loop)
        self.local_flags[node] = {loop.skip} - {stop}
        liveness = self._liveness
        is_endless = isinstance(node, ast.While) and getattr(node.test, "value", None) in (True, 1)
        self.needs[node] = Needs(
            set() if is_endless else liveness.exhausted[node],
            liveness.next_iteration[node] | (liveness.after[node] if ast.Break in kinds else set()),
            liveness.captured[node],
            frozenset(liveness.next_iteration[node]),
        )
        self._loops.append(loop)
        node.body = _set(node, list(self.local_flags[node]), False) + self._block(node.body)
        self._loops.pop()
        orelse, node.orelse = node.orelse, []
        if not kinds - {ast.Continue}:
            return [node, *self._block(orelse)]
        self.stop_flags[node] = stop
        lowered = [*_set(node, [stop], False), node, *self._unless(stop, orelse)]
        if is_endless and ast.Break not in kinds:
            lowered += _set(node, self._flags_set_by(ast.Return(None)), True)
        return lowered

    def _try(self, node: Any) -> None:
        if any(_escaping(node.finalbody)):
            raise syntax.UnsupportedSyntaxError("it jumps out of a `finally` block")
        flags = [flag for jump in _escaping(node.body) for flag in self._flags_set_by(jump)]
        node.body = self._block(node.body)
        for handler in node.handlers:
            # An exception that is raised on the way out cancels the jump.
            handler.body = _set(handler, flags, False) + self._block(handler.body)
        node.orelse = self._unless_jumped(node.orelse) if flags else self._block(node.orelse)
        node.finalbody = self._block(node.finalbody)
