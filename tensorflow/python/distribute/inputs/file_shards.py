"""Giving each worker its own share of the files that a pipeline reads."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.data.base import wrap
from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import get_static_value
from tensorflow.python.framework.tensor import Tensor

_READERS = ("TFRecordDataset", "TextLineDataset", "FixedLengthRecordDataset")


def _stage(dataset: Any) -> Any:
    """Sees through a dataset that only describes another's elements differently."""
    inputs = dataset._inputs()
    is_alias = len(inputs) == 1 and inputs[0]._reapply is dataset._reapply
    return _stage(inputs[0]) if is_alias else dataset


def _opens_its_elements(dataset: Any) -> bool:
    names = dataset._function.op_names if dataset._function is not None else ()
    return any(name.startswith(_READERS) for name in names)


def _source(dataset: Any) -> Any:
    """The start of the chain that lists files. It is sharded ahead of any shuffling."""
    inputs = dataset._inputs()
    return _source(inputs[0]) if len(inputs) == 1 and dataset._reapply else dataset


def count_files(dataset: Any) -> int | None:
    """Returns how many files it reads, negative if unknown, or None if it cannot be sharded."""
    dataset = _stage(dataset)
    if dataset._files is not None:
        count = dataset._files[0].shape.num_elements()
        return -1 if count is None else count
    if _opens_its_elements(dataset):
        count = get_static_value(_source(dataset).cardinality())
        return -1 if count is None else int(count)
    counts = list(map(count_files, dataset._inputs()))
    # The branches of a zip belong together row by row, and each has files of its own.
    return counts[0] if len(counts) == 1 and dataset._reapply else None


def shard_files(dataset: Any, count: int, index: int) -> Any:
    """Returns the pipeline over every `count`-th file, from the one at `index`."""

    def of_names(stage: Any) -> Tensor:
        if _source(stage) is stage:
            return stage.shard(count, index)._variant_tensor
        return stage._reapply(of_names)

    def of_records(stage: Any) -> Tensor:
        stage = _stage(stage)
        if stage._files is not None:
            paths, read = stage._files
            return read(raw.Reshape(paths, [-1])[index::count])._variant_tensor
        rebuild: Callable[[Any], Tensor] = of_names if _opens_its_elements(stage) else of_records
        return stage._reapply(rebuild)

    return wrap(of_records(dataset), dataset.element_spec, "_AutoShardDataset")
