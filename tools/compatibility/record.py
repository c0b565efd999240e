"""Records what upstream TensorFlow gives for the calls of `.calls` files.

Run it as ./tools/record_upstream UPSTREAM_PYTHON FILE.calls... It writes FILE.json, and runs only
the calls that have no record yet. To record all again, delete that file.
"""

from __future__ import annotations

import contextlib
import json
import logging
import runpy
import sys
from pathlib import Path
from typing import Any

# Loaded by its path, since `tensorflow` is upstream's package here.
_calls = runpy.run_path(str(Path(__file__).parents[2] / "tensorflow/python/testing/calls.py"))


def _record(call: Any) -> dict[str, Any]:
    result, inputs = call.eagerly()
    record = {"result": result}
    if isinstance(result, dict) and "error" in result:
        print(f"{call.source}\n  raises {result['raises']}: {result.pop('error')!s:.150}")
        return record
    # What upstream cannot do is not asked of us.
    with contextlib.suppress(Exception):
        for knows_sizes in [] if "eager" in call.flags else [True, False][: 1 + bool(inputs)]:
            traced, shapes = call.traced(inputs, knows_sizes)
            if _calls["difference"](result, traced, call.flags):
                break
            record |= {"shapes": shapes} if knows_sizes else {"any_size": True}
    with contextlib.suppress(Exception):
        if inputs and "no-gradient" not in call.flags and (gradients := call.gradients()):
            record["gradients"] = _calls["summarize"](gradients)
    return record


def main(files: list[str]) -> None:
    """Brings the records of `files` up to date."""
    logging.disable(logging.WARNING)
    for path in map(Path, files):
        output = path.with_suffix(".json")
        earlier = json.loads(output.read_text()) if output.exists() else {}
        calls = _calls["read_calls"](path)
        records = {call.key: earlier.get(call.key) or _record(call) for call in calls}
        lines = [f'"{key}":{json.dumps(records[key], separators=(",", ":"))}' for key in records]
        output.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(sys.argv[1:])
