"""Graphs for TensorBoard: given ones, or those of the functions that run during a trace."""

from __future__ import annotations

import os
from typing import Any

from tensorflow.python.debugging.logs import get_logger
from tensorflow.python.framework import raw
from tensorflow.python.framework.context import executing_eagerly
from tensorflow.python.framework.conversion import constant
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.function import watching
from tensorflow.python.graph.graph import Graph
from tensorflow.python.profiler import session
from tensorflow.python.summary import state
from tensorflow.python.summary.writing import plugin_metadata, write

# While a trace is on, whether it includes a profile.
_has_profile: bool | None = None


def graph(graph_data: Any) -> Tensor:
    """Writes a `tf.Graph` or a `GraphDef`, and returns whether it did. It needs eager mode."""
    from tensorflow.core.framework.graph_pb2 import GraphDef

    if not executing_eagerly():
        raise ValueError("tf.summary.graph works only in eager mode.")
    if not state.recording_condition():
        return constant(False)
    if not isinstance(graph_data, (Graph, GraphDef)):
        raise ValueError(f"`graph_data` must be a tf.Graph or a GraphDef, not {graph_data!r}.")
    message = graph_data.as_graph_def() if isinstance(graph_data, Graph) else graph_data
    raw.WriteGraphSummary(state.current.writer._resource, 0, message.SerializeToString())
    return constant(True)


def trace_on(graph: bool = True, profiler: bool = False, profiler_outdir: Any = None) -> None:
    """Starts to collect the graphs of the functions that run, or a profile, or both."""
    global _has_profile
    if not executing_eagerly():
        return get_logger().warning("A trace can be started only in eager mode.")
    if _has_profile is not None:
        return get_logger().warning("Trace already enabled")
    if profiler and profiler_outdir is None:
        get_logger().warning(
            "trace_on needs `profiler_outdir` to make a profile, so it makes none."
        )
    elif profiler:
        session.start(os.fspath(profiler_outdir))
    _has_profile = profiler and profiler_outdir is not None
    if graph:
        watching.start()


def trace_export(name: str, step: Any = None, profiler_outdir: Any = None) -> None:
    """Ends the trace. Its graphs go to the default writer, and its profile to its folder."""
    from tensorflow.core.protobuf.config_pb2 import RunMetadata

    if not executing_eagerly():
        return get_logger().warning("A trace can be exported only in eager mode.")
    if _has_profile is None:
        raise ValueError("Must enable trace before export through tf.summary.trace_on.")
    if _has_profile and profiler_outdir is not None:
        get_logger().warning(
            "The profile goes to the `profiler_outdir` of trace_on, not that of trace_export."
        )
    functions = watching.stop()
    trace_off()
    if functions is not None:
        graphs = [{"pre_optimization_graph": each.graph.as_graph_def()} for each in functions]
        content = RunMetadata(function_graphs=graphs).SerializeToString()
        write(name, content, step, plugin_metadata("graph_run_metadata_graph", b"1"))


def trace_off() -> None:
    """Ends the trace, if there is one, and drops its graphs."""
    global _has_profile
    had_profile, _has_profile = _has_profile, None
    watching.stop()
    if had_profile and session.is_running():
        session.stop()
