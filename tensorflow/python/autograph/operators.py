"""What converted code calls in place of Python's own control flow.

On Python values, and whenever ops run eagerly, each does just what the statement or expression
would have done. Otherwise it adds a conditional or a loop to the graph.
"""

from __future__ import annotations

from collections.abc import Callable, Sized
from typing import Any

from tensorflow.python.autograph import protocol, staged_loops
from tensorflow.python.autograph.places import Scope
from tensorflow.python.autograph.protocol import State
from tensorflow.python.autograph.staged_branches import choose
from tensorflow.python.autograph.staged_loops import Options
from tensorflow.python.control_flow.conditionals import as_condition
from tensorflow.python.framework import context, raw
from tensorflow.python.structure import nest

Block = Callable[[], Any]


def is_staged(value: Any) -> bool:
    """Whether control flow that depends on `value` belongs in a graph."""
    return hasattr(type(value), "__tf_tensor__") and not context.executing_eagerly()


def truth(value: Any) -> Any:
    """A Python bool, or a scalar boolean tensor."""
    return as_condition(value) if is_staged(value) else bool(value)


def not_(condition: Any) -> Any:
    """`not condition`, for the result of `truth`."""
    return not condition if type(condition) is bool else ~condition


def and_(left: Any, right: Block, state: State) -> Any:
    """`left and right()`."""
    if is_staged(left):
        return choose(truth(left), right, lambda: left, Scope(right).places(state))
    return left and right()


def or_(left: Any, right: Block, state: State) -> Any:
    """`left or right()`."""
    if is_staged(left):
        return choose(truth(left), lambda: left, right, Scope(right).places(state))
    return left or right()


def if_expression(condition: Any, then: Block, otherwise: Block, state: State) -> Any:
    """`then() if condition else otherwise()`."""
    if type(condition) is bool:
        return then() if condition else otherwise()
    return choose(condition, then, otherwise, Scope(then, otherwise).places(state))


def if_statement(condition: Any, then: Block, otherwise: Block, state: State) -> None:
    """An `if` statement."""
    try:
        if type(condition) is not bool:
            choose(condition, then, otherwise, Scope(then, otherwise).places(state))
        elif condition:
            then()
        else:
            otherwise()
    except NameError as error:
        _raise_as_local(error, then, otherwise)
        raise


def while_statement(
    test: Block, test_state: State, body: Block, state: State, stop: str | None, options: Options
) -> None:
    """A `while` loop, which Python runs until its condition is a tensor."""
    scope = Scope(test, body)
    stopped = scope.variable(stop).get if stop else bool

    def condition() -> Any:
        return and_(not_(stopped()), test, test_state)

    done = 0
    try:
        while (proceed := condition()) is True:
            body()
            done += 1
        if proceed is not False:
            staged_loops.while_loop(proceed, condition, body, scope.places(state), options, done)
    except NameError as error:
        _raise_as_local(error, test, body)
        raise


def for_statement(
    items: Any, body: Callable[[Any], None], state: State, stop: str | None, options: Options
) -> None:
    """A `for` loop."""
    scope = Scope(body)
    stopped = scope.variable(stop).get if stop else bool
    try:
        has_rows = hasattr(type(items), "_autograph_rows") and not context.executing_eagerly()
        if has_rows or is_staged(items):
            staged_loops.tensor_loop(items, body, stopped, scope.places(state), options)
            return
        if hasattr(type(items), "_autograph_iterator") and not context.executing_eagerly():
            staged_loops.iterator_loop(items, body, stopped, scope.places(state), options)
            return
        for item in items:
            if stopped() is False:
                body(item)
            else:
                _run_unless(stopped(), body, item, scope.places(state))
            if stopped() is True:
                break
            if stopped() is not False and not isinstance(items, Sized):
                raise NotImplementedError(
                    f"A loop over a Python {type(items).__name__}, which may never end, cannot "
                    "`break` or `return` on a tensor. Loop over tf.range, a tensor or a list."
                )
    except NameError as error:
        _raise_as_local(error, body)
        raise


def _run_unless(stopped: Any, body: Callable[[Any], None], item: Any, places: Any) -> None:
    choose(stopped, lambda: None, lambda: body(item), places)


def _raise_as_local(error: NameError, *blocks: Any) -> None:
    """A block reads its function's variables as free ones, for which Python has another error."""
    if type(error) is NameError and any(error.name in each.__code__.co_freevars for each in blocks):
        local = UnboundLocalError(
            f"cannot access local variable {error.name!r} where it is not associated with a value",
            name=error.name,
        )
        traceback = error.__traceback__
        raise local.with_traceback(traceback and traceback.tb_next) from None


def assert_(condition: Any, message: Block | None) -> bool:
    """What is left for Python's `assert` to check, once a tensor's check is in the graph."""
    if type(condition) is bool:
        return condition
    shown = message() if message else "Assertion failed"
    raw.Assert(condition, [each if is_staged(each) else str(each) for each in nest.flatten(shown)])
    return True


def assign(scope: Block, name: str, value: Any) -> Any:
    """`(name := value)` in an operand that has moved into a lambda."""
    Scope(scope).variable(name).set(value)
    return value


def without_generated_names(variables: dict[str, Any]) -> dict[str, Any]:
    """The user's part of `locals()`."""
    return {
        name: value for name, value in variables.items() if not name.startswith(protocol.PREFIX)
    }
