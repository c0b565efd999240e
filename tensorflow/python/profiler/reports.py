"""The files of a profile: a timeline in Chrome's trace format, and a table of the costliest ops."""

from __future__ import annotations

import collections
import os
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

OP = "op"


class Span(NamedTuple):
    """Something that took time on one thread, in nanoseconds of the monotonic clock."""

    kind: str
    name: str
    thread: int
    start: int
    end: int
    output_bytes: int
    details: dict[str, Any]


def timeline(spans: Sequence[Span], dropped: int) -> str:
    """Returns the spans as JSON that Perfetto and chrome://tracing open."""
    import json

    origin, process = min((span.start for span in spans), default=0), os.getpid()
    events = [
        {
            "ph": "X",
            "cat": span.kind,
            "name": span.name,
            "pid": process,
            "tid": span.thread,
            "ts": (span.start - origin) / 1000,
            "dur": (span.end - span.start) / 1000,
            "args": {key: str(value) for key, value in span.details.items()}
            | ({"output_bytes": span.output_bytes} if span.kind == OP else {}),
        }
        for span in sorted(spans, key=lambda span: (span.start, -span.end))
    ]
    notes = {"dropped_events": dropped}
    return json.dumps({"traceEvents": events, "displayTimeUnit": "ns", "otherData": notes})


def op_table(spans: Sequence[Span], dropped: int) -> str:
    """Returns a row for each kind of op, by the time that it took apart from the ops inside it."""
    ops = sorted((s for s in spans if s.kind == OP), key=lambda s: (s.thread, s.start, -s.end))
    own_time: collections.Counter[str] = collections.Counter()
    sizes = collections.defaultdict(list)
    enclosing: list[Span] = []
    for op in ops:
        while enclosing and (enclosing[-1].thread != op.thread or enclosing[-1].end < op.end):
            enclosing.pop()
        if enclosing:
            own_time[enclosing[-1].name] -= op.end - op.start
        own_time[op.name] += op.end - op.start
        sizes[op.name].append(op.output_bytes)
        enclosing.append(op)

    row = "{:<36} {:>9} {:>12} {:>7} {:>12} {:>14} {:>14}\n".format
    table = row("op", "calls", "own_ms", "share", "mean_us", "output_bytes", "largest_bytes")
    total = max(own_time.total(), 1)
    for name, spent in own_time.most_common():
        calls = len(sizes[name])
        times = f"{spent / 1e6:.3f}", f"{spent / total:.1%}", f"{spent / calls / 1e3:.2f}"
        table += row(name, calls, *times, sum(sizes[name]), max(sizes[name]))
    return table + (f"The profile was full, and left out {dropped} events.\n" if dropped else "")


def save(logdir: str, spans: Sequence[Span], dropped: int) -> None:
    """Writes both files to a new folder, where TensorBoard looks for profiles."""
    from tensorflow.python.files import gfile
    from tensorflow.python.files.open_file import GFile

    folder = first_choice = f"{logdir}/plugins/profile/{time.strftime('%Y_%m_%d_%H_%M_%S')}"
    attempt = 1
    while gfile.exists(folder):
        attempt += 1
        folder = f"{first_choice}_{attempt}"
    gfile.makedirs(folder)
    for suffix, render in (("trace.json", timeline), ("ops.txt", op_table)):
        with GFile(f"{folder}/{os.uname().nodename}.{suffix}", "w") as file:
            file.write(render(spans, dropped))
