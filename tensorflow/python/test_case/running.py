"""Starting and skipping tests."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

_Test = Callable[..., Any]


def main(argv: Sequence[str] | None = None) -> None:
    """Runs the tests of the main module, and exits."""
    from absl.testing import absltest

    absltest.main(**({} if argv is None else {"argv": argv}))


def disable_with_predicate(pred: Callable[[], bool], skip_message: str) -> Callable[[_Test], _Test]:
    """Returns a decorator that skips a test method if `pred()` holds when it is about to run."""

    def decorate(test: _Test) -> _Test:
        @functools.wraps(test)
        def run_unless_disabled(self: Any, *args: Any, **kwargs: Any) -> Any:
            if pred():
                self.skipTest(skip_message)
            return test(self, *args, **kwargs)

        return run_unless_disabled

    return decorate
