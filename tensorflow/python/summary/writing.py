"""Writing tensors as summaries. Each function returns whether it wrote, as a bool tensor."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterator
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.context import executing_eagerly
from tensorflow.python.framework.conversion import constant, convert_to_tensor, get_static_value
from tensorflow.python.framework.name_scope import get_current_name_scope, name_scope
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.summary import state


def _record(step: Any, emit: Callable[[Tensor, Tensor], Any]) -> Tensor:
    """Calls `emit(writer, step)` if summaries are being recorded."""

    def record() -> Tensor:
        when = state.get_step() if step is None else step
        if when is None:
            raise ValueError(
                "No step set for this summary. Pass `step`, or give a default one with "
                "tf.summary.experimental.set_step."
            )
        op = emit(state.current.writer._resource, convert_to_tensor(when, dtypes.int64))
        if executing_eagerly():
            return constant(True)
        from tensorflow.python.graph.dependencies import control_dependencies

        # A session runs only what its fetches need.
        with control_dependencies([op]):
            return raw.Identity(True)

    condition = state.should_record_summaries()
    known = get_static_value(condition)
    if known is not None:
        return record() if known else constant(False)
    from tensorflow.python.control_flow.conditionals import cond

    return cond(condition, record, lambda: constant(False), name="summary_cond")


def write(
    tag: Any, tensor: Any, step: Any = None, metadata: Any = None, name: str | None = None
) -> Tensor:
    """Writes `tensor` under `tag` to the default writer.

    `tensor` may be a function, which is called only if the summary is recorded. `metadata` is a
    `SummaryMetadata` message or its bytes.
    """

    def emit(writer: Tensor, when: Tensor) -> Any:
        is_message = hasattr(metadata, "SerializeToString")
        described = metadata.SerializeToString() if is_message else metadata
        value = convert_to_tensor(tensor() if callable(tensor) else tensor)
        return raw.WriteSummary(
            writer, when, value, tag, b"" if described is None else described, name=name
        )

    return _record(step, emit)


def write_raw_pb(tensor: Any, step: Any = None, name: str | None = None) -> Tensor:
    """Writes one or more serialized `tf.compat.v1.Summary` messages as one event."""
    return _record(step, lambda *target: raw.WriteRawProtoSummary(*target, tensor, name=name))


@contextlib.contextmanager
def summary_scope(
    name: str | None, default_name: str = "summary", values: Any = None
) -> Iterator[tuple[str, str]]:
    """Opens a name scope for a summary's ops, and gives `(tag, scope)`.

    The tag is `name` under the present name scope. Unlike a scope, it may hold any text and is not
    made unique. `values` told TensorFlow 1 which graph is meant, and is not needed.
    """
    name, outer = name or default_name, get_current_name_scope()
    plain = re.sub(r"[^-_/.A-Za-z0-9]", "", name).lstrip("-_/").rstrip("/")
    with name_scope(plain or default_name) as scope:
        yield f"{outer}/{name}" if outer else name, scope


def plugin_metadata(plugin: str, content: bytes = b"", description: str | None = None) -> bytes:
    """Returns the serialized metadata that hands a summary to one of TensorBoard's plugins."""
    from tensorflow.core.framework.summary_pb2 import SummaryMetadata

    plugin_data = {"plugin_name": plugin, "content": content}
    metadata = SummaryMetadata(plugin_data=plugin_data, summary_description=description)
    return metadata.SerializeToString()
