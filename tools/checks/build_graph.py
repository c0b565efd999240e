"""Asks Bazel about the targets."""

from __future__ import annotations

import collections
import json
import sys
from collections.abc import Iterable

from tools.toolchain import cache

# A folder's `test_files` gathers every test for the coverage test, whether or not it is run.
_RULES = "kind(rule, //...) except attr(name, '^test_files$', //...)"


def bazel(*arguments: str) -> str:
    """Runs Bazel and returns its output."""
    return cache.run([sys.executable, "tools/bazel", *arguments], cache.REPOSITORY)


def parse_owners(lines: Iterable[str]) -> dict[str, list[str]]:
    """Returns the rules that take each input, by its path, from the lines of a query's JSON."""
    found = collections.defaultdict(list)
    for line in lines:
        rule = json.loads(line)["rule"]
        for label in rule.get("ruleInput", []):
            if label.startswith("//"):
                found[label.replace(":", "/").lstrip("/")].append(rule["name"])
    return dict(found)


def owners() -> dict[str, list[str]]:
    """Returns the rules that take each file, in any configuration."""
    options = ["--output=streamed_jsonproto", "--proto:output_rule_attrs="]
    return parse_owners(bazel("query", *options, _RULES).splitlines())
