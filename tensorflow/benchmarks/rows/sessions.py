"""Runs a model in ONNX Runtime."""

from __future__ import annotations

import os
from typing import Any

from ..row import Work


def session_work(runtime: Any, model: str | bytes, *arrays: Any) -> Work:
    """Opens a model, given by its path or its bytes, with every optimization and on all cores."""
    options = runtime.SessionOptions()
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_ENABLE_ALL
    # Its default is the number of physical cores, which a virtual machine may understate.
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    session = runtime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    feeds = {one.name: array for one, array in zip(session.get_inputs(), arrays)}
    return (lambda: session.run(None, feeds)[0],)
