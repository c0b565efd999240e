"""Replays `.calls` files against what upstream gave for them. See `calls.py` for the format."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import pytest

from tensorflow.python.testing.calls import Call, difference, read_calls


def _require_same(want: Any, got: Any, call: Call, how: str, skip_nan: bool = False) -> None:
    if found := difference(want, got, call.flags, skip_nan):
        if isinstance(got, dict) and "error" in got:
            raise AssertionError(f"{call.source}\n{found}") from got["error"]
        pytest.fail(f"{call.source}\n{how}: {found}", pytrace=False)


def _knows_as_much(shape: Any, known: Any) -> bool:
    if known is None or shape is None:
        return known is None
    return len(shape) == len(known) and all(b is None or a == b for a, b in zip(shape, known))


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
        _require_same(record["gradients"], call.gradients(), call, "gradient", skip_nan=True)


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

    return test
