"""Turns a converted `if`, `and`, `or` or conditional expression into a graph conditional."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tensorflow.python.autograph import protocol
from tensorflow.python.autograph.places import UNBOUND, Place, restoring
from tensorflow.python.control_flow.branching import UNUSED, Branches
from tensorflow.python.framework.name_scope import name_scope
from tensorflow.python.framework.tensor import Tensor

_LABELS = ("the main branch", "the else branch")


def choose(
    condition: Tensor,
    then: Callable[[], Any],
    otherwise: Callable[[], Any],
    places: Sequence[Place],
) -> Any:
    """Traces both blocks, and gives `places` and the result the values that `condition` selects."""
    branches = Branches(_LABELS)
    results, states = [], []
    with name_scope("cond"):
        for block in (then, otherwise):
            with restoring(places):
                results.append(branches.trace(block))
                states.append({place: place.get() for place in places})
        branches.add_output("The value of the expression", results)
        merged = []
        for place in places:
            if place.role == protocol.DEAD:
                continue
            if _declare(branches, place, states):
                merged.append(place)
            else:
                place.set(UNBOUND)
        result, *values = branches.finish(condition)
    for place, value in zip(merged, values):
        place.set(value)
    return result


def _has_jumped(state: dict[Place, Any]) -> bool:
    return any(place.role == protocol.FLAG and value is True for place, value in state.items())


def _declare(branches: Branches, place: Place, states: list[dict[Place, Any]]) -> bool:
    """Makes `place` an output. Returns False if it has no value after the conditional."""
    values = [state[place] for state in states]
    if all(value is UNBOUND for value in values):
        return False
    is_optional = place.role == protocol.CAPTURED
    for label, state in zip(_LABELS, states):
        if state[place] is UNBOUND and place.role != protocol.PARTIAL and not _has_jumped(state):
            if is_optional:
                return False
            raise ValueError(
                f"{place.label} must also be initialized in {label}, or before the `if`: it is "
                "used afterwards, and the condition is a tensor."
            )
    try:
        branches.add_output(place.label, [UNUSED if each is UNBOUND else each for each in values])
    except (TypeError, ValueError):
        if is_optional:
            return False
        raise
    return True
