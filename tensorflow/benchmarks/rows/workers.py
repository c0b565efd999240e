"""The row for several workers: processes of one thread each, which meet through TF_CONFIG."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import os
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

from ..contenders import ONE_WORKER, UPSTREAM
from ..row import Mode, Steady, Work
from ..targets import Lead
from . import adam
from .training import CNN

_WORKERS, _STEPS = 2, 10
# The folder goes last on the path, where its `math` and `random` hide nothing.
_PROGRAM = """
import sys
sys.path.append(sys.argv[1])
from benchmarks.rows.workers import serve
serve()
"""


def serve() -> None:
    """A worker. For each line of input it takes some steps, and prints the mean loss."""
    import tensorflow as tf

    strategy = tf.distribute.MultiWorkerMirroredStrategy()
    size = _WORKERS * CNN.batch // strategy.num_replicas_in_sync
    start = size * strategy.cluster_resolver.task_id
    x, y, *arrays = CNN.inputs(_WORKERS)
    with strategy.scope():
        step, *batch = adam.tensorflow(
            dataclasses.replace(CNN, batch=size),
            tf,
            Mode(lambda step: tf.function(lambda *batch: strategy.run(step, batch)), False),
            x[start : start + size],
            y[start : start + size],
            *arrays,
            combine=lambda values: tf.distribute.get_replica_context().all_reduce("MEAN", values),
        )
    for _ in sys.stdin:
        losses = [step(*batch) for _ in range(_STEPS)]
        print(float(sum(losses)) / _STEPS, flush=True)


def _free_addresses(count: int) -> list[str]:
    with contextlib.ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [f"127.0.0.1:{server.getsockname()[1]}" for server in servers]


def _start(addresses: list[str], index: int) -> Any:
    config = {"cluster": {"worker": addresses}, "task": {"type": "worker", "index": index}}
    settings = {
        "TF_CONFIG": json.dumps(config),
        "TF_NUM_INTRAOP_THREADS": "1",
        "TF_NUM_INTEROP_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "UCX_NET_DEVICES": "lo",
    }
    command = [sys.executable, "-B", "-P", "-c", _PROGRAM, str(Path(__file__).parents[2])]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, env=os.environ | settings, stdin=pipe, stdout=pipe, bufsize=0)


def _job(count: int, tf: Any, mode: Mode) -> Work:
    """The workers end with this process, as their input does."""
    addresses = _free_addresses(count)
    workers = [_start(addresses, index) for index in range(count)]

    def steps() -> float:
        for worker in workers:
            worker.stdin.write(b"\n")
        return sum(float(worker.stdout.readline()) for worker in workers) / count

    return (steps,)


ROWS = (
    Steady(
        name="workers_cnn",
        title=f"Adam step on {_WORKERS} workers of one thread, each with {CNN}",
        inputs=tuple,
        code={"tensorflow": partial(_job, _WORKERS), ONE_WORKER.implementation: partial(_job, 1)},
        peers=[ONE_WORKER, UPSTREAM],
        steps=_STEPS,
        calls_before_comparing=1,
        targets=[Lead(1.7, (ONE_WORKER,), "one worker on both batches"), Lead(1)],
        tolerance=2e-3,
    ),
)
