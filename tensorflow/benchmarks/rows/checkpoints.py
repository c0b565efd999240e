"""Rows for a large checkpoint. A second copy of it would show in the peak memory."""

from __future__ import annotations

from ..contenders import UPSTREAM
from ..row import Script
from ..targets import Lead, PeakMemory

_START = """
import os
import tensorflow as tf
prefix = os.path.join(os.environ["BENCHMARK_FOLDER"], "large")
# A table of 512 MiB and 32 layers of 16 MiB.
shapes = [(131072, 1024)] + [(2048, 2048)] * 32
def model(value):
    return tf.train.Checkpoint(weights=[tf.Variable(tf.fill(s, value)) for s in shapes])
"""
_SAVE = "model(1.5).write(prefix)"
_RESTORE = """
checkpoint = model(0.0)
checkpoint.read(prefix).assert_consumed()
result = sum(float(tf.reduce_min(weight)) for weight in checkpoint.weights)
"""
_ONE_COPY = PeakMemory(1.25e9)

ROWS = (
    Script(
        name="restore_checkpoint",
        title="a new process makes 1 GiB of variables and restores them from a checkpoint",
        preparation=_START + _SAVE,
        code={"tensorflow": _START + _RESTORE},
        peers=[UPSTREAM],
        targets=[Lead(1, over=(UPSTREAM,), label="TensorFlow"), _ONE_COPY],
    ),
    Script(
        name="save_checkpoint",
        title="a new process makes 1 GiB of variables and saves them",
        code={"tensorflow": _START + _SAVE},
        peers=[UPSTREAM],
        targets=[_ONE_COPY],
    ),
)
