"""Giving objects their values from a checkpoint, or leaving every variable as it was."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from tensorflow.python.checkpoint import object_state
from tensorflow.python.checkpoint.reader import CheckpointReader
from tensorflow.python.files.paths import to_bytes, to_text
from tensorflow.python.framework import raw
from tensorflow.python.trackable.base import VARIABLE_VALUE_KEY


def _require_fit(reader: CheckpointReader, key: str, variable: Any) -> None:
    shape = reader.shapes.get(key)
    if shape is not None and not variable.shape.is_compatible_with(shape):
        raise ValueError(
            f"Received incompatible tensor with shape {tuple(shape)} when attempting to restore "
            f"variable with shape {variable.shape} and name {key}, from {to_text(reader.prefix)}."
        )


def assign(reader: CheckpointReader, targets: Iterable[tuple[Any, Mapping[str, str]]]) -> None:
    """Restores each object from its keys, which are given by the names of its tensors.

    Nothing is assigned until everything has passed its checksum, and variables come last.
    """
    keys, handles, others = [], [], []
    for obj, named in targets:
        variable = object_state.plain_variable(obj)
        if variable is None:
            others.append((obj, named))
        elif VARIABLE_VALUE_KEY in named:
            _require_fit(reader, named[VARIABLE_VALUE_KEY], variable)
            keys.append(to_bytes(named[VARIABLE_VALUE_KEY]))
            handles.append(variable.handle)
    tensors = iter(reader.read([key for _, named in others for key in named.values()]))
    if others and keys:
        raw._RestoreVariables(reader.prefix, keys, handles, assign=False)
    for obj, named in others:
        object_state.restore_state(obj, dict(zip(named, tensors)))
    if keys:
        raw._RestoreVariables(reader.prefix, keys, handles, verify=not others)
