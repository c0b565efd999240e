"""`tf.cond`, `tf.case` and `tf.switch_case`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tensorflow.python.control_flow import leaves
from tensorflow.python.control_flow.branching import Branches
from tensorflow.python.control_flow.listed_elements import as_int32
from tensorflow.python.framework import context, dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.name_scope import name_scope
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.structure import nest

Branch = Callable[[], Any]


def require_callable(value: Any, argument: str) -> None:
    """Raises unless `value` can be called."""
    if not callable(value):
        raise TypeError(f"`{argument}` must be callable, but is {value!r}.")


def as_condition(value: Any) -> Tensor:
    """The truth of a tensor with one element, as a boolean scalar."""
    tensor = convert_to_tensor(value)
    if tensor.ndim and any(size not in (1, None) for size in tensor.shape):
        raise ValueError(
            f"A condition must be a scalar, but has shape {tensor.shape}. Reduce it with "
            "tf.reduce_all or tf.reduce_any, or choose element by element with tf.where. To "
            "check for None, use `is not None`."
        )
    if tensor.ndim != 0:
        tensor = raw.Reshape(tensor, np.zeros(0, np.int32))
    if tensor.dtype == dtypes.bool:
        return tensor
    return raw.NotEqual(tensor, "" if tensor.dtype == dtypes.string else 0)


def _stage(selector: Tensor, branches: Mapping[str, Branch], name: str) -> Any:
    conditional = Branches(list(branches))
    with name_scope(name):
        conditional.add_output("The result", [conditional.trace(f) for f in branches.values()])
        (result,) = conditional.finish(selector)
        return nest.map_structure(leaves.to_graph_value, result)


def cond(
    pred: Any,
    true_fn: Branch | None = None,
    false_fn: Branch | None = None,
    name: str | None = None,
) -> Any:
    """Returns `true_fn()` if the scalar `pred` holds, and otherwise `false_fn()`.

    In a graph both are traced, and must return the same structure and dtypes.
    """
    require_callable(true_fn, "true_fn")
    require_callable(false_fn, "false_fn")
    assert true_fn and false_fn
    if context.executing_eagerly():
        return true_fn() if pred else false_fn()
    if isinstance(pred, bool):
        raise TypeError("cond: `pred` must not be a Python bool. Use an `if` statement.")
    return _stage(as_condition(pred), {"true_fn": true_fn, "false_fn": false_fn}, name or "cond")


def _select(index: Tensor, branches: Sequence[Branch], name: str) -> Any:
    """Runs the branch at `index`, or the last if there is none."""
    if context.executing_eagerly():
        position = int(index)
        return branches[position if 0 <= position < len(branches) else -1]()
    return _stage(as_int32(index), {f"branch {i}": f for i, f in enumerate(branches)}, name)


def case(
    pred_fn_pairs: Sequence[tuple[Tensor, Branch]],
    default: Branch | None = None,
    exclusive: bool = False,
    strict: bool = False,
    name: str = "case",
) -> Any:
    """Runs the function of the first predicate that holds, or else `default`.

    It is an error if there is nothing to run, or with `exclusive` if several predicates hold.
    Unless `strict`, a result that is a list or tuple of one value is replaced by that value.
    """
    if not isinstance(pred_fn_pairs, list | tuple) or any(
        not isinstance(pair, list | tuple) or len(pair) != 2 for pair in pred_fn_pairs
    ):
        raise TypeError(f"case: expected a list of (predicate, function), got {pred_fn_pairs!r}.")
    for predicate, _ in pred_fn_pairs:
        if not isinstance(predicate, Tensor) or predicate.dtype != dtypes.bool:
            raise TypeError(f"case: a predicate must be a boolean tensor, but is {predicate!r}.")
    functions = [function for _, function in pred_fn_pairs] + ([] if default is None else [default])
    if not functions:
        raise ValueError("case: there must be at least one function.")
    for function in functions:
        require_callable(function, "each branch")
    holds = raw.Pack([as_condition(predicate) for predicate, _ in pred_fn_pairs] + [True])
    weights = raw.Cast(holds, DstT=dtypes.int32)
    count = raw.Sum(weights, 0) - 1
    if exclusive:
        raw.Assert(count <= 1, ["case: more than one predicate holds, with exclusive=True:", count])
    if default is None:
        raw.Assert(count >= 1, ["case: no predicate holds, and there is no default."])
    first = raw.ArgMax(weights, 0, output_type=dtypes.int32)
    return _select(
        first, functions if strict else [_unpacking(f) for f in functions], name or "case"
    )


def _unpacking(function: Branch) -> Branch:
    def unpacked() -> Any:
        result = function()
        return result[0] if type(result) in (list, tuple) and len(result) == 1 else result

    return unpacked


def switch_case(
    branch_index: Tensor, branch_fns: Any, default: Branch | None = None, name: str = "switch_case"
) -> Any:
    """Runs the function numbered `branch_index`; if there is none, `default` or else the last.

    `branch_fns` is a list of functions, a list of `(number, function)` or a dict.
    """
    if not isinstance(branch_index, Tensor) or not branch_index.dtype.is_integer:
        raise TypeError(f"switch_case: the index must be an integer tensor, got {branch_index!r}.")
    if not isinstance(branch_fns, list | tuple | dict):
        raise TypeError(f"switch_case: expected a list, tuple or dict, got {branch_fns!r}.")
    pairs = list(branch_fns.items() if isinstance(branch_fns, dict) else branch_fns)
    if all(map(callable, pairs)):
        pairs = list(enumerate(pairs))
    if not all(
        isinstance(p, list | tuple) and len(p) == 2 and isinstance(p[0], int) for p in pairs
    ):
        raise TypeError(f"switch_case: expected functions or (int, function), got {branch_fns!r}.")
    numbers = sorted(number for number, _ in pairs)
    if not pairs or numbers != list(range(len(pairs))):
        raise ValueError(f"switch_case: branches must be numbered 0, 1, 2, ..., but are {numbers}.")
    functions = [f for _, f in sorted(pairs)] + ([] if default is None else [default])
    for function in functions:
        require_callable(function, "each branch")
    return _select(branch_index, functions, name or "switch_case")
