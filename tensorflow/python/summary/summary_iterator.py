"""Reading an event file back."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from tensorflow.python.files.paths import Path
from tensorflow.python.files.records import tf_record_iterator


def summary_iterator(path: Path) -> Iterator[Any]:
    """Returns an iterator over the `Event` messages of a file."""
    from tensorflow.core.util.event_pb2 import Event

    return map(Event.FromString, tf_record_iterator(path))
