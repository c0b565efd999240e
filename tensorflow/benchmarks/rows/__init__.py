"""Every row of the benchmark, in the order in which they run."""

from __future__ import annotations

from ..row import Row
from . import (
    c_api,
    checkpoints,
    eager,
    footprint,
    functions,
    fused,
    inference,
    keras_script,
    memory,
    pipelines,
    saved_models,
    sweep,
    training,
    workers,
)

ROWS: dict[str, Row] = {
    row.name: row
    for row in (
        *eager.ROWS,
        *functions.ROWS,
        *training.ROWS,
        *workers.ROWS,
        *inference.ROWS,
        *fused.ROWS,
        *pipelines.ROWS,
        *keras_script.ROWS,
        *saved_models.ROWS,
        *checkpoints.ROWS,
        *c_api.ROWS,
        *footprint.ROWS,
        *memory.ROWS,
        *sweep.ROWS,
    )
}
