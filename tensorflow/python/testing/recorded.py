"""Replays `.calls` files against what upstream gave for them. See `calls.py` for the format."""

from __future__ import annotations

import contextlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.calls import (
    Call,
    difference,
    inexact_leaves,
    read_calls,
    summarize,
    weights_like,
)


def _require_same(want: Any, got: Any, call: Call, how: str, skip_nan: bool = False) -> None:
    if found := difference(want, got, call.flags, skip_nan):
        if isinstance(got, dict) and "error" in got:
            raise AssertionError(f"{call.source}\n{found}") from got["error"]
        pytest.fail(f"{call.source}\n{how}: {found}", pytrace=False)


def _knows_as_much(shape: Any, known: Any) -> bool:
    if known is None or shape is None:
        return known is None
    return len(shape) == len(known) and all(b is None or a == b for a, b in zip(shape, known))


def _check_forward_mode(call: Call, inputs: list[Any], gradients: list[Any]) -> None:
    """Forward mode differentiates each gradient op, and must give the gradients' transpose."""
    sources, remaining = inexact_leaves(inputs), iter(inputs)
    directions = [weights_like(source) for source in sources]
    with tf.autodiff.ForwardAccumulator(sources, directions) as accumulator:
        targets = call.run(lambda _: next(remaining), inexact_leaves)
    tangents = accumulator.jvp(targets, "zero")
    forward, backward = (
        np.concatenate([np.ravel(_wide(x).conj() * _wide(weights_like(x))).real for x in side])
        for side in (tangents, gradients)
    )
    size = np.abs(forward).sum() + np.abs(backward).sum()
    is_coarse = any(x.dtype.size < 4 for x in (*sources, *targets))
    allowed = (5e-2 if is_coarse else 1e-3) * (size + 1e-2)
    # Written so that a NaN passes: then there is no derivative.
    assert not abs(forward.sum() - backward.sum()) > allowed, f"{call.source}\nforward mode differs"


def _wide(tensor: Any) -> Any:
    return np.asarray(tensor).astype(np.complex128)


def check(call: Call, record: dict[str, Any]) -> None:
    """Runs a call in each way in which upstream could."""
    result, inputs = call.eagerly()
    _require_same(record["result"], result, call, "eager")
    if "shapes" in record and "eager" not in call.flags:
        result, shapes = call.traced(inputs, knows_sizes=True)
        _require_same(record["result"], result, call, "traced")
        assert "loose-shape" in call.flags or all(map(_knows_as_much, shapes, record["shapes"])), (
            f"{call.source}\nupstream's static shapes are {record['shapes']}, and ours {shapes}"
        )
        if record.get("any_size"):
            result, _ = call.traced(inputs, knows_sizes=False)
            _require_same(record["result"], result, call, "traced with unknown sizes")
    if "gradients" in record and "no-gradient" not in call.flags:
        gradients = call.gradients()
        _require_same(record["gradients"], summarize(gradients), call, "gradient", skip_nan=True)
        if "no-forward" not in call.flags:
            # As upstream's, some gradient ops have no gradient, which forward mode needs.
            with contextlib.suppress(LookupError):
                _check_forward_mode(call, inputs, gradients)


def read_records(calls_file: Path) -> dict[str, Any]:
    """Returns upstream's results, by the keys of the calls."""
    return json.loads(calls_file.with_suffix(".json").read_text())


def recorded_test(test_file: str, topic: str) -> Any:
    """Returns a pytest function that replays `testdata/<topic>.calls` beside `test_file`."""
    path = Path(test_file).parent / "testdata" / f"{topic}.calls"
    calls, records = read_calls(path), read_records(path)

    @pytest.mark.parametrize("call", calls, ids=[call.source[:60] for call in calls])
    def test(call: Call) -> None:
        assert call.key in records, f"Run ./tools/record_upstream on {path.name}."
        check(call, records[call.key])

    test.calls = [(call, records.get(call.key, {})) for call in calls]  # type: ignore[attr-defined]
    return test
