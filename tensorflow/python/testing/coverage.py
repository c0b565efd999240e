"""Finds out which ops, gradients and public functions the tests check."""

from __future__ import annotations

import ast
import contextlib
import dataclasses
import importlib
import inspect
import pkgutil
import re
import runpy
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

import tensorflow as tf
from tensorflow.python.bindings import _core
from tensorflow.python.testing import op_table, recorded
from tensorflow.python.testing.gradient_check import check_gradients
from tensorflow.python.testing.tracing import trace

# The implementation, other packages, and older names for what is tested under its present one.
_NOT_OUR_API = {"python", "core", "compiler", "compat", "raw_ops", "keras"}
_NOT_OUR_API |= {"libtensorflow", "initializers", "losses", "metrics", "optimizers"}


def public_functions(module: Any = tf) -> Iterator[tuple[str, Any]]:
    """Yields each name of each function in the public namespaces."""
    below = {found.name for found in pkgutil.iter_modules(getattr(module, "__path__", []))}
    for name in sorted({*dir(module), *below} - (_NOT_OUR_API if module is tf else set())):
        if name.startswith("_") or name.endswith("_test"):
            continue
        if name in below:
            yield from public_functions(importlib.import_module(f"{module.__name__}.{name}"))
        elif isinstance(value := getattr(module, name), types.FunctionType):
            yield f"{module.__name__}.{name}", value


def code_of(function: Any) -> Any:
    """Returns a function's own code, even if dispatch has replaced it."""
    return getattr(inspect.unwrap(function), "__code__", None)


@dataclasses.dataclass
class Coverage:
    """What has been checked.

    Attributes:
      ops: Those that ran or were traced for a row of a table, or for a recorded call with a value.
      gradients: The ops whose gradients were compared with finite differences or with upstream's.
      functions: The code of those that a row, a recorded call or an asserting test calls itself.
    """

    ops: set[str] = dataclasses.field(default_factory=set)
    gradients: set[str] = dataclasses.field(default_factory=set)
    functions: set[Any] = dataclasses.field(default_factory=set)

    def add_file(self, path: Path) -> None:
        """Adds what a test file checks."""
        names = runpy.run_path(str(path))
        self._add_named_functions(ast.parse(path.read_text(encoding="utf-8")), names)
        for test in names.values():
            members = vars(test) if isinstance(test, types.FunctionType) else {}
            for case in members.get("cases", []):
                self._add_row(case)
            for call, record in members.get("calls", []):
                self._add_call(call, record)

    def _add_row(self, case: op_table.Case) -> None:
        tensors = [tf.constant(array) for array in case.arrays]
        self.functions.add(code_of(case.function))
        with self._logging():
            with self._watching_calls():
                case(*tensors)
            trace(case, tensors, "shape")
            if case.gradients:
                check_gradients(case, list(map(op_table.widened, case.arrays)), case.gradients)

    def _add_call(self, call: Any, record: dict[str, Any]) -> None:
        if not (isinstance(record["result"], dict) and "raises" in record["result"]):
            with self._watching_calls():
                call.eagerly()
            with self._logging():
                recorded.check(call, record)

    @contextlib.contextmanager
    def _logging(self) -> Iterator[None]:
        """A check that fails covers nothing. Its own test reports it."""
        _core.start_op_log()
        try:
            yield
        except (Exception, pytest.fail.Exception) as error:
            _core.stop_op_log()
            print(f"Not counted: {error!s:.300}")
        else:
            for stage, op, *_ in _core.stop_op_log()[0]:
                (self.gradients if stage == "differentiated" else self.ops).add(op)

    @contextlib.contextmanager
    def _watching_calls(self) -> Iterator[None]:
        def watch(frame: Any, event: str, _: Any) -> None:
            if event == "call" and frame.f_back.f_code.co_filename.endswith(("<call>", "_test.py")):
                dispatcher = frame.f_locals.get("_dispatcher")
                self.functions.add(dispatcher.original.__code__ if dispatcher else frame.f_code)

        sys.setprofile(watch)
        try:
            yield
        finally:
            sys.setprofile(None)

    def _add_named_functions(self, tree: ast.Module, names: dict[str, Any]) -> None:
        """Functions that give no tensors, such as settings, need a test with an assertion."""
        for test in ast.walk(tree):
            is_test = isinstance(test, ast.FunctionDef) and test.name.startswith("test")
            if is_test and re.search("assert|pytest.raises", ast.unparse(test)):
                values = (_named_value(node, names) for node in ast.walk(test))
                self.functions.update(
                    code_of(x) for x in values if isinstance(x, types.FunctionType)
                )


def _named_value(node: ast.AST, names: dict[str, Any]) -> Any:
    if isinstance(node, ast.Attribute):
        owner = _named_value(node.value, names)
        return getattr(owner, node.attr, None) if inspect.ismodule(owner) else None
    return names.get(node.id) if isinstance(node, ast.Name) else None
