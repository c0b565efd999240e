"""Turns `match` into a chain of `if`, so that subjects and guards can be tensors."""

from __future__ import annotations

import ast

from tensorflow.python.autograph.rewriting import names, syntax


def lower_matches(block: list[ast.stmt], namer: syntax.Namer) -> dict[ast.AST, set[str]]:
    """Rewrites `block` in place. Returns the variables that each new `if` binds when it holds."""
    captures: dict[ast.AST, set[str]] = {}
    statements: list[ast.stmt] = []
    for node in block:
        for inner in syntax.blocks(node):
            captures |= lower_matches(inner, namer)
        if not isinstance(node, ast.Match):
            statements.append(node)
            continue
        subject = namer.fresh("subject")
        chain: list[ast.stmt] = []
        for case in reversed(node.cases):
            preparation, test = _test(case.pattern, subject, namer)
            if case.guard:
                test = syntax.at(case.pattern, ast.BoolOp(ast.And(), [test, case.guard]))
            elif isinstance(test, ast.Constant):
                chain = preparation + case.body
                continue
            branch = syntax.at(case.pattern, ast.If(test, case.body, chain))
            captures[branch] = names.assigned([case.pattern])
            chain = [*preparation, branch]
        statements += [syntax.assign(node.subject, subject, node.subject), *chain]
    block[:] = statements
    return captures


def _comparison(pattern: ast.pattern, subject: str) -> ast.expr | None:
    """The test for a pattern that is made of values alone."""
    if isinstance(pattern, ast.MatchValue):
        return syntax.at(pattern, ast.Compare(syntax.load(subject), [ast.Eq()], [pattern.value]))
    if isinstance(pattern, ast.MatchOr):
        tests = [test for each in pattern.patterns if (test := _comparison(each, subject))]
        if len(tests) == len(pattern.patterns):
            return syntax.at(pattern, ast.BoolOp(ast.Or(), tests))
    return None


def _test(
    pattern: ast.pattern, subject: str, namer: syntax.Namer
) -> tuple[list[ast.stmt], ast.expr]:
    """Statements that try the pattern, and an expression that tells whether it matched."""
    if comparison := _comparison(pattern, subject):
        return [], comparison
    if isinstance(pattern, ast.MatchAs) and pattern.pattern is None:
        capture = (
            [syntax.assign(pattern, pattern.name, syntax.load(subject))] if pattern.name else []
        )
        return capture, syntax.at(pattern, syntax.constant(True))
    matched = namer.fresh("matched")
    case = ast.match_case(pattern, None, [syntax.assign(pattern, matched, syntax.constant(True))])
    attempt = syntax.at(pattern, ast.Match(syntax.load(subject), [case]))
    reset = syntax.assign(pattern, matched, syntax.constant(False))
    return [reset, attempt], syntax.at(pattern, syntax.load(matched))
